"""The classifier of one self-learning step: the forest, or the user's."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..blocks import Constant, RowFunction
from ..progress import checkpoint
from .forest import MAX_DRAWS, Forest

FOLDS = 3
EARLIER_WEIGHT = 1.25
BLOCK_ROWS = 2048


@dataclass(frozen=True)
class Probability:
    """A user's classifier, which sees the rows as they came and not centred."""

    classifier: Any
    centre: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        parts = []
        for start in range(0, len(X), BLOCK_ROWS):
            checkpoint()
            block = X[start : start + BLOCK_ROWS] + self.centre
            parts.append(np.asarray(self.classifier.predict_proba(block), float)[:, 1])
        return np.nan_to_num(np.concatenate(parts), nan=0.5)


@dataclass(frozen=True)
class Committee:
    """The weighted mean of the steps' classifiers (equation 12)."""

    members: tuple[RowFunction, ...]
    weights: tuple[float, ...]

    @classmethod
    def of(cls, members: Sequence[RowFunction], weights: np.ndarray) -> Self:
        """Members without weight are left out, so that a saved model does not carry them."""
        voting = np.flatnonzero(weights)
        return cls(tuple(members[index] for index in voting), tuple(weights[voting].tolist()))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        total = np.zeros(len(X))
        for member, weight in zip(self.members, self.weights, strict=True):
            total += weight * member(X)
        return total


@dataclass(frozen=True)
class Trainer:
    """Fits classifiers to the centred rows X."""

    X: np.ndarray
    centre: np.ndarray
    classifier: Any
    rng: np.random.Generator
    # Answers about other rows, which follow the table's in X. They teach, but count in no estimate.
    earlier: np.ndarray

    def fit(
        self, anomaly: np.ndarray, weight: np.ndarray, forest: Forest, held_out: bool
    ) -> tuple[RowFunction, np.ndarray, np.ndarray | None]:
        """A classifier of the rows with weight, its opinion of every row, and any importances.

        That is `forest`, unless the user gave a classifier. With `held_out`, the opinion of
        a row comes from a fit without it. A forest's always does.
        """
        table_rows, anomaly = len(anomaly), np.r_[anomaly, self.earlier]
        weight = np.r_[weight, np.full(len(self.earlier), EARLIER_WEIGHT)]
        if self.classifier is None:
            grown = forest.grow(self.X, anomaly, weight, self.rng)
            return grown.mean, grown.opinions[:table_rows], grown.importances
        rows = self.rng.permutation(np.flatnonzero(weight))
        rows = rows[np.argsort(-weight[rows], kind="stable")][:MAX_DRAWS]
        model = self._fit_copy(rows, anomaly)
        opinion = model(self.X)
        if held_out:
            by_class = rows[np.argsort(anomaly[rows], kind="stable")]
            for fold in range(FOLDS):
                held = by_class[fold::FOLDS]
                opinion[held] = self._fit_copy(np.setdiff1d(rows, held), anomaly)(self.X[held])
        return model, opinion[:table_rows], None

    def _fit_copy(self, rows: np.ndarray, anomaly: np.ndarray) -> RowFunction:
        checkpoint()
        labels = anomaly[rows].astype(int)
        if labels.min() == labels.max():
            return Constant(float(labels[0]))
        classifier = copy.deepcopy(self.classifier)
        classifier.fit(self.X[rows] + self.centre, labels)
        return Probability(classifier, self.centre)
