"""Learning from known-normal and unlabeled rows."""

from .bagging import BaggingPU
from .boosted import BoostedPU
from .convex import ConvexPU
from .estimate import Curve
from .labelling import Step
from .lpu import LPU
from .prior import ClassPrior
from .self_learning import SelfLearningPU
from .spy_em import SpyEM

__all__ = [
    "LPU",
    "BaggingPU",
    "BoostedPU",
    "ClassPrior",
    "ConvexPU",
    "Curve",
    "SelfLearningPU",
    "SpyEM",
    "Step",
]
