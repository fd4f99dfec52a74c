"""From outlier scores to probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np

KNOTS = 200


@dataclass(frozen=True)
class Calibration:
    """Places a score among the training scores, which makes folds comparable."""

    scores: np.ndarray
    log_odds: np.ndarray

    @classmethod
    def fitted(cls, training_scores: np.ndarray) -> Self:
        distinct, counts = np.unique(training_scores, return_counts=True)
        below = np.cumsum(counts) - counts / 2
        log_odds = np.log(below / (counts.sum() - below))
        # Knots evenly spaced in log-odds are dense in the tails, where the anomalies are.
        knots = np.unique(np.searchsorted(log_odds, np.linspace(log_odds[0], log_odds[-1], KNOTS)))
        return cls(distinct[knots], log_odds[knots])

    def probability(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        """The chance of an anomaly. It rises strictly with the score, through 0.5 at the cut."""
        odds = self.position(scores) - self.position(np.array(threshold))
        return np.where(np.isnan(scores), 0.5, 1 / (1 + np.exp(-odds)))

    def position(self, scores: np.ndarray) -> np.ndarray:
        """The log-odds that a training row scores lower. It goes on rising past the last."""
        low, high = self.scores[0], self.scores[-1]
        beyond = (scores - np.clip(scores, low, high)) / (high - low or 1)
        tail = np.sign(beyond) * np.log1p(np.log1p(10 * np.abs(beyond)))
        return np.interp(scores, self.scores, self.log_odds) + tail
