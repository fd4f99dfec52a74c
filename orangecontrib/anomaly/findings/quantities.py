"""The amounts by which a kind that is set aside is bounded."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..estimators.checks import DataError
from ..estimators.progress import checkpoint

MOST_COLUMNS = 200
# Infinity has no literal, so a workflow could not store it.
LARGEST = 1e300


@dataclass(frozen=True)
class Quantity:
    values: np.ndarray
    # The median, and the ends of the range that holds 90% of the rows.
    low: float
    middle: float
    high: float
    is_money: bool


def quantities_of(
    names: Collection[str], money_column: str | None, numbers: Callable[[str], np.ndarray]
) -> dict[str, Quantity]:
    """Of those columns that hold numbers, by name. The money comes first."""
    found = {}
    for name in sorted(names, key=lambda name: (name != money_column, name))[:MOST_COLUMNS]:
        checkpoint()
        with suppress(DataError):
            values = numbers(name)
            if not np.isnan(values).all():
                found[name] = quantity(values, name == money_column)
    return found


def quantity(values: np.ndarray, is_money: bool) -> Quantity:
    values = np.clip(values, -LARGEST, LARGEST)
    low, middle, high = np.nanquantile(values, [0.05, 0.5, 0.95]).tolist()
    return Quantity(values, low, middle, high, is_money)
