"""How far a kind is set aside: up to what was seen of it, with some room."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..columns.formatting.wording import number_text, rounded_outwards
from .quantities import LARGEST, Quantity, column_of, title_of

# How many times as far out a row may lie. Scores get more room, since each fit moves them.
ROOM, ROOM_FOR_SCORES = 2, 3
MOST_NAMED = 2


@dataclass(frozen=True)
class AsideLimits:
    """The rounded limits within which a kind stays aside. The default covers no row."""

    # The highest score, on the scale of `heights_of`. Workflows store these fields by name.
    height: float | None = None
    # By column: the largest size of an amount of money, and the lowest and highest value.
    money: dict[str, float] = field(default_factory=dict)
    ranges: dict[str, list[float]] = field(default_factory=dict)
    # Whether the workflow had the kind's name alone, so that nobody has seen these rows as one.
    is_assumed: bool = False

    @classmethod
    def of(cls, rows: np.ndarray, heights: np.ndarray, quantities: Mapping[str, Quantity]) -> Self:
        if not len(rows):
            return cls()
        money, ranges = {}, {}
        for name, column in quantities.items():
            seen = column.at(rows)
            if name != column_of(name) and np.isnan(seen).all():
                continue  # None of the rows is in this currency.
            low, middle, high = column.usual
            ends = np.nanmin([*seen, low]), np.nanmax([*seen, high])
            low, high = (float(middle + ROOM * (end - middle)) for end in ends)
            rounded = rounded_outwards(low, high)
            ranges[name] = [min(rounded[0], float(ends[0])), max(rounded[1], float(ends[1]))]
            if column.is_money:
                money[name] = _rounded_up(ROOM * np.nanmax([*np.abs(seen), 0]))
        return cls(_rounded_up(ROOM_FOR_SCORES * max(heights[rows].max(), 1)), money, ranges)

    def covers(
        self, rows: np.ndarray, heights: np.ndarray, quantities: Mapping[str, Quantity]
    ) -> np.ndarray:
        """A mask of `rows`. It covers no money that it cannot check, as in another currency."""
        limited = set(map(column_of, self.money))
        if self.height is None or limited - set(map(column_of, quantities)):
            return np.zeros(len(rows), bool)
        beyond = heights[rows] > self.height
        for name in (name for name in quantities if column_of(name) in limited):
            beyond |= np.abs(quantities[name].at(rows)) > self.money.get(name, -1)
        for name in self.ranges.keys() & quantities.keys():
            (low, high), values = self.ranges[name], quantities[name].at(rows)
            beyond |= (values < low) | (values > high)
        return ~beyond

    def including(self, earlier: "AsideLimits") -> "AsideLimits":
        money = {name: max(most, earlier.money.get(name, 0)) for name, most in self.money.items()}
        both = {name: ends + earlier.ranges.get(name, []) for name, ends in self.ranges.items()}
        ranges = {name: [min(ends), max(ends)] for name, ends in both.items()}
        for name in earlier.money.keys() - money.keys():
            if column_of(name) in map(column_of, self.money):
                money[name], ranges[name] = earlier.money[name], earlier.ranges[name]
        return AsideLimits(max(self.height or 0, earlier.height or 0), money, ranges)

    def __str__(self) -> str:
        limits = [
            f"{title_of(name)} up to {number_text(min(most, max(map(abs, self.ranges[name]))))}"
            for name, most in list(self.money.items())[:MOST_NAMED]
        ]
        return ", ".join(limits) or "rows about as odd as those seen"


def heights_of(scores: np.ndarray) -> np.ndarray:
    """Scores on a scale that survives a new fit: the median is 0, and nine in ten lie below 1."""
    middle, high, top = np.nanquantile(scores, [0.5, 0.9, 1])
    with np.errstate(over="ignore"):
        return np.minimum((scores - middle) / (high - middle or top - middle or 1), LARGEST)


def _rounded_up(value: float) -> float:
    """Rounds up to two significant digits."""
    step = 10.0 ** (math.floor(math.log10(max(value, 1 / LARGEST))) - 1)
    return float(f"{math.ceil(value / step) * step:.3g}")
