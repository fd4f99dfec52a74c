"""The analyst's word on rows where the model disagrees."""

from dataclasses import dataclass

import numpy as np

# How far past the threshold a corrected score lies, at most.
MARGIN = 0.01


def row_keys(X: np.ndarray) -> np.ndarray:
    """Each row's bytes as one sortable value; adding 0 makes -0.0 and 0.0 the same."""
    rows = np.ascontiguousarray(X + 0.0)
    return rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1]))).ravel()


@dataclass(frozen=True)
class Corrections:
    """Scores for exact copies of the answered rows that the model would flag wrongly."""

    keys: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(
        cls, X: np.ndarray, scores: np.ndarray, anomaly: np.ndarray, threshold: float
    ) -> "Corrections":
        """From the answered rows. They cross the threshold and keep their order."""
        wrong = (scores > threshold) != anomaly
        shift = MARGIN / (1 + np.abs(scores - threshold))
        keys, first = np.unique(row_keys(X)[wrong], return_index=True)
        return cls(keys, (threshold + np.where(anomaly, shift, -shift))[wrong][first])

    def apply(self, X: np.ndarray, scores: np.ndarray) -> np.ndarray:
        if not len(self.keys):
            return scores
        keys = row_keys(X)
        place = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[place] == keys, self.scores[place], scores)
