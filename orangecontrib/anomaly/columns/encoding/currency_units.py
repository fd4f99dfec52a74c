"""Amounts in several currencies: each is measured against the typical amount of its own.

That is a standardisation within groups. It uses no rate of exchange, and all that is shown of an
amount is in its own currency.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from Orange.data import Table, Variable

from ..lookup import find
from ..parsing.amounts import as_numbers
from ..parsing.texts import as_labels
from ..roles.choice import AMOUNT, CATEGORY, MONEY, OVERRIDDEN, ColumnUse
from ..roles.currencies import currency_columns, names_its_currency
from ..roles.names import AMOUNT_WORDS, name_words

# Fewer rows do not show what is typical of a currency, so their amounts are not checked.
FEWEST_ROWS = 5
# Any other number is an amount if its typical size differs by this factor between currencies.
LEAST_FACTOR = 2.0
NAMES_CURRENCY = "the amounts' currency"


@dataclass(frozen=True)
class AmountColumns:
    """The column of currencies, and the columns whose amounts are in them."""

    currency: str = ""
    amounts: frozenset[str] = frozenset()
    # With one currency, scores are as without the column, until new data brings another.
    is_mixed: bool = False

    @classmethod
    def of(cls, table: Table, uses: list[ColumnUse]) -> Self:
        return cls.among(table, {use.name: use.role for use in uses if use.used}, fewest=1)

    @classmethod
    def among(cls, table: Table, roles: Mapping[str, str], fewest: int) -> Self:
        """Of two columns with the `fewest` currencies, the one that says more about the sizes."""
        numbers = {name: role for name, role in roles.items() if role in (AMOUNT, MONEY)}
        if table.is_sparse() or not numbers:
            return cls()
        mixed, found = currency_columns(table), []
        for variable in mixed if mixed or fewest > 1 else currency_columns(table, fewest):
            factors = _factors(table, variable, numbers)
            if factors:
                found.append((max(factors.values()), variable.name, frozenset(factors)))
        return cls(*max(found)[1:], bool(mixed)) if found else cls()

    def revised(self, uses: list[ColumnUse]) -> list[ColumnUse]:
        """Mixed amounts need their currencies, even from a meta column."""

        def revised(use: ColumnUse) -> ColumnUse:
            if use.name != self.currency or use.used or not use.overridable:
                return use
            needed = replace(use, used=True, why=NAMES_CURRENCY, guessed=False, role=CATEGORY)
            return needed if self.is_mixed and use.why != OVERRIDDEN else use

        return list(map(revised, uses))


def _factors(table: Table, currency: Variable, numbers: Mapping[str, str]) -> dict[str, float]:
    """For each column of amounts: how many times larger they are in one currency than another."""
    labels, factors = as_labels(currency, table.get_column(currency)), {}
    codes = np.where(labels.codes < 0, np.nan, labels.codes)
    for name, role in numbers.items():
        variable = find(table.domain, name)
        if variable is None or variable.is_time or names_its_currency(variable):
            continue
        values = as_numbers(variable, table.get_column(variable))
        units = [u for u in typical_sizes(values, codes, len(labels.categories)) if u > 0]
        factor = max(units) / min(units) if units else 1.0
        if role == MONEY or name_words(variable) & AMOUNT_WORDS or factor >= LEAST_FACTOR:
            factors[name] = factor
    return factors


def typical_sizes(values: np.ndarray, codes: np.ndarray, count: int) -> tuple[float, ...]:
    """The median size for each of `count` currencies, then for a new one and for a blank.

    The commonest currency's is 1, and a size is unknown where too few rows show it. A blank is a
    currency only if it is the commonest, as in files that name just the foreign ones.
    """
    sizes, places = np.abs(values), _places(codes, count + 2)
    is_filled = (sizes > 0) & np.isfinite(sizes)
    rows = np.bincount(places[is_filled], minlength=count + 2)
    if rows.argmax() != count + 1:
        rows[-1] = 0
    medians = np.full(count + 2, np.nan)
    for place in np.flatnonzero(rows >= min(FEWEST_ROWS, max(rows.max(), 1))):
        medians[place] = np.median(sizes[is_filled & (places == place)])
    return tuple((medians / medians[rows.argmax()]).tolist())


def one_currency(count: int) -> tuple[float, ...]:
    """As `typical_sizes`, where only a new value can be another currency."""
    return (*[1.0] * count, np.nan, 1.0)


def units_by_row(units: tuple[float, ...], codes: np.ndarray) -> np.ndarray:
    return np.array(units)[_places(codes, len(units))]


def _places(codes: np.ndarray, size: int) -> np.ndarray:
    return np.nan_to_num(codes, nan=size - 1).astype(int)
