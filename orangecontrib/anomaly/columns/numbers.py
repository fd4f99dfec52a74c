"""Columns of numbers: standardised, and compared by ratio where they are skewed amounts."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from Orange.data import Variable

from . import amounts
from .categories import presence
from .choice import AMOUNT
from .encoded import Encoded, Encoder
from .reading import Column, as_numbers, number_texts
from .times import as_seconds

# Values beyond this, inf included, take no part in a column's mean and spread.
HUGE = 1e30
# A few values this many SD from the rest, with a gap between, do not set the scale either.
STRAY_SD = 6.0
# Amounts are skewed if their upper tail is this many times as long as the lower.
SKEW = 2.0
FEWEST_AMOUNTS = 10
# Some zeros and refunds do not stop a column from being one of positive amounts.
MOST_NOT_POSITIVE = 0.1
FILLER = re.compile(r"-?9{2,}(\.9+)?|-9|-1")
FEWEST_FILLERS, MOST_DECIMALS = 3, 6


@dataclass(frozen=True)
class Numbers(Encoder):
    """A constant column (scale 0) gives no feature, but notices a new value."""

    role = AMOUNT

    variable: Variable
    # The decimal mark, if the numbers came as text.
    mark: str | None
    # Values that stand for "unknown".
    fillers: tuple[float, ...]
    # Values are compared by ratio down to this; 0 compares them by difference.
    floor: float
    centre: float = 0.0
    scale: float = 0.0
    median: float = 0.0
    # In SD from the centre: where novelty begins.
    reach: float = 0.0
    # The rarity and the novelty of having a value at all.
    presence: tuple[float, float] = (0.0, 0.0)
    # Set once the fit has shown which rows are normal.
    typical: tuple[float, float] = (0.0, 0.0)
    is_money: bool = False
    # Money with both signs is compared by size, and all the figures above are of sizes.
    is_signed: bool = False
    # What a value can be: the most decimals that any has, if those are few, and the least.
    decimals: int | None = None
    least: float = -np.inf

    @classmethod
    def fitted(
        cls,
        variable: Variable,
        columns: list[Column],
        trusted: np.ndarray,
        scaling: np.ndarray,
        is_money: bool,
    ) -> Self:
        marks = (
            [] if columns[0][0].is_continuous else amounts.notations(number_texts(*columns[0])[1])
        )
        mark = marks[0] if len(marks) == 1 else None
        values = np.concatenate([as_numbers(*column, mark) for column in columns])
        fillers = find_fillers(values[np.abs(values) < HUGE])
        ordinary = (np.abs(values) < HUGE) & ~np.isin(values, fillers)
        is_signed = is_money and bool((values[ordinary] < 0).any())
        values = np.abs(values) if is_signed else values
        floor = 0.0 if variable.is_time else ratio_floor(values[ordinary])
        unscaled = cls(variable, mark, fillers, floor, presence=presence(~np.isnan(values)))
        unscaled = replace(unscaled, is_money=is_money, is_signed=is_signed)
        least = -np.inf if (values[ordinary] < 0).sum() > 0.01 * ordinary.sum() else 0.0
        unscaled = replace(unscaled, decimals=_decimals(values[ordinary]), least=least)
        values = unscaled.placed(values)
        bulk = values[ordinary & scaling]
        bulk = _without_strays(bulk) if len(bulk) else np.zeros(1)
        median = float(np.median(bulk))
        unscaled = replace(unscaled, centre=median, median=median).with_typical(np.zeros(2))
        # Differences in the last digits are rounding, as in 0.1 + 0.2 against 0.3.
        if np.ptp(bulk) <= 1e-14 * abs(median):
            return unscaled
        centre, scale = float(bulk.mean()), float(bulk.std())
        farthest = np.abs(np.append(bulk, values[ordinary & trusted]) - centre).max() / scale
        return replace(unscaled, centre=centre, scale=scale, reach=max(1.5 * farthest, STRAY_SD))

    @property
    def width(self) -> int:
        return int(self.scale > 0) + self.is_mostly_blank

    @property
    def is_mostly_blank(self) -> bool:
        return self.presence[0] > 0

    @property
    def is_measured(self) -> bool:
        return self.scale > 0

    def read(self, column: Column) -> np.ndarray:
        """In the user's units."""
        is_date = self.variable.is_time and self.variable.have_date
        values = as_seconds(*column) if is_date else as_numbers(*column, self.mark)
        return np.where(np.isin(values, self.fillers), np.nan, values) if self.fillers else values

    def placed(self, values: np.ndarray) -> np.ndarray:
        """Logarithms, if by ratio. Zeros and refunds lie just below the smallest amounts."""
        values = np.abs(values) if self.is_signed else values
        if not self.floor:
            return values
        below = np.log1p(np.log1p(np.maximum(1 - values / self.floor, 0)))
        # Processors differ in a logarithm's last digit, and scores must not.
        return (np.log(np.maximum(values, self.floor)) - below).round(10)

    def standard(self, values: np.ndarray) -> np.ndarray:
        return (self.placed(values) - self.centre) / (self.scale or 1)

    def restored(self, standard: np.ndarray) -> np.ndarray:
        """From standardised values to the user's units, without a sign if sizes are compared."""
        placed = self.centre + self.scale * standard
        if not self.floor:
            return placed
        below = np.clip(np.log(self.floor) - placed, 0, 6)
        above = np.exp(np.minimum(placed, 700))
        return np.where(below > 0, self.floor * (1 - np.expm1(np.expm1(below))).round(7), above)

    def with_typical(self, standard: np.ndarray) -> Self:
        low, high = self.restored(standard).tolist()
        return replace(self, typical=(low, high))

    def encode(self, column: Column) -> Encoded:
        values = np.clip(self.read(column), -1e150, 1e150)
        encoded = self._standardised(self.placed(values))
        if self.is_signed:
            # The cells keep their signs; `CellLayout` parts them from the sizes.
            encoded = replace(encoded, cells=values)
        if not self.is_mostly_blank:
            return encoded
        rarity, novelty = (part * ~encoded.blank for part in self.presence)
        matrix = np.column_stack([encoded.matrix, rarity])
        return replace(encoded, matrix=matrix, novelty=np.maximum(encoded.novelty, novelty))

    def _standardised(self, placed: np.ndarray) -> Encoded:
        blank = np.isnan(placed)
        offsets = np.where(blank, self.median, placed) - self.centre
        if not self.scale:
            change = np.abs(offsets) / (abs(self.centre) or 1)
            novelty = (change > 1e-12) * (1 + change)
            return Encoded(np.empty((len(placed), 0)), novelty, blank, np.where(blank, np.nan, 0))
        z = offsets / self.scale
        novelty = np.maximum(2 * (np.abs(z) / self.reach - 1), 0)
        # Past the point where novelty takes over, a value would only distort the fit.
        matrix = np.clip(z, -1.5 * self.reach, 1.5 * self.reach)[:, None]
        return Encoded(matrix, novelty, blank, np.where(blank, np.nan, z))


def _decimals(values: np.ndarray) -> int | None:
    sample = values[:: len(values) // 5_000 + 1]
    fitting = (
        n for n in range(MOST_DECIMALS + 1) if np.allclose(sample.round(n), sample, 1e-12, 0)
    )
    return next(fitting, None)


def find_fillers(values: np.ndarray) -> tuple[float, ...]:
    """Repeated values such as −999 at an end of the column, where no measurement would be."""
    fillers = []
    for end in (values.min(), values.max()) if len(values) else ():
        if not FILLER.fullmatch(f"{end:.15g}") or (values == end).sum() < FEWEST_FILLERS:
            continue
        rest = values[values != end]
        if len(np.unique(rest[:5000])) < FEWEST_AMOUNTS:
            continue
        low, high = np.quantile(rest, [0.01, 0.99])
        # 999 may be a price, so it must lie further out.
        if (end < 0 <= rest.min()) or low - end > high - low or end - high > 5 * (high - low):
            fillers.append(float(end))
    return tuple(fillers)


def are_skewed_amounts(values: np.ndarray) -> bool:
    """Whether the values are positive amounts that logarithms make much less skewed."""
    positive = _positive_sample(values)
    if len(np.unique(positive)) < FEWEST_AMOUNTS or np.mean(values <= 0) > MOST_NOT_POSITIVE:
        return False
    low, middle, high = np.quantile(positive, [0.1, 0.5, 0.9])
    if not low < middle < high:
        return False
    skew, log_skew = (high - middle) / (middle - low), np.log(high / middle) / np.log(middle / low)
    return bool(skew >= SKEW and high >= 2 * middle and abs(np.log(log_skew)) <= np.log(skew))


def ratio_floor(values: np.ndarray) -> float:
    """0, unless the values are skewed amounts with a long tail."""
    if not are_skewed_amounts(values):
        return 0.0
    least, low, high, most = np.quantile(_positive_sample(values), [0.01, 0.1, 0.9, 0.99])
    # Ends that scatter alike are two levels, such as night and day.
    if (low - least) / SKEW < most - high < (low - least) * SKEW:
        return 0.0
    return float(least / (2 if np.mean(values <= 0) > 0.01 else 100))


def _positive_sample(values: np.ndarray) -> np.ndarray:
    return values[values > 0][:: len(values) // 50_000 + 1]


def _without_strays(values: np.ndarray) -> np.ndarray:
    """Drop values so far out that they would hide all other differences in the column."""
    distance = np.abs(values - np.median(values))
    moved = distance[distance > 0]
    if len(moved):
        # Codes such as 9999999999 for "unknown" can be common.
        keep = distance <= 1e6 * np.median(moved)
        values, distance = values[keep], distance[keep]
    most = min(max(3, len(values) // 100), len(values) // 8)
    top = -np.sort(np.partition(-distance, most)[: most + 1])
    for count in np.flatnonzero(top[:-1] > 2 * top[1:])[::-1]:
        rest = values[distance < top[count]]
        if 0 < STRAY_SD * rest.std() < top[count]:
            return rest
    return values
