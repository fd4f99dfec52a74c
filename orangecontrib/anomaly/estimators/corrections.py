"""The analyst's word on rows where a model disagrees."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .blocks import RowFunction
from .copies import majority, row_keys

# How far past the threshold a corrected score lies, at most.
MARGIN = 0.01


def overruled(scores: np.ndarray, anomaly: np.ndarray, threshold: float) -> np.ndarray:
    """Scores just on the answers' side of the threshold, in the order of the model's own."""
    shift = MARGIN / (1 + np.abs(scores - threshold))
    return threshold + np.where(anomaly, shift, -shift)


@dataclass(frozen=True)
class Corrections:
    """Scores for exact copies of the answered rows that the model would flag wrongly."""

    # Sorted by `row_keys`, for a binary search.
    rows: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, scores: np.ndarray, anomaly: np.ndarray, threshold: float) -> Self:
        """Build from the answered rows X, the model's scores for them, and their answers."""
        wrong = ((scores > threshold) != anomaly) & (majority(row_keys(X), anomaly) >= 0)
        _, first = np.unique(row_keys(X[wrong]), return_index=True)
        return cls(X[wrong][first], overruled(scores, anomaly, threshold)[wrong][first])

    def apply(self, X: np.ndarray, scores: np.ndarray) -> np.ndarray:
        if not len(self.rows):
            return scores
        answered, keys = row_keys(self.rows), row_keys(X)
        place = np.minimum(np.searchsorted(answered, keys), len(answered) - 1)
        return np.where(answered[place] == keys, self.scores[place], scores)


@dataclass(frozen=True)
class Corrected:
    """Any score function, overruled on the answered rows."""

    function: RowFunction
    corrections: Corrections

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.corrections.apply(X, self.function(X))
