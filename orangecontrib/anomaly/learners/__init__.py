"""The estimators as Orange learners: `model = learner(table)`, then `model.annotate(table)`."""

from .. import storage  # noqa: F401  Decides how the learners' models are pickled.
from ..cleaning.learner import UnexpectedValuesLearner
from ..columns.roles.labels import KnownAnomaly, KnownNormal
from ..logs.learner import LogLearner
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
from .positive_unlabeled import (
    BaggingPULearner,
    BoostedPULearner,
    ConvexPULearner,
    LPULearner,
    SelfLearningPULearner,
    SpyEMLearner,
)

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
    "LogLearner",
    "RobustOCSVMLearner",
    "SelfLearningPULearner",
    "SpyEMLearner",
    "StandardOCSVMLearner",
    "UnexpectedValuesLearner",
]
