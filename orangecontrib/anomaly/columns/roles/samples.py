"""A quick look at a table's columns, from rows spread over it."""

import re

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..formatting.cell_text import cell_text
from ..parsing.number_grammar import DECIMAL_MARK
from ..parsing.placeholders import BLANKS, NO_VALUE
from . import read_as
from .currencies import signed_amounts

SAMPLE_ROWS, FIRST_ROWS = 20_000, 200
CENTS = re.compile(rf"{DECIMAL_MARK}\d\d\b")


class ColumnSamples:
    """A sample of each column of a table, taken when it is first asked for."""

    def __init__(self, table: Table) -> None:
        self.table, self.step = table, len(table) // SAMPLE_ROWS + 1
        self._cells: dict[Variable, pd.Series] = {}

    def __getitem__(self, variable: Variable) -> pd.Series:
        """The column's sampled cells, with blanks and placeholders as missing."""
        if variable not in self._cells:
            cells = pd.Series(self.values(variable))
            if variable.is_string:
                cells = cells.mask(cells.isin(BLANKS) | cells.map(str).str.lower().isin(NO_VALUE))
            elif variable.is_discrete:
                blanks = [at for at, text in enumerate(variable.values) if text.lower() in NO_VALUE]
                cells = cells.mask(cells.isin(blanks))
            self._cells[variable] = cells if variable.is_string else cells.astype(float)
        return self._cells[variable]

    def values(self, variable: Variable) -> np.ndarray:
        """The sampled cells as the table holds them."""
        return self.table.get_column(variable)[:: self.step]

    def blanks(self, variable: Variable) -> float:
        """The share of blanks in steps of 2%, so that a few make no difference."""
        return round(float(self[variable].isna().mean()) * 50)

    def has_digits(self, variable: Variable) -> bool:
        """Whether most cells have digits and few spaces, as invoice numbers do."""
        texts = self[variable].dropna()[:FIRST_ROWS].map(lambda cell: cell_text(variable, cell))
        return bool((texts.str.contains(r"\d") & (texts.str.count(" ") < 2)).mean() > 0.8)

    def is_distinct(self, variable: Variable) -> bool:
        return bool(self[variable].nunique() > len(self[variable]) / 2)

    def has_currencies(self, variable: Variable) -> bool:
        """Whether most cells are amounts with a currency's sign or code, or were so in the file."""
        if variable.is_continuous or read_as.is_settled(variable):
            return read_as.noted_type(variable) == read_as.MONEY
        names, texts = signed_amounts(variable, self.table.get_column(variable)[:FIRST_ROWS])
        is_money = (names != "") & pd.Series(texts).str.fullmatch(r"[\W\d]*\d[\W\d]*").to_numpy()
        # Codes such as "PEN 4711" have no cents and only one currency's letters.
        is_priced = len(set(names) - {""}) > 1 or any(map(CENTS.search, texts))
        return bool(is_priced and is_money.sum() > np.count_nonzero(texts != "") / 2)
