"""Columns of numbers: standardised, and compared by ratio where they are skewed amounts."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from Orange.data import Variable

from ...estimators.heaps import STRAY_SD, without_strays
from ..formatting.wording import value_text
from ..parsing import amounts
from ..parsing.amounts import as_numbers
from ..parsing.texts import Column, number_texts
from ..roles.choice import AMOUNT
from ..roles.fillers import find_fillers
from ..roles.skew import SKEW, are_skewed_amounts, positive_sample
from .categories import presence
from .comparison import WRONG_SIGN, CellComparison, CellValue, beside_negative_range, beside_range
from .currency_units import one_currency, typical_sizes, units_by_row
from .encoder import Aspect, EncodedColumn, Encoder, ValueSummary
from .times import as_seconds

# Values beyond this, inf included, take no part in a column's mean and spread.
HUGE = 1e30
MOST_DECIMALS = 6


class RowCurrencies(NamedTuple):
    """The column of currencies in the training rows."""

    name: str
    codes: np.ndarray
    levels: int
    is_mixed: bool


@dataclass(frozen=True)
class Numbers(Encoder):
    """Encodes quantities. A constant column (scale 0) gives no feature, but notices a new value."""

    role = AMOUNT

    variable: Variable
    mark: str | None = None
    fillers: tuple[float, ...] = ()
    # Values are compared by ratio down to this; 0 compares them by difference.
    floor: float = 0.0
    centre: float = 0.0
    scale: float = 0.0
    median: float = 0.0
    # In SD from the centre: where novelty begins.
    novelty_limit: float = 0.0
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
    # With a column of currencies: the `typical_sizes` by its codes. Each amount is divided by that
    # of its currency, and the figures from `floor` to `typical` are of those quotients.
    currency: str = ""
    units: tuple[float, ...] = ()

    @classmethod
    def fitted(
        cls,
        variable: Variable,
        columns: list[Column],
        trusted: np.ndarray,
        scaling: np.ndarray,
        is_money: bool,
        zero_is_filler: bool,
        stray_share: float,
        currencies: RowCurrencies | None = None,
    ) -> Self:
        marks = (
            [] if columns[0][0].is_continuous else amounts.notations(number_texts(*columns[0])[1])
        )
        mark = marks[0] if len(marks) == 1 else None
        values = np.concatenate([as_numbers(*column, mark) for column in columns])
        fillers = find_fillers(values[np.abs(values) < HUGE]) + (0.0,) * zero_is_filler
        ordinary = (np.abs(values) < HUGE) & ~np.isin(values, fillers)
        is_filled, decimals = ~np.isnan(values), _decimals(values[ordinary])
        currency, units = "", tuple[float, ...]()
        if currencies:
            currency, codes, levels, is_mixed = currencies
            sizes = np.where(ordinary, values, np.nan)
            units = typical_sizes(sizes, codes, levels) if is_mixed else one_currency(levels)
            values = values / units_by_row(units, codes)
            ordinary &= ~np.isnan(values)
        is_signed = is_money and bool((values[ordinary] < 0).any())
        values = np.abs(values) if is_signed else values
        floor = 0.0 if variable.is_time else ratio_floor(values[ordinary])
        unscaled = cls(variable, mark, fillers, floor, presence=presence(is_filled))
        unscaled = replace(unscaled, is_money=is_money, is_signed=is_signed)
        least = -np.inf if (values[ordinary] < 0).sum() > 0.01 * ordinary.sum() else 0.0
        unscaled = replace(unscaled, decimals=decimals, least=least, currency=currency, units=units)
        values = unscaled.placed(values)
        bulk = values[ordinary & scaling]
        bulk = without_strays(bulk, stray_share) if len(bulk) else np.zeros(1)
        median = float(np.median(bulk))
        unscaled = replace(unscaled, centre=median, median=median).with_typical(np.zeros(2))
        # Differences in the last digits are rounding, as in 0.1 + 0.2 against 0.3.
        if np.ptp(bulk) <= 1e-14 * abs(median):
            return unscaled
        centre, scale = float(bulk.mean()), float(bulk.std())
        farthest = np.abs(np.append(bulk, values[ordinary & trusted]) - centre).max() / scale
        limit = max(1.5 * farthest, STRAY_SD)
        return replace(unscaled, centre=centre, scale=scale, novelty_limit=limit)

    @property
    def width(self) -> int:
        return int(self.scale > 0) + self.is_mostly_blank

    @property
    def is_mostly_blank(self) -> bool:
        return self.presence[0] > 0

    @property
    def is_measured(self) -> bool:
        return self.scale > 0

    @property
    def compares_by_ratio(self) -> bool:
        return bool(self.floor)

    @property
    def mixed_units(self) -> tuple[float, ...]:
        same = one_currency(len(self.units) - 2)
        return () if np.array_equal(self.units, same, equal_nan=True) else self.units

    @property
    def middle(self) -> float:
        return float(np.exp(self.median) if self.floor else self.median)

    def remarks(self, why: str) -> list[str]:
        is_constant = not (self.scale or self.is_mostly_blank)
        constant = ["constant; a different value would be unusual"]
        remarks = constant if is_constant else super().remarks(why)
        if self.floor:
            remarks.append("compared by ratio" + " within its sign" * self.is_signed)
        if self.currency:
            remarks.append(f"within each '{self.currency}'")
        return remarks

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

    def units_for(self, currencies: np.ndarray | None) -> np.ndarray | float:
        """Unknown for a currency that training saw too little of. Its amounts count as blank."""
        return (
            units_by_row(self.units, currencies) if self.units and currencies is not None else 1.0
        )

    def encode(self, column: Column) -> EncodedColumn:
        return self.encode_in(column, None)

    def encode_in(self, column: Column, currencies: np.ndarray | None) -> EncodedColumn:
        values = np.clip(self.read(column), -1e150, 1e150) / self.units_for(currencies)
        encoded = self._standardised(self.placed(values))
        if self.is_signed:
            # The cells keep their signs; `aspect_cells` parts them from the sizes.
            encoded = replace(encoded, cells=values)
        if not self.is_mostly_blank:
            return encoded
        rarity, novelty = (part * ~encoded.blank for part in self.presence)
        matrix = np.column_stack([encoded.matrix, rarity])
        return replace(encoded, matrix=matrix, novelty=np.maximum(encoded.novelty, novelty))

    def _standardised(self, placed: np.ndarray) -> EncodedColumn:
        blank = np.isnan(placed)
        offsets = np.where(blank, self.median, placed) - self.centre
        if not self.scale:
            change = np.abs(offsets) / (abs(self.centre) or 1)
            novelty = (change > 1e-12) * (1 + change)
            return EncodedColumn(
                np.empty((len(placed), 0)), novelty, blank, np.where(blank, np.nan, 0)
            )
        z = offsets / self.scale
        novelty = np.maximum(2 * (np.abs(z) / self.novelty_limit - 1), 0)
        # Past the point where novelty takes over, a value would only distort the fit.
        matrix = np.clip(z, -1.5 * self.novelty_limit, 1.5 * self.novelty_limit)[:, None]
        return EncodedColumn(matrix, novelty, blank, np.where(blank, np.nan, z))

    def summary(
        self, column: Column, in_training: bool, currencies: np.ndarray | None
    ) -> ValueSummary:
        values = np.clip(self.read(column), -1e150, 1e150)
        blank, zero = int(np.isnan(values).sum()), int((values == 0).sum())
        # Another mix of currencies is no change in the amounts.
        return ValueSummary(blank, zero, quantities=values / self.units_for(currencies))

    @property
    def aspects(self) -> tuple[Aspect, ...]:
        return (Aspect.SIGN,) if self.is_signed else ()

    def aspect_cells(
        self, aspect: Aspect | None, cells: np.ndarray, starts: np.ndarray
    ) -> np.ndarray:
        if aspect is Aspect.SIGN:
            return np.where(np.isnan(cells), np.nan, cells < 0)
        return self._standard_sizes(cells)

    def _standard_sizes(self, cells: np.ndarray) -> np.ndarray:
        return self.standard(cells) if self.is_signed else cells

    def group_name(
        self, aspect: Aspect | None, code: int, bounds: np.ndarray | None, unit: float
    ) -> str:
        if bounds is None:
            return f"{self.variable.name} = {'negative' if code else 'positive'}"
        ends = (value_text(self.variable, end, 8) for end in self.restored(bounds) * unit)
        return f"{self.variable.name} {' to '.join(dict.fromkeys(ends))}"

    def shown(self, column: Column, row: int, number: float) -> float:
        return number

    def beside_typical(self, cell: CellValue) -> CellComparison:
        return self._beside_sizes(cell, np.array([self.middle, *self.typical]))

    def beside_guess(
        self, cell: CellValue, aspect: Aspect | None, guess: float, margin: float
    ) -> CellComparison:
        if aspect is not Aspect.SIGN:
            return self._beside_sizes(cell, self.restored(guess + margin * np.array([0, -1, 1])))
        if cell.shown is None or guess == (cell.number < 0):
            return CellComparison(cell.shown)
        return CellComparison(cell.shown, -cell.number, word=WRONG_SIGN)

    def beside_peers(
        self, cell: CellValue, usual: np.ndarray, guess: float | None
    ) -> CellComparison:
        middle = usual.mean() if guess is None else guess
        return self._beside_sizes(cell, self.restored(np.array([middle, *usual])))

    def _beside_sizes(self, cell: CellValue, sizes: np.ndarray) -> CellComparison:
        """`sizes` are the usual middle and ends. They get the cell's currency and sign."""
        usual = sizes * cell.unit
        if all(map(math.isnan, usual)):
            return CellComparison(cell.shown)
        usual = np.maximum(usual, 0 if self.is_signed else self.least)
        if self.decimals is not None:
            usual = _rounded(usual, self.decimals, cell.number)
        if self.is_signed and cell.number < 0:
            return beside_negative_range(cell.number, *usual)
        return beside_range(cell.shown, *usual)

    def peer_values(self, cells: np.ndarray, value: float | str | None, unit: float) -> np.ndarray:
        is_negative = self.is_signed and isinstance(value, float) and value < 0
        return self.restored(self._standard_sizes(cells)) * unit * (-1 if is_negative else 1)


def _rounded(usual: np.ndarray, decimals: int, value: float) -> np.ndarray:
    """The middle and ends with the column's own decimals, yet with an outlying value outside."""
    rounded, step = usual.round(decimals), 10.0**-decimals
    size = abs(value) if usual.min() >= 0 else value
    rounded[1] += step * (rounded[1] <= size < usual[1] - step / 1e6)
    rounded[2] -= step * (rounded[2] >= size > usual[2] + step / 1e6)
    return rounded.round(decimals) if rounded[1] <= rounded[2] else usual


def _decimals(values: np.ndarray) -> int | None:
    sample = values[:: len(values) // 5_000 + 1]
    slack = 1e-12 * np.abs(sample)
    fitting = (
        n for n in range(MOST_DECIMALS + 1) if (abs(sample.round(n) - sample) <= slack).all()
    )
    return next(fitting, None)


def ratio_floor(values: np.ndarray) -> float:
    """0, unless the values are skewed amounts with a long tail."""
    if not are_skewed_amounts(values):
        return 0.0
    least, low, high, most = np.quantile(positive_sample(values), [0.01, 0.1, 0.9, 0.99])
    # Ends that scatter alike are two levels, such as night and day.
    if (low - least) / SKEW < most - high < (low - least) * SKEW:
        return 0.0
    return float(least / (2 if np.mean(values <= 0) > 0.01 else 100))
