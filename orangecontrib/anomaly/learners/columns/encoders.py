"""How one column becomes numbers. Saved models hold these classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import Variable
from pandas.api.types import union_categoricals

from .reading import Column, as_labels, as_numbers, canonical

# Values beyond this, inf included, take no part in a column's mean and spread.
HUGE = 1e30
# A few values this many SD from the rest, with a gap between, do not set the scale either.
STRAY_SD = 6.0
# Categories rarer than this share one "rarity" column instead of having a column each.
COMMON_SHARE = 0.02
MOST_DUMMIES = 20


@dataclass(frozen=True)
class Encoded:
    matrix: np.ndarray
    # 0 for a value within what training saw; from 1 up, the row outranks all ordinary rows.
    novelty: np.ndarray
    blank: np.ndarray


@dataclass(frozen=True)
class NumberEncoder:
    """Standardises. A constant column (scale 0) gives no feature, but notices a new value."""

    variable: Variable
    centre: float
    scale: float
    median: float
    # In SD from the centre: where novelty begins.
    reach: float
    # Set once the fit has shown which rows are normal.
    typical: tuple[float, float]

    @classmethod
    def fitted(cls, variable: Variable, columns: list[Column], trusted: np.ndarray) -> Self:
        values = np.concatenate([as_numbers(*column) for column in columns])
        ordinary = np.abs(values) < HUGE
        bulk = _without_strays(values[ordinary]) if ordinary.any() else np.zeros(1)
        median = float(np.median(bulk))
        # Differences in the last digits are rounding, as in 0.1 + 0.2 against 0.3.
        if np.ptp(bulk) <= 1e-14 * abs(median):
            return cls(variable, median, 0.0, median, 0.0, (median, median))
        centre, scale = float(bulk.mean()), float(bulk.std())
        farthest = np.abs(np.append(bulk, values[ordinary & trusted]) - centre).max() / scale
        return cls(variable, centre, scale, median, max(1.5 * farthest, STRAY_SD), (median, median))

    @property
    def width(self) -> int:
        return int(self.scale > 0)

    def encode(self, column: Column) -> Encoded:
        values = as_numbers(*column)
        blank = np.isnan(values)
        offsets = np.clip(np.where(blank, self.median, values), -1e150, 1e150) - self.centre
        if not self.width:
            change = np.abs(offsets) / (abs(self.centre) or 1)
            return Encoded(np.empty((len(values), 0)), (change > 1e-12) * (1 + change), blank)
        z = offsets / self.scale
        novelty = np.maximum(2 * (np.abs(z) / self.reach - 1), 0)
        # Past the point where novelty takes over, a value would only distort the fit.
        return Encoded(np.clip(z, -1.5 * self.reach, 1.5 * self.reach)[:, None], novelty, blank)

    def describe(self, column: Column) -> tuple[str | None, str]:
        """For a one-row column: a word for how it is unusual, if it is, and the comparison."""
        value = as_numbers(*column)[0]
        low, high = self.typical
        rounding = 1e-9 * self.scale
        word = "High" if value > high + rounding else "Low" if value < low - rounding else None
        usual = self._text(low) if low == high else f"{self._text(low)} to {self._text(high)}"
        return word, f"{self._text(value, 1)} (typical {usual})"

    def _text(self, value: float, extra_digits: int = 0) -> str:
        if np.isnan(value):
            return "missing"
        if not abs(value) < 1e15:
            return f"{value:.3g}"
        if self.variable.is_time:
            return self.variable.str_val(value)
        # Enough digits to tell the ends of the typical range apart.
        span = (self.typical[1] - self.typical[0]) or self.scale
        if not span:
            return f"{value:.12g}"
        decimals = max(int(np.ceil(-np.log10(span / 5))) + extra_digits, 0)
        return np.format_float_positional(round(value, decimals) + 0.0, trim="-")


def _without_strays(values: np.ndarray) -> np.ndarray:
    """Drop values so far out that they would hide all other differences in the column."""
    distance = np.abs(values - np.median(values))
    moved = distance[distance > 0]
    if len(moved):
        # Codes such as 9999999999 for "unknown" can be common.
        keep = distance <= 1e6 * np.median(moved)
        values, distance = values[keep], distance[keep]
    most = min(max(3, len(values) // 100), len(values) // 8)
    top = -np.sort(-distance)[: most + 1]
    for count in np.flatnonzero(top[:-1] > 2 * top[1:])[::-1]:
        rest = values[distance < top[count]]
        if 0 < STRAY_SD * rest.std() < top[count]:
            return rest
    return values


@dataclass(frozen=True)
class CategoryEncoder:
    """A column for each common value, and one for how rare the others are."""

    variable: Variable
    # Canonical spellings, the most frequent first.
    levels: tuple[str, ...]
    # A row for each level, and a last one for values that training did not see.
    vectors: np.ndarray
    unseen_novelty: float
    typical: tuple[str, ...]

    @classmethod
    def fitted(cls, variable: Variable, columns: list[Column], trusted: np.ndarray) -> Self:
        labels = union_categoricals([as_labels(*column) for column in columns])
        tally = (
            pd.Series(labels).value_counts(sort=False).sort_values(ascending=False, kind="stable")
        )
        counts, total = tally.to_numpy(), max(tally.sum(), 1)
        common = min(int(np.count_nonzero(counts >= COMMON_SHARE * total)), MOST_DUMMIES)
        if len(counts) <= 2:
            # √2 apart, like any two dummies, and like two values of a standardised column.
            vectors = np.sqrt(2) * np.arange(len(counts) + 1.0)[:, None]
            vectors = vectors[:, : len(counts) // 2]
        else:
            vectors = np.eye(len(counts) + 1, common)
            if common < len(counts):
                usual = np.median(np.repeat(counts, counts))
                rarity = np.maximum(np.log(usual / np.append(counts, 0.5)), 0) / 2
                vectors = np.column_stack([vectors, rarity])
        # Good–Turing: where many values occur once, one more new value is little surprise.
        once = np.count_nonzero(counts == 1) / total
        levels = tuple(tally.index)
        spelling = {canonical(value): value for value in getattr(variable, "values", ())}
        typical = tuple(spelling.get(level, level) for level in levels[: min(max(common, 1), 3)])
        return cls(variable, levels, vectors, 0.02 / (0.02 + once), typical)

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def encode(self, column: Column) -> Encoded:
        labels = as_labels(*column)
        # get_indexer gives -1, the last vector, for an unseen value. Blanks take the commonest.
        rows = np.append(pd.Index(self.levels).get_indexer(labels.categories), 0)[labels.codes]
        return Encoded(self.vectors[rows], (rows < 0) * self.unseen_novelty, labels.codes < 0)

    def describe(self, column: Column) -> tuple[str | None, str]:
        variable, (value,) = column
        text = variable.str_val(value)
        label = canonical(text)
        usual = label in map(canonical, self.typical) or text == "?"
        word = None if usual else "Rare" if label in self.levels else "New"
        return word, f"{'missing' if text == '?' else text} (typical {', '.join(self.typical)})"
