"""Review answers, which find their rows by value and so survive reloading and sorting.

An answer is stored in workflows as {"row": {column: value}, "answer": "normal"}, all literals.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import Table, Variable

from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from .columns.reading import as_labels, as_numbers, canonical, find

# The position of an answer here is its code in a column of answers.
ANSWERS = ("normal", "anomaly", "skip")
NORMAL, ANOMALY, SKIP = range(3)
MOST_COLUMNS = 100
Answer = dict[str, Any]
# Orange saves numbers with six digits.
SAVED_PRECISION = 1e-5


def make_answer(table: Table, row: int, columns: Sequence[str], code: int) -> Answer:
    if len(columns) > MOST_COLUMNS:
        columns = _telling_columns(table, row, columns)
    return {"row": _literals(table, row, columns), "answer": ANSWERS[code]}


def answer_codes(table: Table, answers: Sequence[Answer]) -> tuple[np.ndarray, int]:
    """Each row's latest answer, unknown without one; and how many answered rows are gone."""
    codes, gone = np.full(len(table), np.nan), set()
    finder = RowFinder(table)
    for answer in answers:
        checkpoint()
        rows = finder.rows(answer["row"])
        codes[rows] = ANSWERS.index(answer["answer"])
        if not len(rows):
            gone.add(repr(answer["row"]))
    return codes, len(gone)


def _telling_columns(table: Table, row: int, columns: Sequence[str]) -> list[str]:
    """Of a wide table's columns, enough to tell the row from every row that differs."""
    wanted = set(columns)
    indices = [index for index, var in enumerate(table.domain.attributes) if var.name in wanted]
    names = np.array([table.domain[index].name for index in indices], object)
    own = sp.csr_matrix(table.X[row : row + 1])[:, indices]
    first = list(names[np.argsort(own.toarray()[0] == 0, kind="stable")[:MOST_COLUMNS]])
    alike = RowFinder(table).rows(_literals(table, row, first))
    gaps = sp.csr_matrix(table.X[alike])[:, indices] - own[np.zeros(len(alike), int)]
    gaps.data = np.abs(np.nan_to_num(gaps.data))
    return list(dict.fromkeys([*first, *names[np.ravel(gaps.argmax(axis=1))]]))


def _literals(table: Table, row: int, columns: Sequence[str]) -> dict[str, Any]:
    one = table[row : row + 1]
    return {name: _literal(one.domain[name], one.get_column(name)) for name in columns}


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
        self._columns: dict[tuple[str, bool], tuple[Any, float]] = {}
        self._find = cache(partial(find, table.domain))

    def rows(self, values: dict[str, Any]) -> np.ndarray:
        """Every row with these values; none if the row is gone."""
        present = {name: value for name, value in values.items() if self._find(name) is not None}
        if 2 * len(present) < max(len(values), 1):
            return np.empty(0, int)
        rows = self._matching(present, 0)
        if not len(rows):
            rows = self._matching(present, SAVED_PRECISION)
        # With some columns gone, several matches may be different rows.
        return rows if len(present) == len(values) or len(rows) == 1 else rows[:0]

    def _column(self, name: str, as_text: bool) -> tuple[Any, float]:
        """The column's values and, for numbers, its spread."""
        if (name, as_text) not in self._columns:
            variable: Variable = self._find(name)
            values, numbers = self.table.get_column(variable), None
            if variable.is_continuous or not as_text:
                with suppress(DataError):
                    numbers = as_numbers(variable, values)
            if numbers is None:
                self._columns[name, as_text] = as_labels(variable, values), 0.0
            else:
                finite = numbers[np.isfinite(numbers)]
                spread = np.ptp(np.quantile(finite, [0.1, 0.9])) if len(finite) else 0
                self._columns[name, as_text] = numbers, float(spread)
        return self._columns[name, as_text]

    def _matching(self, wanted: dict[str, Any], precision: float) -> np.ndarray:
        rows = np.arange(len(self.table))
        for name, value in wanted.items():
            column, spread = self._column(name, isinstance(value, str))
            values = column[rows]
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
