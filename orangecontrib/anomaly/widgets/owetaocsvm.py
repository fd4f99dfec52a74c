from typing import Any

from ..learners import EtaOCSVMLearner
from .base.options import EXPERT, Choice, Percent
from .fitting.detector import DetectorWidget, SVMOutputs


class OWEtaOCSVM(DetectorWidget):
    """The widget for the Eta one-class SVM."""

    name = "Eta OCSVM"
    description = "A one-class SVM that discards the least normal rows and fits again."
    icon = "icons/EtaOCSVM.svg"
    priority = 40
    keywords = "outlier, anomaly, one-class svm, novelty"

    class Outputs(SVMOutputs):
        pass

    beta = Percent(
        60.0,
        "Expected normal share (β)",
        "The model is fitted to this share of the rows. Too low a share is safer than too high. "
        "With the model's boundary as the threshold, about all the others are flagged.",
        decimals=1,
        slider=True,
    )
    first_round = Choice(
        "central",
        "First round",
        "The paper starts from all rows, and may then keep a group of outliers that hide each "
        "other. Starting near the centre is faster and more accurate.",
        {"central": "Rows near the centre", "all": "All rows, as published"},
        group=EXPERT,
        argument="start",
    )

    def create_learner(self, **arguments: Any) -> EtaOCSVMLearner:
        return EtaOCSVMLearner(**arguments)
