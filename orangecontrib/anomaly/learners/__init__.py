"""The estimators as Orange learners: `model = learner(table)`, then `model.annotate(table)`."""

from ..storage import old_paths
from . import evaluation  # noqa: F401  Registers the extra score with Test & Score.
from .active import ActiveDetectorLearner
from .detectors import (
    AutoDetectorLearner,
    CBLOFLearner,
    COFLearner,
    EtaOCSVMLearner,
    HBOSLearner,
    INFLOLearner,
    IsolationForestLearner,
    KNNLearner,
    LDCOFLearner,
    LOFLearner,
    LoOPLearner,
    RobustOCSVMLearner,
    StandardOCSVMLearner,
)
from .labels import KnownAnomaly, KnownNormal
from .pu import (
    BaggingPULearner,
    BoostedPULearner,
    ConvexPULearner,
    LPULearner,
    SelfLearningPULearner,
    SpyEMLearner,
)
from .unexpected import UnexpectedValuesLearner

old_paths.install()

__all__ = [
    "ActiveDetectorLearner",
    "AutoDetectorLearner",
    "BaggingPULearner",
    "BoostedPULearner",
    "CBLOFLearner",
    "COFLearner",
    "ConvexPULearner",
    "EtaOCSVMLearner",
    "HBOSLearner",
    "INFLOLearner",
    "IsolationForestLearner",
    "KNNLearner",
    "KnownAnomaly",
    "KnownNormal",
    "LDCOFLearner",
    "LOFLearner",
    "LPULearner",
    "LoOPLearner",
    "RobustOCSVMLearner",
    "SelfLearningPULearner",
    "SpyEMLearner",
    "StandardOCSVMLearner",
    "UnexpectedValuesLearner",
]
