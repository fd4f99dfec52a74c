"""Where rows are placed in order to say which are alike."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..blocks import RowFunction
from ..detectors.views import LARGEST_NORMAL_SCORE, RANGE_MULTIPLE, RangeView, RankView
from ..projection import Projected, Projection, is_wide
from ..sampling import spread_sample

SAMPLE_ROWS = 20_000
# Likeness is judged on the scale of this many of the highest rows, which are those asked about.
SUSPECTS = 200
# Saved models score with the next three settings: see `storage.tags`.
# Rows that are answered alike may lie near each other, or in one direction, or in the same tails.
NEARNESS, DIRECTION, TAILS = 6.0, 3.0, 3.0
# The answers also say how far to trust the first ranking: a run of dismissals widens the search.
TRUST = 1.0
# Keeps rounding errors from growing under the root, where a row meets its copy.
SMOOTHING = 1e-4


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    squares = A @ (-2 * B.T)
    squares += np.einsum("ij,ij->i", A, A)[:, None]
    squares += np.einsum("ij,ij->i", B, B)
    return squares


@dataclass(frozen=True)
class Space:
    """Columns as the normal scores of their ranks, and the covariance of two rows' log-odds.

    That is `nearness`, plus the product of their `traits`.
    """

    view: RowFunction
    # The length of a typical row, and the distance between two typical suspects.
    radius: float
    length_scale: float

    @classmethod
    def of(cls, X: np.ndarray, scores: np.ndarray, fixed: np.ndarray | bool = False) -> Self:
        sample = X[spread_sample(X, SAMPLE_ROWS)]
        view: RowFunction
        if is_wide(X):
            projection = Projection.of(sample, RangeView.of(sample, fixed).width, RANGE_MULTIPLE)
            view = Projected(projection, RankView.of(projection(sample)))
        else:
            view = RankView.of(sample, fixed)
        space = cls(view, 1, 1)
        suspects = space(X[np.argsort(-scores, kind="stable")[:SUSPECTS]])
        squares = squared_distances(suspects, suspects)
        apart = squares[squares > 1e-9]
        return replace(
            space,
            radius=float(np.sqrt(space(sample).var(axis=0).sum())) or 1.0,
            length_scale=float(np.sqrt(np.median(apart))) if len(apart) else 1.0,
        )

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return LARGEST_NORMAL_SCORE * self.view(X)

    def nearness(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        values = squared_distances(points / self.length_scale, others / self.length_scale)
        values += SMOOTHING
        np.sqrt(values, out=values)
        return np.exp(np.subtract(2 * np.log(NEARNESS), values, out=values), out=values)

    def traits(self, points: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """`positions` are the rows' places in the first ranking, as log-odds."""
        tails = np.maximum(np.hstack([points, -points]) - 1, 0)
        direction = DIRECTION * _bounded(points / self.radius)
        return np.column_stack([direction, TAILS * _bounded(tails), TRUST * positions])


def _bounded(vectors: np.ndarray) -> np.ndarray:
    """Shorter than 1, so that one far row does not decide all."""
    return vectors / np.sqrt(0.5 + np.einsum("ij,ij->i", vectors, vectors))[:, None]
