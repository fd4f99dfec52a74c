"""Judging flags against the truth."""

from typing import Any

import numpy as np
from Orange.data import Domain
from Orange.evaluation.scoring import ClassificationScore
from sklearn.metrics import average_precision_score

from .labels import truth_class


class RareAveragePrecision(ClassificationScore):
    """Defining the class is what offers it as a column in Test & Score."""

    name = "AP"
    long_name = "Average precision (rare class)"
    default_visible = False
    priority = 90

    @staticmethod
    def is_compatible(domain: Domain) -> bool:
        return truth_class(domain) is not None

    def compute_score(self, results: Any, **_: Any) -> np.ndarray:
        rare = int(np.mean(results.actual == 1) <= 0.5)
        truth = results.actual == rare
        return np.array([average_precision_score(truth, p[:, rare]) for p in results.probabilities])


def precision_recall_f1(flagged: np.ndarray, anomaly: np.ndarray) -> tuple[float, float, float]:
    """Counted directly, because it runs on every move of the threshold."""
    hits, raised, present = (int(mask.sum()) for mask in (flagged & anomaly, flagged, anomaly))
    return hits / max(raised, 1), hits / max(present, 1), 2 * hits / max(raised + present, 1)
