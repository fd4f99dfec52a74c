"""The classes that format 1 names. It was a plain pickle, so these paths must still resolve."""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any, Self

from .format1 import become

PACKAGE = "orangecontrib.anomaly"
OURS = {
    "estimators.detectors.auto": "AutoDetector Member",
    "estimators.detectors.bulk": "Ranges",
    "estimators.detectors.cblof": "CBLOF",
    "estimators.detectors.cof": "COF",
    "estimators.detectors.graph": "NeighbourGraph",
    "estimators.detectors.hbos": "HBOS",
    "estimators.detectors.inflo": "INFLO",
    "estimators.detectors.isolation": "IsolationForest",
    "estimators.detectors.knn": "KNN",
    "estimators.detectors.ldcof": "LDCOF",
    "estimators.detectors.lof": "LOF",
    "estimators.detectors.loop": "LoOP",
    "estimators.detectors.reference": "ReferenceRows",
    "estimators.detectors.views": "RangeView RankView WhitenedView",
    "estimators.pu.bagging": "BaggingPU",
    "estimators.pu.base": "Score",
    "estimators.pu.bases": "GaussianBasis RawBasis",
    "estimators.pu.boosted": "BoostedPU",
    "estimators.pu.classifier": "Committee Constant Probability",
    "estimators.pu.convex": "ConvexPU",
    "estimators.pu.convex_risk": "LinearModel",
    "estimators.pu.corrections": "Corrections",
    "estimators.pu.distance": "NormalDistance",
    "estimators.pu.forest": "Forest TreeKind",
    "estimators.pu.labelling": "Step",
    "estimators.pu.lpu": "LPU Margin",
    "estimators.pu.self_learning": "SelfLearningPU",
    "estimators.pu.spy_em": "LogOdds SpyEM",
    "estimators.svm.base": "ScoreFunction",
    "estimators.svm.eta": "EtaOCSVM",
    "estimators.svm.kernels": "Kernel",
    "estimators.svm.robust": "RobustOCSVM",
    "estimators.svm.standard": "StandardOCSVM",
    "learners.chain": "KnownValue",
    "learners.columns": "",
    "learners.columns.encoders": "CategoryEncoder NumberEncoder",
    "learners.columns.preparation": "Preparation",
    "learners.columns.sparse": "SparseEncoder",
    "learners.labels": "KnownNormal KnownRows Revealed",
    "learners.model": "AnomalyModel FlagValue ScoreValue",
    "learners.pu": "OrangeClassifier",
    "learners.ranking": "Above",
    "learners.scoring": "Calibration Scoring",
}
# Orange uses these the moment that they are read. All others lie within one of them.
OUTERMOST = {"AnomalyModel", "FlagValue", "ScoreValue", "KnownValue", "Above"}


class Record:
    """Stands in for an old class. It keeps what the file says, and does nothing."""

    def __new__(cls, *arguments: Any) -> Self:
        return super().__new__(cls)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if type(self).__name__ in OUTERMOST:
            become(self, state)
        else:
            self.__dict__.update(state)


def install() -> None:
    """Put a Record wherever a class is gone. `format1` reads only the attributes of the others."""
    for path, names in OURS.items():
        is_gone, path = path.startswith("learners"), f"{PACKAGE}.{path}"
        if is_gone or not find_spec(path):
            sys.modules[path] = ModuleType(path)
        module = import_module(path)
        for name in names.split():
            if not hasattr(module, name):
                setattr(module, name, type(name, (Record,), {"__module__": path}))
