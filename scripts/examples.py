"""Write the example workflows: python -m scripts.examples

tests/test_examples.py checks what each annotation claims.
"""

import os

from AnyQt.QtWidgets import QApplication

from scripts.boosting_example import wrong_prior
from scripts.example_settings import with_changes
from scripts.paper_examples import FOLDER, SELF_LEARNING, compare, overlap, paint, table_two
from support.ows import Sketch


def find_outliers() -> Sketch:
    flow = Sketch(
        "Anomaly 1: Find outliers with no labels",
        "Which of 376 breast-tissue samples are unusual, and why?",
        "Open Outlier Score. Click a row to see its reasons, and drag the line on the histogram to "
        "the left. Then open Scatter Plot.",
        "The detector never reads the diagnosis, yet about half of the flagged rows are malignant, "
        "against one in twenty of all rows. "
        "A lower threshold finds more malignant rows (recall) and raises more false alarms "
        "(precision). In Scatter Plot the flagged rows are the filled dots.",
    )
    file = flow.file("data/tumours.tab", 1)
    detector, score = flow.add("Anomaly Detector", 1, 1), flow.add("Outlier Score", 2, 1)
    plot = flow.scatter_plot(3.4, 0.7, "worst area", "worst concavity")
    flow.chain(file, detector, score, plot)
    flow.link(score, plot, "Outliers", "Data Subset")
    flow.link(score, flow.data_table(3.4, 2.2), "Outliers", "Data")
    return flow


def pu_chain() -> Sketch:
    flow = Sketch(
        "Anomaly 2: Learn from rows known to be normal",
        "400 of 1,500 space-shuttle readings were checked and are fine. How many of the others "
        "are anomalies, and which?",
        "Open the widgets from left to right. Only the first is told that 'checked' marks the "
        "normal rows; one wire carries the rest.",
        "Class-Prior Estimation puts the anomalies at about a tenth of the unlabeled rows. "
        "Outlier Score compares the flags with the true status, which no other widget reads: "
        "F1 is above 0.9.",
    )
    file = flow.file("data/shuttle.tab")
    prior = flow.add("Class-Prior Estimation", 0.8, 0)
    pretraining = flow.add("PU Pretraining", 1.7, 0)
    learning, score = flow.add(SELF_LEARNING, 2.6, 0), flow.add("Outlier Score", 2.2, 2)
    plot = flow.scatter_plot(3.4, 2, "sensor 1", "sensor 7")
    flow.chain(file, prior, pretraining, learning, score, plot)
    flow.link(score, plot, "Outliers", "Data Subset")
    return flow


def review() -> Sketch:
    flow = Sketch(
        "Anomaly 5: Answer the model's questions",
        "Can a few answers improve a ranking, with no labels or with some normal rows known?",
        "Open Outlier Score and note F1. Open Review and play the expert: the card shows the true "
        "diagnosis. Press N or A for 50 rows. Then do the same in Self-Learning, by "
        "'status'. Both have the card's truth switched on; all else is at its default.",
        "F1 with the answered rows rises in both, but the model was told those. F1 among the "
        "unanswered rows is its own, and may fall, since other rows are left. Review hunts for "
        "anomalies, and its curve goes flat when few are left. Self-Learning asks about rows near "
        "the line instead. The answers are saved with the workflow.",
    )
    review = flow.add("Review", 1.2, 0.3, show_truth=True)
    learning = flow.add(SELF_LEARNING, 1.2, 1.8, "Self-Learning", mode="review", show_truth=True)
    tumours = flow.file("data/tumours.tab", 0.3, "Tumours")
    pixels = flow.file("data/satellite.tab", 1.8, "Satellite pixels")
    flow.chain(tumours, review, flow.add("Outlier Score", 2.4, 0.3))
    flow.chain(pixels, learning, flow.add("Outlier Score", 2.4, 1.8, "Outlier Score (PU)"))
    return flow


def spreadsheet() -> Sketch:
    flow = Sketch(
        "Anomaly 8: From a messy spreadsheet to a saved model",
        "A pump log has running numbers, dates, blanks and several spellings. Which readings "
        "should an engineer look at?",
        "Open the Columns tab of Anomaly Detector. Read the reasons in Outlier Score. Then save "
        "the model, to score next month's log with Load Model or the orange-anomaly command.",
        "The reading number, the time and 'Checked' are left out. The four flagged readings are "
        "1058, 1134, 1246 and 1319. In 1246 each value is ordinary, but the power is too high "
        "for the flow, and the reason says so.",
    )
    file, detector = flow.spreadsheet("data/pumps.csv", 1), flow.add("Anomaly Detector", 1, 1)
    score = flow.add("Outlier Score", 2, 1, threshold_from="share", share=1.0)
    flow.chain(file, detector, score)
    flow.link(score, flow.data_table(3.2, 0.3), "Outliers", "Data")
    flow.link(score, flow.add("Save Model", 3.2, 1.7), "Model")
    return flow


def audit() -> Sketch:
    flow = Sketch(
        "Anomaly 9: Audit the sales reports",
        "Salespeople report what they sold. Which reports should be checked, and how much money "
        "is in them?",
        "Open Outlier Score, pick Value as the column to total, click a kind, and press Save "
        "Workbook. Then open Review and judge a few reports with the keys N and A. No column is "
        "set, so you can open your own table in Import Spreadsheet.",
        "The top reports have a quantity or a value that does not fit the rest of the report. Of "
        "those among the first 30 that the company inspected, nine in ten were frauds. Review "
        "learns from those inspections, and asks about other reports. The workbook has a summary, "
        "the kinds with their totals, and the reports in rank order.",
    )
    file = flow.spreadsheet("data/sales.tab", 1)
    check = flow.add("Unexpected Values", 1, 1)
    score = flow.add("Outlier Score", 2.2, 0.3, threshold_from="top", top=30)
    review = flow.add("Review", 2.2, 1.8)
    flow.chain(file, check, score)
    flow.link(check, review)
    flow.link(review, flow.data_table(3.4, 1.8), "Answers", "Data")
    return flow


def cleaning() -> Sketch:
    flow = Sketch(
        "Anomaly 10: Clean the penguins",
        "We planted ten typing slips in a table of 344 penguins. Where are they, and what should "
        "the cells say?",
        "Open Unexpected Values; nothing is set. Pick a group on the left and press A to accept "
        "its suggestions, E to edit or K to keep. Then open Changes and Corrected Data.",
        "Five masses have a stray 'g', Torgersen is misspelt three times, one Chinstrap has orange "
        "feet, and a bill of 36.5 mm lost its decimal point. The feet are only marked, as a bird "
        "might have them: edit that cell. The other marked cells are real birds: keep them.",
    )
    file, check = flow.spreadsheet("data/penguins.csv", 1), flow.add("Unexpected Values", 1.2, 1)
    flow.link(file, check)
    for row, output in ((0.3, "Corrected Data"), (1.7, "Changes")):
        table = flow.add("Data Table", 2.6, row, output, show_attribute_labels=False)
        flow.link(check, table, output, "Data")
    return flow


def incidents() -> Sketch:
    flow = Sketch(
        "Anomaly 11: Incidents in a sensor log",
        "A machine's temperature was logged for eleven weeks, and airline passengers were "
        "counted for twelve years. When was something wrong?",
        "Open Incident Timeline. Click an incident in the list to zoom to it. Set the sensitivity "
        "to 30, then to 60, and mark an incident as normal. Then open Monthly Timeline, and set "
        "its Rhythm to None.",
        "About ten incidents are listed. The first three are among the four that the log's "
        "publishers know of. At 30 only known ones are left. At 60 all four are found, with more "
        "false alarms. Data Table shows the selected incident's readings. In the passengers we "
        "planted one fault: July 1957 is cut from 465 to 350. That would be ordinary in spring, "
        "so it comes first only while the yearly rhythm is expected.",
    )
    file = flow.spreadsheet("data/machine.tab", 0.4)
    timeline = flow.add("Incident Timeline", 1.3, 0.4)
    flow.chain(file, timeline)
    flow.link(timeline, flow.data_table(2.8, 0.4), "Selected Data", "Data")
    flow.chain(
        flow.spreadsheet("data/passengers.csv", 1.8, "Passengers"),
        flow.add("Incident Timeline", 1.3, 1.8, "Monthly Timeline"),
    )
    return flow


def payments() -> Sketch:
    flow = Sketch(
        "Anomaly 12: Audit the payments",
        "A utility paid its vendors for half a year. Did it pay any invoice twice?",
        "Open Audit Tests and click the first findings. Judge a few in Review with the keys N and "
        "A. Then open Outlier Score and press Save Workbook.",
        "An invoice of 718,765.79 that appears twice comes first. One answer settles both rows. "
        "The workbook has the population, the findings by test and by vendor, your answers, and "
        "lines to sign. The approval limit of 5,000 is our supposition, and a finding is a reason "
        "to look, not proof.",
    )
    flow.chain(
        flow.spreadsheet("data/payments.csv", 0.4),
        flow.add("Unexpected Values", 1, 0.4),
        flow.add("Audit Tests", 2, 1, limit=5000.0),
        flow.add("Review", 3, 1.6),
        flow.add("Outlier Score", 4, 1.6, threshold_from="top", top=30),
    )
    return flow


# Orange lists them in the order of these names.
EXAMPLES = {
    "1-find-outliers": find_outliers,
    "2-known-normal-rows": pu_chain,
    "3-compare-methods": compare,
    "4-pu-comparison": table_two,
    "5-review": review,
    "6-paint-outliers": paint,
    "7-overlap-and-prior": overlap,
    "8-messy-spreadsheet": spreadsheet,
    "9-sales-audit": audit,
    "clean-penguins": cleaning,
    "sensor-incidents": incidents,
    "vendor-payments": payments,
    "wrong-prior": wrong_prior,
}

if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    for name, sketch in EXAMPLES.items():
        with_changes(sketch()).write(FOLDER / f"anomaly-{name}.ows")
