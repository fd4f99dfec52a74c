"""Our column in Test & Score and Predictions.

Orange imports this at every start, so it must import nothing else of ours.
"""

from typing import Any

import numpy as np
from Orange.data import Domain
from Orange.evaluation.scoring import ClassificationScore
from sklearn.metrics import average_precision_score


class RareAveragePrecision(ClassificationScore):
    """Average precision for the rarer class. Orange offers every such subclass as a column."""

    name = "AP"
    long_name = "Average precision (rare class)"
    default_visible = False
    priority = 90

    @staticmethod
    def is_compatible(domain: Domain) -> bool:
        return bool(domain.has_discrete_class) and len(domain.class_var.values) == 2

    def compute_score(self, results: Any, **_: Any) -> np.ndarray:
        rare = int(np.mean(results.actual == 1) <= 0.5)
        truth = results.actual == rare
        return np.array([average_precision_score(truth, p[:, rare]) for p in results.probabilities])
