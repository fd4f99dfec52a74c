"""A table's rows by currency, so that no sum, order or limit spans two."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from Orange.data import Table, Variable

from ..columns.reading import as_labels, find
from ..columns.roles.currencies import currency_columns, names_its_currency

NO_CURRENCY = "no currency"


@dataclass(frozen=True)
class Currencies:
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
        """Those of a column of amounts. `preferred` is the column that a model goes by."""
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
        """For the currencies that these rows have."""
        parts = self.parts(rows).items()
        sums = {name: float(np.nansum(values[own])) for name, own in parts if len(own)}
        return sums or {self.names[0]: 0.0}

    def name_of(self, row: int) -> str:
        return self.names[self.codes[row]]


def titled(title: str, currency: str) -> str:
    return f"{title} ({currency})" if currency else title


def sums_text(sums: dict[str, float], decimals: int) -> str:
    """Such as "1,200.00 EUR and 950.00 SEK"."""
    units = {NO_CURRENCY: "with no currency"}
    texts = [f"{value:,.{decimals}f} {units.get(n, n)}".rstrip() for n, value in sums.items()]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
