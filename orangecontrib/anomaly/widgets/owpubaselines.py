from typing import Any

from Orange.data import Table
from Orange.widgets.widget import Output

from ..learners import BaggingPULearner, LPULearner, SpyEMLearner
from ..training.learner import AnomalyLearner
from .base.methods import Method, for_methods, method_option
from .base.options import METHOD, Number, Percent
from .fitting.widget import LearnerOutputs
from .pu.widget import PUWidget

METHODS = {
    "bagging": Method(
        "Bagging", BaggingPULearner, "Many trees, each on a random draw of the unlabeled rows."
    ),
    "spy-em": Method(
        "S-EM", SpyEMLearner, "Hides some known-normal rows as spies, then fits naive Bayes."
    ),
    "lpu": Method("LPU", LPULearner, "Splits the rows by their centres, then refines with SVMs."),
}


class OWPUBaselines(PUWidget):
    """The widget for the earlier PU methods: bagging, S-EM and LPU."""

    name = "PU Baselines"
    description = "Earlier methods for known-normal and unlabeled rows, to compare with."
    icon = "icons/PUBaselines.svg"
    priority = 80
    keywords = "positive unlabeled, s-em, spy, lpu, bagging"

    class Outputs(LearnerOutputs):
        outliers = Output("Outliers", Table, explicit=True)

    method = method_option(METHODS)
    trees = Number(100, "Trees", "More trees give steadier scores.", when=for_methods("bagging"))
    spy_share = Percent(
        15,
        "Share of spies",
        "This share of the known-normal rows is hidden among the unlabeled ones.",
        when=for_methods("spy-em"),
    )

    def box_notes(self) -> dict[str, str]:
        return super().box_notes() | {METHOD: METHODS[self.method].hint}

    def create_learner(self, **arguments: Any) -> AnomalyLearner:
        return METHODS[self.method].learner(**arguments)
