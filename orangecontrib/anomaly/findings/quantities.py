"""The amounts by which a kind that is set aside is bounded."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..columns.digests import digest
from ..columns.roles.currencies import CURRENCIES
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from ..estimators.sampling import evenly_spaced
from .currencies import NO_CURRENCY, Currencies, titled

MOST_COLUMNS, SAMPLE_ROWS = 200, 50_000
# Infinity has no literal, so a workflow could not store it.
LARGEST = 1e300
# In a quantity's key, a digest of its currency follows this. Workflows store the keys.
IN_CURRENCY = "\nin "


@dataclass(frozen=True)
class Quantity:
    """A numeric column's values in one currency, with their usual range."""

    values: np.ndarray
    is_money: bool

    def at(self, rows: np.ndarray) -> np.ndarray:
        return np.clip(self.values[rows], -LARGEST, LARGEST)

    @cached_property
    def usual(self) -> list[float]:
        """The low end of the range that holds 90% of the rows, the median, and the high end."""
        sample = self.at(evenly_spaced(np.flatnonzero(~np.isnan(self.values)), SAMPLE_ROWS))
        return np.quantile(sample, [0.05, 0.5, 0.95]).tolist()


def quantities_of(
    names: Collection[str],
    money_column: str | None,
    numbers: Callable[[str], np.ndarray],
    currencies: Callable[[str], Currencies],
) -> dict[str, Quantity]:
    """The quantities of those named columns that hold numbers. The money comes first."""
    found: dict[str, Quantity] = {}
    for name in sorted(names, key=lambda name: (name != money_column, name))[:MOST_COLUMNS]:
        checkpoint()
        with suppress(DataError):
            found |= by_currency(name, numbers(name), name == money_column, currencies(name))
    return found


def by_currency(
    name: str, values: np.ndarray, is_money: bool, currencies: Currencies
) -> dict[str, Quantity]:
    """A quantity for each currency, which is unknown in the others' rows."""
    found = {}
    for code, currency in enumerate(currencies.names):
        is_own = currencies.codes == code
        own = values if is_own.all() else np.where(is_own, values, np.nan)
        if not np.isnan(own).all():
            found[_key(name, currency)] = Quantity(own, is_money)
    return found


def _key(column: str, currency: str) -> str:
    return f"{column}{IN_CURRENCY}{digest('', currency)}" if currency else column


def column_of(key: str) -> str:
    return key.partition(IN_CURRENCY)[0]


def title_of(key: str) -> str:
    """Such as "Amount (EUR)"."""
    column, known = column_of(key), ["", NO_CURRENCY, *map(str.upper, CURRENCIES)]
    return titled(column, next((c for c in known if _key(column, c) == key), "another currency"))
