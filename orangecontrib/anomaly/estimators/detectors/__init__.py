"""Detectors that need no labels, one method a file."""

from .auto import AutoDetector, Member
from .cblof import CBLOF
from .cof import COF
from .hbos import HBOS
from .inflo import INFLO
from .isolation import IsolationForest
from .knn import KNN
from .ldcof import LDCOF
from .lof import LOF
from .loop import LoOP

__all__ = [
    "CBLOF",
    "COF",
    "HBOS",
    "INFLO",
    "KNN",
    "LDCOF",
    "LOF",
    "AutoDetector",
    "IsolationForest",
    "LoOP",
    "Member",
]
