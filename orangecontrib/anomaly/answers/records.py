"""Review answers as workflows store them: dicts of literals.

`row` has the values by which an answer finds its row, and `answer` the verdict. The first format
had nothing else, so every other key is optional: `note`, `date`, the row's other values (`about`),
which of them are `times`, the `kind` that was dismissed, whether it `revised` an earlier answer,
and whether the numbers that it does not list are `zero`.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable

from ..columns.added import own_columns
from ..columns.categories import value_spelling
from ..columns.choice import OVERRIDDEN, ColumnUse
from ..columns.reading import BLANKS, all_variables
from .finder import RowFinder

# The position of an answer here is its code in a column of answers.
ANSWERS = ("normal", "anomaly", "skip")
NORMAL, ANOMALY, SKIP = range(3)
MOST_COLUMNS = 100
Answer = dict[str, Any]
Literal = float | str | None


def matching_columns(uses: list[ColumnUse]) -> list[str]:
    """Unticking a column later must not make an answer fit other rows."""
    return [use.name for use in uses if use.used or use.why == OVERRIDDEN]


def covers_half(names: Iterable[str], wanted: set[str]) -> bool:
    """With fewer of the wanted columns, an answer is probably about another kind of table."""
    return 2 * len(wanted.intersection(names)) >= len(wanted)


def code_of(answer: Answer) -> int:
    return ANSWERS.index(answer["answer"])


def values_of(answer: Answer) -> dict[str, Literal]:
    return answer.get("about", {}) | answer["row"]


def make_answers(
    table: Table, rows: Sequence[int], columns: Collection[str], code: int, **details: Any
) -> list[Answer]:
    """The same verdict and `details` for each of the rows."""
    chosen, ours, matched = table[list(rows)], own_columns(table[:100]), set(columns)
    variables = [var for var in all_variables(table.domain) if var.name not in ours]
    literals = {var.name: as_literals(var, chosen.get_column(var)) for var in variables}
    is_wide = len(matched) > MOST_COLUMNS
    details |= {"times": [var.name for var in variables if var.is_time], "zero": is_wide}
    details = {key: value for key, value in details.items() if value}
    answers = []
    for at, row in enumerate(rows):
        values = {name: own[at] for name, own in literals.items()}
        keys = _telling_columns(table, row, values, matched) if is_wide else matched
        own = {name: value for name, value in values.items() if name in keys}
        about = {
            name: value
            for name, value in values.items()
            if name not in keys and not (is_wide and value == 0)
        }
        answers.append({"row": own, "answer": ANSWERS[code], "about": about} | details)
    return answers


def as_literals(variable: Variable, values: np.ndarray) -> list[Literal]:
    if variable.is_continuous:
        numbers = values.astype(float).tolist()
        return [None if own != own else own if abs(own) < np.inf else str(own) for own in numbers]
    texts = (str(value_spelling(variable, value)) for value in values)
    return [None if text in BLANKS else text for text in texts]


def _telling_columns(
    table: Table, row: int, values: dict[str, Literal], columns: set[str]
) -> set[str]:
    """Of a wide table's columns, enough to tell the row from every row that differs."""
    indices = [index for index, var in enumerate(table.domain.attributes) if var.name in columns]
    names = np.array([table.domain[index].name for index in indices], object)
    own = sp.csr_matrix(table.X[row : row + 1])[:, indices]
    first = names[np.argsort(own.toarray()[0] == 0, kind="stable")[:MOST_COLUMNS]]
    alike = RowFinder(table).rows({name: values[name] for name in first})
    gaps = sp.csr_matrix(table.X[alike])[:, indices] - own[np.zeros(len(alike), int)]
    gaps.data = np.abs(np.nan_to_num(gaps.data))
    return {*first, *names[np.ravel(gaps.argmax(axis=1))]}
