"""Review answers, which find their rows by value and so survive reloading and sorting.

An answer is stored in workflows as {"row": {column: value}, "answer": "normal"}, all literals.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..estimators.base import DataError
from .columns.reading import as_labels, as_numbers, canonical, find

NORMAL, ANOMALY, SKIP = "normal", "anomaly", "skip"
Answer = dict[str, Any]
# Orange saves numbers with six digits.
SAVED_PRECISION = 1e-5


def make_answer(table: Table, row: int, columns: Sequence[str], answer: str) -> Answer:
    one = table[row : row + 1]
    values = {name: _literal(one.domain[name], one.get_column(name)) for name in columns}
    return {"row": values, "answer": answer}


def _literal(variable: Variable, values: np.ndarray) -> float | str | None:
    if not variable.is_continuous:
        label = as_labels(variable, values)[0]
        return None if pd.isna(label) else str(label)
    number = float(values[0])
    return None if np.isnan(number) else number if np.isfinite(number) else str(number)


class RowFinder:
    """Finds the rows of one table that answers were given for."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._columns: dict[str, tuple[Any, float] | None] = {}

    def rows(self, answer: Answer) -> np.ndarray:
        """Every row with the answer's values; none if its row is gone."""
        present = {name: value for name, value in answer["row"].items() if self._column(name)}
        if 2 * len(present) < max(len(answer["row"]), 1):
            return np.empty(0, int)
        rows = self._matching(present, 0)
        if not len(rows):
            rows = self._matching(present, SAVED_PRECISION)
        # With some columns gone, several matches may be different rows.
        return rows if len(present) == len(answer["row"]) or len(rows) == 1 else rows[:0]

    def _column(self, name: str) -> tuple[Any, float] | None:
        """The column's values and, for numbers, its spread."""
        if name not in self._columns:
            variable = find(self.table.domain, name)
            if variable is None:
                self._columns[name] = None
                return None
            values = self.table.get_column(variable)
            try:
                numbers = as_numbers(variable, values)
            except DataError:
                self._columns[name] = as_labels(variable, values), 0.0
            else:
                finite = numbers[np.isfinite(numbers)]
                spread = np.ptp(np.quantile(finite, [0.1, 0.9])) if len(finite) else 0
                self._columns[name] = numbers, float(spread)
        return self._columns[name]

    def _matching(self, wanted: dict[str, Any], precision: float) -> np.ndarray:
        rows = np.arange(len(self.table))
        for name, value in wanted.items():
            column = self._column(name)
            assert column is not None
            values, spread = column[0][rows], column[1]
            if value is None:
                same = pd.isna(values)
            elif isinstance(values, pd.Categorical):
                same = values == canonical(value)
            else:
                number = float(pd.to_numeric(value, errors="coerce"))
                slack = min(precision * abs(number), spread / 1000) if np.isfinite(number) else 0
                same = np.isclose(values, number, rtol=0, atol=slack)
            rows = rows[same]
            if not len(rows):
                break
        return rows
