"""Learning from known-normal and unlabeled rows."""

from .baselines.bagging import BaggingPU
from .baselines.lpu import LPU
from .baselines.spy_em import SpyEM
from .boosted import BoostedPU
from .convex import ConvexPU
from .estimate import Curve
from .history import Step
from .prior import ClassPrior
from .self_learning import SelfLearningPU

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
