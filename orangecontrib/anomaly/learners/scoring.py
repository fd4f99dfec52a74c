"""From a table to outlier scores, and from scores to probabilities."""

import uuid
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from Orange.data import Table

from ..estimators.base import Scorer
from .columns.preparation import Preparation, Prepared

KNOTS = 200


@dataclass(frozen=True, eq=False)
class Scoring:
    """The prepared columns' score, raised for values unlike any seen in training.

    Estimators differ in what they make of inf, or of a new category; this step does not.
    """

    preparation: Preparation
    estimator: Scorer
    # The top and the range of the estimator's training scores.
    ceiling: float
    spread: float
    # Equality must survive pickling, or Orange would not recognise the model's own columns.
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __call__(self, table: Table) -> np.ndarray:
        if not len(table):
            return np.empty(0)
        prepared = self.preparation.apply(table)
        return self.finished(self.estimator.outlier_score(prepared.X), prepared)

    def finished(self, scores: np.ndarray, prepared: Prepared) -> np.ndarray:
        lift = np.minimum(prepared.novelty, 1) * np.maximum(self.ceiling - scores, 0)
        raised = scores + lift + self.novelty_bonus(prepared.novelty)
        return np.where(prepared.empty, np.nan, raised)

    def novelty_bonus(self, novelty: np.ndarray) -> np.ndarray:
        # Two logarithms keep even 1e300 within sight of the other scores on a plot.
        return self.spread * np.log1p(np.log1p(novelty))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scoring) and self.token == other.token

    def __hash__(self) -> int:
        return hash(self.token)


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
        """Of being an anomaly. It rises strictly with the score and is 0.5 at the threshold."""
        odds = self._position(scores) - self._position(np.array(threshold))
        return np.where(np.isnan(scores), 0.5, 1 / (1 + np.exp(-odds)))

    def _position(self, scores: np.ndarray) -> np.ndarray:
        low, high = self.scores[0], self.scores[-1]
        beyond = (scores - np.clip(scores, low, high)) / (high - low or 1)
        tail = np.sign(beyond) * np.log1p(np.log1p(10 * np.abs(beyond)))
        return np.interp(scores, self.scores, self.log_odds) + tail
