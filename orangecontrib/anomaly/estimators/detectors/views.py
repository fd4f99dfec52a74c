"""Automatic's three ways of placing rows. Each puts tame rows within ±1 of zero in every column."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from ..blocks import LONG_COLUMN, map_tasks
from ..progress import checkpoint
from ..whitening import main_directions, shrunk
from .bulk import tame_values

# Generous, so that a long tail counts as range and only errors such as 1e9 are left out.
RANGE_MULTIPLE = 10.0
LARGEST_NORMAL_SCORE = 6.0
KNOT_LEVELS = ndtr(np.linspace(-LARGEST_NORMAL_SCORE, LARGEST_NORMAL_SCORE, 121))
# The range, in SD, of a column whose scale is fixed; and the knots that leave it as it is.
FIXED_WIDTH = 6.0
LINEAR = np.array([-100.0, 100]), np.array([-100, 100]) / LARGEST_NORMAL_SCORE
RIDGE = 0.01  # of the mean variance; it keeps an exact relation between columns finite


@dataclass(frozen=True)
class RangeView:
    """Columns over their ranges. Unlike SD, this does not blow up a yes/no column's rare value."""

    centre: np.ndarray
    width: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, fixed: np.ndarray | bool = False) -> Self:
        low, high = X.min(axis=0), X.max(axis=0)
        # Columns of two values, of which wide tables have many, are tame as they are.
        lows, highs = (low == X).sum(axis=0), (high == X).sum(axis=0)
        centre = np.select([lows > highs, lows < highs], [low, high], (low + high) / 2)
        width = high - low
        others = np.flatnonzero(lows + highs < len(X))
        found = map_tasks(_tame_range, [X[:, at] for at in others], len(X) >= LONG_COLUMN)
        centre[others], width[others] = np.reshape(found, (-1, 2)).T
        return cls(centre, np.where(fixed, FIXED_WIDTH, np.maximum(width, 1e-100)))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return (X - self.centre) / self.width


def _tame_range(column: np.ndarray) -> tuple[float, float]:
    tame = tame_values(column, RANGE_MULTIPLE)
    return np.median(tame), np.ptp(tame)


@dataclass(frozen=True)
class RankView:
    """Columns as the normal scores of their ranks, so that a skewed column's short tail counts."""

    knots: list[tuple[np.ndarray, np.ndarray]]

    @classmethod
    def of(cls, X: np.ndarray, fixed: np.ndarray | bool = False) -> Self:
        is_fixed = np.broadcast_to(fixed, X.shape[1])

        def knots(column: int) -> tuple[np.ndarray, np.ndarray]:
            return LINEAR if is_fixed[column] else _normal_scores(X[:, column])

        return cls(map_tasks(knots, list(range(X.shape[1])), len(X) >= LONG_COLUMN))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        columns = zip(X.T, self.knots, strict=True)
        return np.column_stack([np.interp(column, *knots) for column, knots in columns])


def _normal_scores(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some of the column's values, densest in the tails, and the scores of their mid-ranks."""
    ranked = np.sort(column)
    values = np.unique(ranked[(KNOT_LEVELS * len(ranked)).astype(int)])
    middle = (ranked.searchsorted(values, "left") + ranked.searchsorted(values, "right")) / 2
    return values, ndtri(middle / len(ranked)) / LARGEST_NORMAL_SCORE


@dataclass(frozen=True)
class WhitenedView:
    """The range view with its main directions shrunk, which leaves what breaks a correlation.

    Distances in it are Mahalanobis distances, up to a factor.
    """

    ranges: RangeView
    directions: np.ndarray
    shrinkage: np.ndarray

    @classmethod
    def of(
        cls, X: np.ndarray, ranges: RangeView, seed: int, fixed: np.ndarray | bool = False
    ) -> Self:
        checkpoint()
        rows = np.clip(ranges(X), -1, 1)
        # A fixed column varies by at least 1 SD, or one value that these rows lack would be remote.
        columns = np.flatnonzero(np.broadcast_to(fixed, X.shape[1]))
        floor = np.zeros((len(columns), X.shape[1]))
        floor[np.arange(len(columns)), columns] = np.sqrt(len(X)) / FIXED_WIDTH
        deviations = np.vstack([rows - rows.mean(axis=0), floor])
        return cls(ranges, *main_directions(deviations, RIDGE, seed))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return shrunk(self.ranges(X), self.directions, self.shrinkage)
