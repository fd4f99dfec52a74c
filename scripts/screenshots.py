"""Retake the manual's pictures from the examples: python -m scripts.screenshots"""

import os
from pathlib import Path

from AnyQt.QtCore import QMarginsF, QRectF, Qt
from AnyQt.QtGui import QImage, QPainter
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication, QWidget
from orangecanvas.canvas.scene import CanvasScene

from support.canvas import EXAMPLES, Canvas, registry

FOLDER = Path(__file__).parents[1] / "doc/images"


def picture(canvas: Canvas, widget: QWidget) -> QImage:
    canvas.settle()
    widget.show()
    # Orange would restore the size that the window last had on this machine.
    widget.resize(widget.sizeHint())
    # Lists load their reasons only once the window shows.
    QTest.qWait(600)
    canvas.settle()
    QTest.qWait(1500)
    return widget.grab().toImage()


def save(canvas: Canvas, title: str, name: str) -> None:
    picture(canvas, canvas[title]).save(str(FOLDER / f"{name}.png"))


def answer(canvas: Canvas, title: str, column: str, anomaly: str, count: int) -> None:
    widget = canvas[title]
    for _ in range(count):
        truth = widget.data[widget.review.row][column]
        widget.review.buttons["Anomaly" if truth == anomaly else "Normal"].click()
        canvas.settle()


def overview(canvas: Canvas) -> None:
    """The workflow's nodes above its Outlier Score window."""
    window = picture(canvas, canvas["Outlier Score"])
    for annotation in canvas.scheme.annotations:
        canvas.scheme.remove_annotation(annotation)
    for place, node in enumerate(canvas.scheme.nodes):
        node.position = 220.0 * (place + 1), 100.0
    scene = CanvasScene()
    scene.set_registry(registry())
    scene.set_scheme(canvas.scheme)
    QTest.qWait(600)
    nodes = scene.itemsBoundingRect().marginsAdded(QMarginsF(10, 0, 10, 10))
    height = int(nodes.height())
    image = QImage(window.width(), window.height() + height, QImage.Format_RGB32)
    image.fill(Qt.white)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.Antialiasing)
        scene.render(
            painter, QRectF((image.width() - nodes.width()) / 2, 0, nodes.width(), height), nodes
        )
        painter.drawImage(0, height, window)
    image.save(str(FOLDER / "overview.png"))
    scene.clear_scene()


def main() -> None:
    canvas = Canvas(EXAMPLES[0])
    save(canvas, "Anomaly Detector", "anomaly-detector")
    for kind in ("Robust OCSVM", "Eta OCSVM"):
        canvas.add(kind)
        canvas.link("File", "Data", kind, "Data")
        save(canvas, kind, kind.lower().replace(" ", "-"))
    canvas.close()

    canvas = Canvas(EXAMPLES[1])
    canvas.add("PU Baselines")
    canvas.link("File", "Data", "PU Baselines", "Data")
    save(canvas, "Class-Prior Estimation", "class-prior")
    save(canvas, "PU Pretraining", "pu-pretraining")
    save(canvas, "PU Baselines", "pu-baselines")
    canvas.close()

    canvas = Canvas(EXAMPLES[4])
    answer(canvas, "Self-Learning", "status", "anomaly", 8)
    save(canvas, "Self-Learning", "self-learning")
    answer(canvas, "Review", "diagnosis", "malignant", 16)
    save(canvas, "Review", "review")
    canvas.close()

    canvas = Canvas(EXAMPLES[5])
    save(canvas, "Boundary Plot", "boundary-plot")
    canvas.close()

    canvas = Canvas(EXAMPLES[9])
    save(canvas, "Unexpected Values", "unexpected-values")
    canvas.close()

    canvas = Canvas(EXAMPLES[10])
    save(canvas, "Incident Timeline", "incident-timeline")
    canvas.close()

    canvas = Canvas(EXAMPLES[11])
    save(canvas, "Import Spreadsheet", "import-spreadsheet")
    save(canvas, "Audit Tests", "audit-tests")
    overview(canvas)
    canvas.close()

    canvas = Canvas(EXAMPLES[8])
    save(canvas, "Outlier Score", "outlier-score")
    canvas.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    main()
