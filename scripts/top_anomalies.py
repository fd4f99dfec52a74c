"""Run the first example with no display, and print its highest-scoring rows."""

import sys

from AnyQt.QtWidgets import QApplication

from support.canvas import EXAMPLES, Canvas

if __name__ == "__main__":
    application = QApplication([])
    canvas = Canvas(EXAMPLES[0])
    if errors := canvas.errors():
        sys.exit("\n".join(errors))
    print(f"No display, so '{canvas.scheme.title}' ran without one.")
    print(canvas["Outlier Score"].summary.text(), "\n\nRank  Score  Diagnosis  Reason")
    outliers = canvas.output("Outlier Score", "Outliers")
    for row in sorted(outliers, key=lambda row: row["Outlier rank"].value)[:10]:
        cells = [
            row[name].value for name in ("Outlier rank", "Outlier score", "diagnosis", "Reason")
        ]
        print("{:4.0f} {:6.2f}  {:9}  {}".format(*cells))
    canvas.close()
