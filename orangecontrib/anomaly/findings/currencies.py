"""A table's rows by currency, so that no sum, order or limit spans two."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from Orange.data import Table, Variable

from ..columns.lookup import find
from ..columns.parsing.texts import as_labels
from ..columns.roles.currencies import currency_columns, names_its_currency

NO_CURRENCY = "no currency"


@dataclass(frozen=True)
class Currencies:
    """The currency of each row of a column of amounts."""

    # The commonest first. Amounts that are all in one currency have one empty name.
    names: tuple[str, ...]
    # Each row's place among the names.
    codes: np.ndarray
    column: str = ""

    @classmethod
    def single(cls, table: Table) -> Self:
        return cls(("",), np.zeros(len(table), np.int8))

    @classmethod
    def of(cls, table: Table, amount: Variable | None, preferred: str | None) -> Self:
        """The currencies of `amount`. `preferred` names the column in which a model found them."""
        if amount is None or names_its_currency(amount):
            return cls.single(table)
        known = find(table.domain, preferred) if preferred else None
        variable = known or next(iter(currency_columns(table)), None)
        if variable is None:
            return cls.single(table)
        labels = as_labels(variable, table.get_column(variable))
        if len(labels.categories) < 2:
            return cls.single(table)
        names = [NO_CURRENCY, *(label.upper() for label in labels.categories)]
        codes = labels.codes.astype(int) + 1
        counts = np.bincount(codes)
        order = np.argsort(-counts, kind="stable")
        present = tuple(names[at] for at in order if counts[at])
        return cls(present, np.argsort(order)[codes], variable.name)

    def parts(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """These rows by currency, with an entry for each currency of the table."""
        codes = self.codes[rows]
        return {name: rows[codes == code] for code, name in enumerate(self.names)}

    def sums(self, values: np.ndarray, rows: np.ndarray) -> dict[str, float]:
        """The sum of these rows' values in each currency that they have."""
        parts = self.parts(rows).items()
        sums = {name: float(np.nansum(values[own])) for name, own in parts if len(own)}
        return sums or {self.names[0]: 0.0}

    def name_of(self, row: int) -> str:
        return self.names[self.codes[row]]


def titled(title: str, currency: str) -> str:
    return f"{title} ({currency})" if currency else title


def money_text(amount: float, decimals: int = 2) -> str:
    # Adding zero turns −0.0 into 0.0.
    return f"{round(amount, decimals) + 0.0:,.{decimals}f}"


def sums_text(sums: Mapping[str, float], decimals: int) -> str:
    """Such as "1,200.00 EUR and 950.00 SEK". No sums at all come to zero."""
    units = {NO_CURRENCY: "with no currency"}
    *others, last = [
        f"{money_text(amount, decimals)} {units.get(currency, currency)}".rstrip()
        for currency, amount in (sums or {"": 0.0}).items()
    ]
    return f"{', '.join(others)} and {last}" if others else last
