"""A cell beside what was expected of it, as an encoder reports it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from Orange.data import Variable

from ..formatting.wording import rounded_outwards

# How a value departs from what was expected. A reason's sentence starts with one of these.
HIGH, LOW, NEW, RARE, UNEXPECTED = "High", "Low", "New", "Rare", "Unexpected"
# For a negative amount, which is compared by size, and for a date.
LARGE, SMALL, LATE, EARLY, WRONG_SIGN = "Large", "Small", "Late", "Early", "Wrong sign of"
BEYOND_RANGE = HIGH, LOW, LARGE, SMALL, LATE, EARLY


class CellValue(NamedTuple):
    """One row's value in one column, with what its encoder needs from the rest of the row."""

    # As a reason shows it; None for a blank.
    shown: float | str | None
    # As `Encoder.read` gives it.
    number: float
    # As `Encoder.units_for` gives it for the row's currency.
    unit: float
    # The row's time in the column that this one `follows`, if there is one.
    start: float


@dataclass(frozen=True)
class CellComparison:
    """A value, what was expected instead, and how the two differ. A reason is made of it."""

    value: float | str | None
    expected: float | str | None = None
    range: tuple[float, float] | None = None
    # Such as HIGH or NEW; None if the value is as expected.
    word: str | None = None
    # The commonest categories, of which `expected` is the first.
    usual: tuple[str, ...] = ()
    # For a category: the training rows that have the expected one or, if it is rare, this one.
    agreeing: int = 0
    # For a rare category: the training rows that have any value.
    among: int = 0
    # Formats the numbers, where the column's own variable would not do.
    variable: Variable | None = None


def beside_range(
    value: float | str | None, middle: float, low: float, high: float
) -> CellComparison:
    """The range is rounded here, so that everything shows the same one."""
    low, high = float(low), float(high)
    rounding, word = 1e-9 * (high - low or abs(low)), None
    ends = rounded_outwards(low, high)
    if isinstance(value, float) and not low - rounding <= value <= high + rounding:
        word = HIGH if value > high else LOW
        # A value outside the range must still be outside it after rounding.
        choices = (rounded_outwards(low, high, digits) for digits in (2, 3, 4, 6))
        ends = next((pair for pair in choices if not pair[0] <= value <= pair[1]), (low, high))
    return CellComparison(value, min(max(float(middle), ends[0]), ends[1]), ends, word)


def beside_negative_range(value: float, middle: float, low: float, high: float) -> CellComparison:
    """For a negative amount, given the usual sizes. It is large or small, not high or low."""
    compared = beside_range(value, -middle, -high, -low)
    return replace(compared, word={LOW: LARGE, HIGH: SMALL}.get(compared.word or ""))
