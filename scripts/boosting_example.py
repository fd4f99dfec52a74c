"""The example of the PU paper's gain from boosting. `scripts.examples` writes it."""

from itertools import product

from scripts.paper_examples import SELF_LEARNING
from support.ows import Sketch

# Places in the lists of Test and Score, which takes whatever is not stored from its last use.
TWO_FOLDS = {"resampling": 0, "n_folds": 0, "cv_stratified": True}
KNOWN = {"known": {"column": "checked", "values": ["ok"]}}
FEEDBACK = {"no answers": {}, "boosted": {"mode": "column", "asked_share": 20}}


def wrong_prior() -> Sketch:
    flow = Sketch(
        "Anomaly 13: Boosting repairs a wrong prior",
        "When do the PU paper's answers and boosting help? (Satellite pixels from Statlog, UCI "
        "Machine Learning Repository, CC BY 4.0.)",
        "Open Test and Score and compare F1, which is for the anomalies among rows that no "
        "learner saw or asked about. The lower two learners get a normal share "
        "(π) of 92%, which is <b>wrong on purpose</b>: the truth is 63%.",
        "With the estimated π, boosting adds next to nothing: there is nothing to repair. With the "
        "wrong π and no answers, most anomalies are missed and F1 falls by about 0.2. Boosting "
        "wins most of that back. Open 'Wrong π, boosted' for its Steps and Weights; its warning "
        "comes from the wrong π.",
    )
    file = flow.file("data/satellite.tab", 0)
    wrong = flow.add(
        "Class-Prior Estimation",
        0,
        3.5,
        "π = 92%, wrong on purpose",
        manual=True,
        prior=92.0,
        **KNOWN,
    )
    test = flow.add("Test and Score", 3, 0, class_selection="anomaly", **TWO_FOLDS)
    flow.link(file, wrong)
    flow.link(file, test)
    for row, (prior, feedback) in enumerate(product(("Estimated π", "Wrong π"), FEEDBACK), 1):
        name = f"{prior}, {feedback}"
        settings = {"procedure": "published", "learner_name": name, **KNOWN, **FEEDBACK[feedback]}
        learner = flow.add(SELF_LEARNING, 0.7 + 0.35 * row, row, name, **settings)
        flow.link(learner, test, "Learner")
        if prior == "Wrong π":
            flow.link(wrong, learner)
    return flow
