"""What a number should be, how far it may be from that, and how surprising it is."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import stats

from ..heaps import STRAY_SD, without_strays
from ..sampling import evenly_spaced
from .halves import HalfForest
from .linear import Linear, robust_sd
from .regression import FEW_ROWS, Regression
from .rows import Rows, outside_sums

TREE_ROWS = 12_000
# A tree of the trend gains little from being split by more rows than this.
TREND_ROWS = 2_000
LEAF, SPREAD_LEAF = 4, 15
# Below the first R², a few trees predict the residuals about as well as many. Below the second,
# the errors are taken to be of one size.
STRONG_TREND, UNEVEN_SIZES = 0.1, 0.01
# A group's spread is drawn to the whole table's as if by this many rows.
BORROWED = 5
# Categories with more values reach the trees only through their effects.
FEW_VALUES = 30
# Scaled residuals are taken to follow Student's t, matched to them at a high quantile.
DEGREES, MATCHED = 4, 0.97
# In SD: no range is narrower.
FLOOR = 0.03
KNOTS = np.r_[0, np.geomspace(0.1, 1e8, 150)]
SURPRISES = -np.log(2) - stats.t.logsf(KNOTS, DEGREES)
# The sizes that MATCHED of the scaled residuals, and 90% of them, stay within.
WITHIN_MATCHED, WITHIN_RANGE = stats.t.ppf([0.5 + MATCHED / 2, 0.95], DEGREES)


@dataclass(frozen=True)
class NumberCheck:
    """Predicts one numeric column and its spread from the others, and scores each cell."""

    column: int
    linear: Linear
    # One forest predicts the linear model's residual, and one the size of the error that is left.
    trend: HalfForest | None = None
    size: HalfForest | None = None
    # For each category column, by bucket and code: the typical size in that group.
    group_sizes: tuple[np.ndarray, ...] = ()
    unit: float = 1.0
    floor: float = 0.0
    # The largest scaled residual in training, strays aside.
    largest_residual: float = np.inf
    # The root of the error's size, where no forest predicts it.
    usual_root: float = 0.0

    @classmethod
    def fitted(cls, rows: Rows, column: int, predictors: np.ndarray, sizes: np.ndarray) -> Self:
        target = rows.cells[:, column].clip(-50, 50)
        is_number = sizes[predictors] == 0
        check = cls(
            column,
            Linear.fitted(rows, target, predictors[is_number], predictors[~is_number], sizes),
        )
        is_sampled, rounds = len(rows) > TREE_ROWS, 1 + (len(rows) < FEW_ROWS)
        some = evenly_spaced(np.arange(len(rows)), TREE_ROWS) if is_sampled else slice(None)
        predicted, features, doubt = check._linear(rows)
        residuals, buckets = target - predicted, rows.buckets[some]
        bound = 6 * max(robust_sd(residuals), np.quantile(np.abs(residuals), 0.95) / 2)
        tamed = residuals[some].clip(-bound, bound)
        step = max(len(tamed) // (2 * TREND_ROWS), 1)
        trend, guesses, *_ = Regression.fitted(
            features[some], tamed, buckets, LEAF, rounds, STRONG_TREND, step
        )
        if np.abs(residuals[some] - guesses).clip(0, bound).mean() < 0.99 * np.abs(tamed).mean():
            guesses = trend.mean(features, rows.buckets) if is_sampled else guesses
            check, residuals = replace(check, trend=trend), residuals - guesses

        # Roots keep one wrong value from widening its group's range.
        roots = np.sqrt(np.abs(residuals).clip(0, bound / 4))
        group_sizes = tuple(
            _shrunk_means(rows, category, sizes[category] + 2, roots)
            for category in predictors[~is_number]
        )
        check, sample = replace(check, group_sizes=group_sizes), rows[some]
        features = check._with_sizes(features[some], sample)
        steps = np.diff(np.unique(target[some]))
        floor = max(FLOOR, float(np.median(steps)) / 2 if len(steps) else 0)
        size, guesses = _size_forest(features, roots[some], buckets)
        check = replace(check, size=size, usual_root=float(guesses.mean()), floor=floor)
        scaled = residuals[some] / check._scale(guesses, doubt[some])
        tail = np.quantile(np.abs(scaled), MATCHED)
        unit = max(float(tail / WITHIN_MATCHED), 0.5)
        largest_residual = max(float(np.abs(without_strays(scaled)).max()) / unit, STRAY_SD)
        return replace(check, unit=unit, largest_residual=largest_residual)

    def _linear(self, rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        linear = self.linear
        predicted, effects, doubt = linear(rows)
        few = [
            c
            for c, by_code in zip(linear.categories, linear.effects, strict=True)
            if by_code.shape[1] <= FEW_VALUES
        ]
        blank = np.isnan(rows.cells[:, linear.numbers])
        lost = np.einsum("ij,j->i", blank, linear.slopes[0, :-1] ** 2)
        features = np.column_stack(
            [predicted, lost, doubt, *effects, rows.inputs[:, [*linear.numbers, *few]]]
        )
        return predicted, features.astype(np.float32), doubt + lost / 4

    def _with_sizes(self, features: np.ndarray, rows: Rows) -> np.ndarray:
        pairs = zip(self.linear.categories, self.group_sizes, strict=True)
        return np.column_stack(
            [features, *(sizes[rows.buckets, rows.codes(c)] for c, sizes in pairs)]
        )

    def predict(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """The expected value, and the scale of the deviations from it."""
        expected, features, doubt = self._linear(rows)
        if self.trend is not None:
            expected = expected + self.trend.mean(features, rows.buckets)
        if self.size is None:
            return expected, self._scale(self.usual_root, doubt)
        roots = self.size.mean(self._with_sizes(features, rows), rows.buckets)
        return expected, self._scale(roots, doubt)

    def _scale(self, roots: np.ndarray | float, doubt: np.ndarray) -> np.ndarray:
        # The trees know of the doubts that training had; a new group or a new blank has more.
        size = np.maximum(roots, 0) ** 2
        return self.unit * np.sqrt(np.maximum(size**2, doubt / 4) + self.floor**2)

    def judge(self, rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The surprise, the expected value, and half the width of the range that holds 90%."""
        expected, scale = self.predict(rows)
        distance = np.nan_to_num(np.abs(rows.cells[:, self.column] - expected) / scale)
        surprise = np.interp(np.log1p(distance), np.log1p(KNOTS), SURPRISES)
        # Student's t forgives a long tail. Where training had none, it falls off twice as fast.
        surprise += DEGREES * np.log(np.maximum(distance / self.largest_residual, 1))
        return surprise, expected, scale * WITHIN_RANGE


def _size_forest(
    features: np.ndarray, roots: np.ndarray, buckets: np.ndarray
) -> tuple[HalfForest | None, np.ndarray]:
    """The forest, if it tells anything, and the roots that are predicted for these rows."""
    found = Regression.fitted(features, roots, buckets, SPREAD_LEAF, 1, UNEVEN_SIZES)
    if len(roots) < FEW_ROWS:
        return found.forest, found.predicted
    mean = float(roots.mean())
    if found.explained < UNEVEN_SIZES:
        return None, np.full(len(roots), mean)
    # A mean of random trees blurs the differences, or with little to find is mostly noise.
    slope = min(found.slope, 2)
    intercept = (1 - slope) * mean
    return found.forest.rescaled(slope, intercept), slope * found.predicted + intercept


def _shrunk_means(rows: Rows, category: int, size: int, values: np.ndarray) -> np.ndarray:
    """By bucket and code. A blank is no group, and gets the mean of all rows."""
    codes, filled = rows.codes(category), 1.0 - np.isnan(rows.cells[:, category])
    sums, counts = (
        outside_sums(codes, size, rows.buckets, summed) for summed in (values * filled, filled)
    )
    return ((sums + BORROWED * values.mean()) / (counts + BORROWED)).astype(np.float32)
