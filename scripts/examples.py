"""Write the example workflows: python -m scripts.examples

tests/test_examples.py checks what each annotation claims.
"""

from pathlib import Path

import numpy as np

from support.ows import Sketch

FOLDER = Path(__file__).parents[1] / "orangecontrib/anomaly/tutorials"
SELF_LEARNING = "Self-Learning / Boosted PU"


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


def _tested(flow: Sketch, file: int, learners: list[int], place: tuple, anomaly: str) -> int:
    test = flow.add("Test and Score", *place, class_selection=anomaly, n_folds=1)
    flow.link(file, test)
    for learner in learners:
        flow.link(learner, test, "Learner")
    return test


def compare() -> Sketch:
    flow = Sketch(
        "Anomaly 3: Compare methods",
        "Among satellite pixels, which method ranks the three rare kinds of ground highest?",
        "Open Test and Score, then ROC Analysis. Change the method in the widget named LOF. "
        "Right-click the header of the scores to add average precision.",
        "Automatic has the highest AUC, about 0.7. LOF is little better than chance: it looks for "
        "rows that differ from their neighbours, and these anomalies lie in groups. F1 is low, "
        "since 5% are flagged and 30% are anomalies. It is for the target class 'anomaly'.",
    )
    file = flow.file("data/satellite.tab")
    learners = [
        flow.add("Anomaly Detector", 1, 1, "Automatic"),
        flow.add("Robust OCSVM", 1, 2),
        flow.add("Eta OCSVM", 1, 3),
        flow.add("Anomaly Detector", 1, 4, "LOF", method="lof"),
    ]
    test = _tested(flow, file, learners, (2.3, 1.5), "anomaly")
    flow.link(test, flow.add("ROC Analysis", 3.4, 1.5), "Evaluation Results")
    return flow


def table_two() -> Sketch:
    flow = Sketch(
        "Anomaly 4: Rebuild the PU paper's comparison",
        "How close to a forest that sees every label can we get from some normal rows alone? "
        "(Table II of Zhang et al. 2019, on a sample.)",
        "Open Test and Score and sort by F1, which is for the anomalies. Then change the feedback "
        "or the method in a widget.",
        "Random Forest, with all labels, is the ceiling. Self-Learning and Boosted PU come within "
        "0.1 of its F1, and beat the one-class SVM, which sees only the known-normal rows.",
    )
    file = flow.file("data/shuttle.tab")
    checked = flow.select_rows(0.5, 1.1, "checked", "ok")
    svm = flow.add("Anomaly Detector", 1.5, 1.4, "One-class SVM", method="svm")
    known = {"known": {"column": "checked", "values": ["ok"]}}
    learners = [
        svm,
        flow.add("PU Baselines", 0, 2.2, "S-EM", method="spy-em", **known),
        flow.add("PU Baselines", 0, 3.2, "LPU", method="lpu", **known),
        flow.add("PU Baselines", 0, 4.2, "Bagging", **known),
        flow.add("PU Pretraining", 0.2, 5.2, "Convex PU", basis="raw", **known),
        flow.add(SELF_LEARNING, 1, 5.4, "Self-Learning", **known),
        flow.add(SELF_LEARNING, 1.8, 5.4, "Boosted PU", mode="column", **known),
        flow.add("Random Forest", 2.6, 5.4, n_estimators=100, use_random_state=True),
    ]
    flow.chain(file, checked)
    flow.link(checked, svm, "Matching Data", "Known Normal")
    _tested(flow, file, learners, (3.4, 1.6), "anomaly")
    return flow


def review() -> Sketch:
    flow = Sketch(
        "Anomaly 5: Answer the model's questions",
        "Can a few answers improve a ranking, with no labels or with some normal rows known?",
        "Open Outlier Score and note F1. Open Review and play the expert: the card shows the true "
        "diagnosis. Press N or A for 50 rows. Then do the same in Boosted PU, by the 'status'.",
        "F1 rises in both. Review hunts for anomalies, and its curve goes flat when few are left. "
        "Boosted PU asks about rows near the line instead. The answers are saved with the "
        "workflow.",
    )
    review = flow.add("Review", 1.2, 0.3, show_truth=True)
    learning = flow.add(SELF_LEARNING, 1.2, 1.8, "Boosted PU", mode="review", show_truth=True)
    tumours = flow.file("data/tumours.tab", 0.3, "Tumours")
    pixels = flow.file("data/satellite.tab", 1.8, "Satellite pixels")
    flow.chain(tumours, review, flow.add("Outlier Score", 2.4, 0.3))
    flow.chain(pixels, learning, flow.add("Outlier Score", 2.4, 1.8, "Outlier Score (PU)"))
    return flow


def paint() -> Sketch:
    flow = Sketch(
        "Anomaly 6: Paint your own outliers",
        "What do a few outliers in the training data do to a one-class SVM?",
        "Put Paint Data and Boundary Plot side by side. With the Put tool, add about six points "
        "close together in an empty corner. Then press Play.",
        "The standard SVM bends its boundary out to the new points and takes some of them for "
        "normal. Robust and Eta hold, and flag them all. Play shows Eta discarding rows round "
        "by round.",
    )
    cloud = np.random.default_rng(0).normal(0.4, 0.1, (150, 2)).round(3)
    data = flow.add("Paint Data", 0, 0, data=[[x, y, 0.0] for x, y in cloud.tolist()])
    width = {"gamma_from": "manual", "gamma": 0.15}
    tenth = {"contamination": 10.0, **width}
    learners = [
        flow.add("Anomaly Detector", 0.8, 1.2, "Standard SVM", method="svm", nu=10.0, **tenth),
        flow.add("Robust OCSVM", 0.8, 2.2, **tenth),
        flow.add("Eta OCSVM", 0.8, 3.2, beta=70.0, first_round="all", **tenth),
    ]
    plot = flow.add("Boundary Plot", 2.6, 1.2)
    flow.link(data, plot)
    for learner in learners:
        flow.link(learner, plot, "Learner", "Learners")
    return flow


def overlap() -> Sketch:
    flow = Sketch(
        "Anomaly 7: Overlap and the prior",
        "A fifth of the unlabeled rows are anomalies. What if they resemble the normal rows, or "
        "if the prior is wrong?",
        "Watch F1 in Outlier Score, and Boundary Plot. In Select Rows, change the overlap from "
        "'little' to 'some' and 'much'. Back at 'some', set the normal share by hand to 50% in "
        "Class-Prior Estimation.",
        "With little overlap the estimate is close to 20% and F1 is above 0.9. More overlap lowers "
        "F1 and widens the interval. Too low a normal share flags too many rows, so precision "
        "falls.",
    )
    file, rows = flow.file("data/overlap.tab"), flow.select_rows(0.85, 0, "overlap", "little")
    prior, learning = flow.add("Class-Prior Estimation", 1.7, 1), flow.add(SELF_LEARNING, 2.6, 2.3)
    plot = flow.add("Boundary Plot", 3.7, 1)
    flow.chain(file, rows, prior, learning, flow.add("Outlier Score", 3.7, 2.6))
    flow.link(prior, plot)
    flow.link(learning, plot, "Learner", "Learners")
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
    file, detector = flow.file("data/pumps.csv", 1), flow.add("Anomaly Detector", 1, 1)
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
        "Open Outlier Score, click a kind, and press Save Workbook. Then open Review and judge a "
        "few reports with the keys N and A.",
        "The top reports have a quantity and a value that do not fit their product. Those of the "
        "first 30 that the company inspected were all frauds. The workbook has a summary, the "
        "kinds with their totals, and the reports in rank order.",
    )
    file = flow.file("data/sales.tab", 1)
    amounts = ["Quantity", "Value"]
    check = flow.add("Unexpected Values", 1, 1, check=amounts, given=["Product", *amounts])
    truth = {"column": "Inspection", "values": ["fraud"]}
    score = flow.add(
        "Outlier Score", 2.2, 0.3, amount="Value", truth=truth, threshold_from="top", top=30
    )
    review = flow.add("Review", 2.2, 1.8, feedback=truth, known="other", known_anomalies="other")
    flow.chain(file, check, score)
    flow.link(check, review)
    flow.link(review, flow.data_table(3.4, 1.8), "Answers", "Data")
    return flow


def cleaning() -> Sketch:
    flow = Sketch(
        "Anomaly 10: Clean the penguins",
        "Three typing slips hide among the measurements of 344 penguins. Where are they, and what "
        "should the cells say?",
        "Open Unexpected Values and click the shaded cells. Data Table lists each odd cell with "
        "the value that was expected.",
        "Rows 301, 41 and 201 lead: a bill's length and depth in each other's place, a body mass "
        "that lost a digit, and a Gentoo entered as Adelie. Any row after them is a real bird "
        "that is merely unusual.",
    )
    file = flow.file("data/penguins.csv", 1)
    check = flow.add("Unexpected Values", 1.2, 1, threshold_from="break")
    flow.link(file, check)
    flow.link(check, flow.data_table(2.5, 1), "Cells", "Data")
    return flow


def incidents() -> Sketch:
    flow = Sketch(
        "Anomaly 11: Incidents in a sensor log",
        "A machine's temperature was logged for eleven weeks. When was something wrong?",
        "Open Incident Timeline. Click an incident in the list to zoom to it. Change the largest "
        "gap, and the shortest length.",
        "Hundreds of flagged readings become about ten incidents. The four that the log's "
        "publishers know of are among the first eight. Data Table shows the selected incident's "
        "readings.",
    )
    file, detector = flow.file("data/machine.tab", 1), flow.add("Anomaly Detector", 1, 1)
    timeline = flow.add("Incident Timeline", 2.1, 1)
    flow.chain(file, detector, timeline)
    flow.link(timeline, flow.data_table(3.4, 1), "Selected Data", "Data")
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
}

if __name__ == "__main__":
    for name, sketch in EXAMPLES.items():
        sketch().write(FOLDER / f"anomaly-{name}.ows")
