"""The examples that follow the two papers. `scripts.examples` writes them."""

from pathlib import Path

import numpy as np
from Orange.data import Table

from support.ows import Sketch, widget_class

FOLDER = Path(__file__).parents[1] / "orangecontrib/anomaly/tutorials"
SELF_LEARNING = "Self-Learning / Boosted PU"
PUBLISHED = {"procedure": "published"}
SVM_BOUNDARY = {"threshold_from": "boundary"}
# Test and Score stores the places of these choices in its lists.
THREE_FOLDS, ON_TRAINING_ROWS = 1, 4
RIVALS = {
    "knn": "k-NN",
    "lof": "LOF",
    "cof": "COF",
    "inflo": "INFLO",
    "loop": "LoOP",
    "hbos": "Histogram",
    "cblof-weighted": "CBLOF",
    "cblof": "u-CBLOF",
    "ldcof": "LDCOF",
}


def _select_rows(flow: Sketch, data: str, place: tuple, name: str, value: str) -> int:
    """Unless its context names every column, Orange prefers the condition that was last used."""
    node = flow.select_rows(*place, name, value)
    (context,) = flow.nodes[node][-1]["context_settings"]
    domain = Table(str(FOLDER / "data" / data)).domain
    context.attributes, context.metas = widget_class("Select Rows").settingsHandler.encode_domain(
        domain
    )
    return node


def _arc(count: int) -> list[tuple[float, float]]:
    """Places down the left and along the bottom, from which no wire crosses a widget."""
    down = min(count // 2, 5)
    left = [(0.0, 1 + 3.6 * index / (down - 1)) for index in range(down)]
    return left + [(0.6 + 2.9 * index / (count - down - 1), 4.6) for index in range(count - down)]


def _tested(
    flow: Sketch, file: int, learners: list[int], place: tuple, anomaly: str, **sampling: int
) -> int:
    # Unless it is stored, Test and Score samples as it last did, which may be on the training rows.
    sampling = {"resampling": 0} | sampling
    test = flow.add("Test and Score", *place, class_selection=anomaly, **sampling)
    flow.link(file, test)
    for learner in learners:
        flow.link(learner, test, "Learner")
    return test


def compare() -> Sketch:
    flow = Sketch(
        "Anomaly 3: Rebuild the SVM slides' comparison",
        "Which of twelve methods ranks the few malignant samples highest? (The AUC table of Amer "
        "et al. 2013, on another draw of its breast-cancer data.)",
        "Open Test and Score, enlarge it, and sort by AUC. As on the slides, the methods score "
        "the rows that they were fitted to, and none reads the diagnosis. Then open ROC Analysis.",
        "Every method has an AUC above 0.85. Of the SVMs Eta leads and Robust is last, but the "
        "gaps are small. As on the slides, Eta needs the fewest support vectors and the standard "
        "SVM the most: connect the File to them to see the counts. Robust's F1 is 0: with the "
        "authors' tiny λ, no score stands out and nothing is flagged. Set λ to 1.",
    )
    file = flow.file("data/tumours.tab", 0.1)
    gamma = {"gamma_from": "published"}
    methods = [
        ("Anomaly Detector", "Standard OCSVM", {"method": "svm", **gamma}),
        ("Robust OCSVM", "", {"lam": 0.001, **gamma}),
        ("Eta OCSVM", "", {"beta": 50.0, "first_round": "all", **gamma}),
        *(("Anomaly Detector", title, {"method": key}) for key, title in RIVALS.items()),
    ]
    learners = [
        flow.add(kind, *place, title, **settings)
        for (kind, title, settings), place in zip(methods, _arc(len(methods)), strict=True)
    ]
    test = _tested(flow, file, learners, (2.4, 1.3), "malignant", resampling=ON_TRAINING_ROWS)
    flow.link(test, flow.add("ROC Analysis", 3.45, 1.3), "Evaluation Results")
    return flow


def table_two() -> Sketch:
    flow = Sketch(
        "Anomaly 4: Rebuild the PU paper's comparison",
        "How close to a forest that sees every label can we get from some normal rows alone? "
        "(Table II of Zhang et al. 2019, on a sample.)",
        "Open Test and Score, enlarge it, and sort by F1, which is for the anomalies. The two "
        "methods 'as published' are the paper's; Boosted PU gets 100 answers. 'Automatic PU' is "
        "this add-on's default, and gets none.",
        "Random Forest, with all labels, is the ceiling, and Automatic PU comes within 0.1 of its "
        "F1. The published methods beat the convex model that they start from, S-EM and LPU. On "
        "so few rows their estimate of the prior is rough, and a one-class SVM cut at 5% false "
        "alarms can do as well as they do.",
    )
    file = flow.file("data/shuttle.tab", 0.1)
    checked = _select_rows(flow, "shuttle.tab", (0.7, 1), "checked", "ok")
    five_percent = {"threshold_from": "share", "contamination": 5.0}
    svm = flow.add("Anomaly Detector", 1.7, 1, "One-class SVM", method="svm", **five_percent)
    known = {"known": {"column": "checked", "values": ["ok"]}}
    methods = [
        ("PU Baselines", "S-EM", {"method": "spy-em"}),
        ("PU Baselines", "LPU", {"method": "lpu"}),
        ("PU Baselines", "Bagging", {}),
        ("PU Pretraining", "Convex PU", {"basis": "raw", "prior_from": "penalised-l1"}),
        (SELF_LEARNING, "Self-Learning (as published)", PUBLISHED),
        (SELF_LEARNING, "Boosted PU (as published)", PUBLISHED | {"mode": "column"}),
        (SELF_LEARNING, "Automatic PU", {"learner_name": "Automatic PU"}),
    ]
    *places, last = _arc(len(methods) + 2)[1:]
    learners = [
        flow.add(kind, *place, title, **settings, **known)
        for (kind, title, settings), place in zip(methods, places, strict=True)
    ]
    forest = flow.add("Random Forest", *last, n_estimators=100, use_random_state=True)
    flow.chain(file, checked)
    flow.link(checked, svm, "Matching Data", "Known Normal")
    _tested(flow, file, [svm, *learners, forest], (3.4, 1.3), "anomaly", n_folds=THREE_FOLDS)
    return flow


def paint() -> Sketch:
    flow = Sketch(
        "Anomaly 6: Paint your own outliers",
        "What do a few outliers in the training data do to a one-class SVM?",
        "Open Boundary Plot: six outliers lie in a corner. Press Step to follow Eta's rounds. "
        "Drag an outlier, or click to add one, and watch the three lines. Paint Data changes the "
        "whole cloud.",
        "Each line is the model's own boundary. The standard SVM stretches out to the outliers "
        "and takes most of them for normal. Robust stays around its centre and flags all six. Eta "
        "is stretched in round 1, then discards them and flags all six. All this needs a smooth "
        "boundary, so γ is set by hand.",
    )
    rng = np.random.default_rng(0)
    points = np.r_[rng.normal(0.4, 0.1, (150, 2)), rng.normal(0.85, 0.025, (6, 2))].round(3)
    data = flow.add("Paint Data", 0, 0, data=[[x, y, 0.0] for x, y in points.tolist()])
    shared = {"gamma_from": "manual", "gamma": 0.15, **SVM_BOUNDARY}
    learners = [
        flow.add("Anomaly Detector", 0.8, 1.2, "Standard SVM", method="svm", nu=5.0, **shared),
        flow.add("Robust OCSVM", 0.8, 2.2, lam=0.3, **shared),
        flow.add("Eta OCSVM", 0.8, 3.2, beta=90.0, first_round="all", **shared),
    ]
    plot = flow.add("Boundary Plot", 2.6, 1.2, editing=True)
    flow.link(data, plot)
    for learner in learners:
        flow.link(learner, plot, "Learner", "Learners")
    return flow


def overlap() -> Sketch:
    flow = Sketch(
        "Anomaly 7: Overlap and the prior",
        "A fifth of the unlabeled rows are anomalies. How does the PU paper find them, and what "
        "if they resemble the normal rows, or if the prior is wrong?",
        "Press Play in Boundary Plot, then tick Show true anomalies. In Select Rows, change the "
        "overlap from 'little' to 'much' and 'some'. Then set the normal share by hand to 95% in "
        "Class-Prior Estimation.",
        "The steps label the surest rows first, and none takes a third of them. With little "
        "overlap the estimate is close to 20% and F1 is above 0.9. More overlap lowers F1, and so "
        "does the wrong share. On the rows that it did not ask about, Boosted PU gains next to "
        "nothing from its 100 answers here; example 13 shows where it does.",
    )
    file, rows = (
        flow.file("data/overlap.tab", 1.5),
        _select_rows(flow, "overlap.tab", (0.7, 1.5), "overlap", "little"),
    )
    prior = flow.add("Class-Prior Estimation", 1.6, 1.5, method="penalised-l1")
    plot = flow.add("Boundary Plot", 3.25, 1.5)
    flow.chain(file, rows, prior, plot)
    for row, title, mode in ((0.3, "Self-Learning", "none"), (2.7, "Boosted PU", "column")):
        learning = flow.add(SELF_LEARNING, 2.45, row, title, mode=mode, **PUBLISHED)
        flow.link(prior, learning)
        flow.link(learning, plot, "Learner", "Learners")
    return flow
