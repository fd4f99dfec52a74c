from typing import Any

from ..learners import RobustOCSVMLearner
from .base.options import Number
from .fitting.detector import DetectorWidget, SVMOutputs


class OWRobustOCSVM(DetectorWidget):
    """The widget for the robust one-class SVM."""

    name = "Robust OCSVM"
    description = "A one-class SVM that gives rows far from the centre little say."
    icon = "icons/RobustOCSVM.svg"
    priority = 30
    keywords = "outlier, anomaly, one-class svm, novelty"

    class Outputs(SVMOutputs):
        pass

    lam = Number(
        1.0,
        "Pull to the centre (λ)",
        "The larger it is, the less the outlying rows shape the model.",
        (0.0001, 1000),
        decimals=4,
        slider=True,
    )

    def create_learner(self, **arguments: Any) -> RobustOCSVMLearner:
        return RobustOCSVMLearner(**arguments)
