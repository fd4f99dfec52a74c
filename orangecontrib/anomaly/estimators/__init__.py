"""Arrays in, arrays out. Nothing here imports Orange or Qt."""

from .active import ActiveDetector
from .detectors import CBLOF, COF, HBOS, INFLO, KNN, LDCOF, LOF, AutoDetector, IsolationForest, LoOP
from .pu import LPU, BaggingPU, BoostedPU, ClassPrior, ConvexPU, SelfLearningPU, SpyEM
from .svm import EtaOCSVM, RobustOCSVM, StandardOCSVM

__all__ = [
    "CBLOF",
    "COF",
    "HBOS",
    "INFLO",
    "KNN",
    "LDCOF",
    "LOF",
    "LPU",
    "ActiveDetector",
    "AutoDetector",
    "BaggingPU",
    "BoostedPU",
    "ClassPrior",
    "ConvexPU",
    "EtaOCSVM",
    "IsolationForest",
    "LoOP",
    "RobustOCSVM",
    "SelfLearningPU",
    "SpyEM",
    "StandardOCSVM",
]
