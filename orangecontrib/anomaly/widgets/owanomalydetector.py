from functools import partial
from typing import Any

from .. import learners
from ..estimators import AutoDetector
from ..training.learner import AnomalyLearner
from .base.methods import Method, for_methods, method_option
from .base.options import METHOD, Number, Percent
from .fitting.detector import DetectorWidget
from .fitting.top_rows import RankedFit
from .plots.bars import Bars

METHODS = {
    "auto": Method(
        "Automatic", learners.AutoDetectorLearner, "Start here: it combines several methods."
    ),
    "knn": Method("k-NN", learners.KNNLearner, "For rows far from all others."),
    "lof": Method("LOF", learners.LOFLearner, "For groups of different densities."),
    "cof": Method("COF", learners.COFLearner, "For normal rows that lie along lines or curves."),
    "inflo": Method("INFLO", learners.INFLOLearner, "For dense and sparse groups that touch."),
    "loop": Method("LoOP", learners.LoOPLearner, "Like LOF, but about 0 for an ordinary row."),
    "hbos": Method(
        "Histogram (HBOS)", learners.HBOSLearner, "For rare values in single columns; very fast."
    ),
    "cblof": Method(
        "CBLOF, unweighted", learners.CBLOFLearner, "For rows far from a few large clusters."
    ),
    "cblof-weighted": Method(
        "CBLOF, weighted",
        partial(learners.CBLOFLearner, weighted=True),
        "The original CBLOF, for comparison; it favours the edges of large clusters.",
    ),
    "ldcof": Method("LDCOF", learners.LDCOFLearner, "For clusters of different widths."),
    "forest": Method(
        "Isolation Forest", learners.IsolationForestLearner, "For extreme values in large tables."
    ),
    "svm": Method(
        "Standard one-class SVM",
        learners.StandardOCSVMLearner,
        "For training on known-normal rows; outliers in training bend it.",
    ),
}


class OWAnomalyDetector(DetectorWidget):
    """The widget for Automatic and the classical detectors."""

    name = "Anomaly Detector"
    description = "Score how unusual each row is, automatically or with a named method."
    icon = "icons/AnomalyDetector.svg"
    priority = 10
    keywords = "outlier, anomaly, novelty, knn, lof, hbos, isolation forest, one-class svm"

    method = method_option(METHODS)
    n_neighbors = Number(
        20,
        "Neighbours (k)",
        "Use more than the size of the largest group of anomalies.",
        when=for_methods("knn", "lof", "cof", "inflo", "loop"),
    )
    n_bins = Number(10, "Bins", "In each column's histogram.", when=for_methods("hbos"))
    n_clusters = Number(
        8,
        "Clusters (k)",
        "Too many is safer than too few.",
        when=for_methods("cblof", "cblof-weighted", "ldcof"),
    )
    n_estimators = Number(
        100, "Trees", "More trees give steadier scores.", when=for_methods("forest")
    )
    nu = Percent(
        50.0,
        "Share outside the boundary (ν)",
        "About this share of the training rows ends up outside the SVM's boundary.",
        decimals=1,
        slider=True,
        when=for_methods("svm"),
    )

    def is_svm(self) -> bool:
        return self.method == "svm"

    def box_notes(self) -> dict[str, str]:
        return super().box_notes() | {METHOD: METHODS[self.method].hint}

    def build(self) -> None:
        super().build()
        self.members = self.add_plot(Bars("Weight in the combined score (%)"), "Members")

    def create_learner(self, **arguments: Any) -> AnomalyLearner:
        learner = METHODS[self.method].learner(**arguments)
        if self.method.startswith("cblof"):
            learner.name = METHODS[self.method].name
        return learner

    def draw(self, result: RankedFit | None) -> None:
        super().draw(result)
        members = (
            result.estimator.members_
            if result and isinstance(result.estimator, AutoDetector)
            else ()
        )
        bars = {f"{m.name} (agreement {m.agreement:.2f})": 100 * m.weight for m in members}
        self.members.show_bars(bars)
        self.show_tab(self.members, bool(bars))
