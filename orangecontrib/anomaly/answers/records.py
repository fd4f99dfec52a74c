"""Answers as workflows store them: dicts of literals, which hold no more than they need.

=============  ===================================================================================
`answer`       The verdict.
`values`       The row's values in the columns that teach the model.
`digests`      Of its values in all other columns, and of its texts; made with `salt`.
`copies`       How many rows were equal in every column, of the `table_rows` that the table had.
`note`, `date` As the analyst gave them.
`kind`         The kind that was dismissed with it.
`follows`      Whether it came with the answer before, for another row of one audit finding.
`revised`      Whether it was given in place of an earlier answer.
`times`        The names of the `values` that are times.
`zero`         Whether the numbers that it does not list are 0, as in a wide table.
=============  ===================================================================================

All but the first three may be missing.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable

from ..columns.added import users_variables
from ..columns.categories import value_spelling
from ..columns.digests import digest, new_salt, spelling
from ..columns.reading import BLANKS
from .finder import RowFinder

# The position of an answer here is its code in a column of answers.
ANSWERS = ("normal", "anomaly", "skip")
NORMAL, ANOMALY, SKIP = range(3)
MOST_COLUMNS = 100
Answer = dict[str, Any]
Literal = float | str | None


def covers_half(names: Iterable[str], wanted: set[str]) -> bool:
    """With fewer of the wanted columns, an answer is probably about another kind of table."""
    return 2 * len(wanted.intersection(names)) >= len(wanted)


def code_of(answer: Answer) -> int:
    return ANSWERS.index(answer["answer"])


def salt_of(answers: Iterable[Answer]) -> str:
    """One salt serves a widget's answers, so that each cell is digested once."""
    return next((answer["salt"] for answer in answers if answer.get("salt")), None) or new_salt()


def row_record(
    cells: Mapping[str, Literal], teaching: Collection[str], times: Collection[str], salt: str
) -> Answer:
    """The part of an answer that stands for its row. Files mangle texts, so all have a digest."""
    values = {name: cell for name, cell in cells.items() if name in teaching}
    digests = {
        name: digest(salt, spelling(cell, name in times))
        for name, cell in cells.items()
        if name not in values or isinstance(cell, str)
    }
    kept_times = [name for name in times if name in values]
    return {"values": values, "digests": digests, "salt": salt, "times": kept_times}


def make_answers(
    table: Table,
    rows: Sequence[int],
    teaching: Collection[str],
    code: int,
    salt: str = "",
    **details: Any,
) -> list[Answer]:
    """The same verdict and `details` for each of the rows."""
    chosen, variables, salt = table[list(rows)], users_variables(table), salt or new_salt()
    literals = {var.name: as_literals(var, chosen.get_column(var)) for var in variables}
    times, teaching = [var.name for var in variables if var.is_time], set(teaching)
    details |= {"answer": ANSWERS[code], "table_rows": len(table)}
    details["zero"] = len(teaching) > MOST_COLUMNS
    answers = []
    for at, row in enumerate(rows):
        cells = {name: column[at] for name, column in literals.items()}
        if details["zero"]:
            listed = _telling_columns(table, row, cells, teaching)
            cells = {n: c for n, c in cells.items() if c != 0 or n in listed or n not in teaching}
        stated = {key: value for key, value in details.items() if value}
        answers.append(row_record(cells, teaching, times, salt) | stated)
    return answers


def as_literals(variable: Variable, values: np.ndarray) -> list[Literal]:
    if variable.is_continuous:
        numbers = values.astype(float).tolist()
        return [None if np.isnan(n) else n if np.isfinite(n) else str(n) for n in numbers]
    texts = (str(value_spelling(variable, value)) for value in values)
    return [None if text in BLANKS else text for text in texts]


def _telling_columns(
    table: Table, row: int, cells: dict[str, Literal], columns: set[str]
) -> set[str]:
    """Of a wide table's columns, enough to tell the row from every row that differs."""
    indices = [index for index, var in enumerate(table.domain.attributes) if var.name in columns]
    names = np.array([table.domain[index].name for index in indices], object)
    numbers = sp.csr_matrix(table.X[row : row + 1])[:, indices]
    first = names[np.argsort(numbers.toarray()[0] == 0, kind="stable")[:MOST_COLUMNS]]
    alike = RowFinder(table).with_values({name: cells[name] for name in first})
    gaps = sp.csr_matrix(table.X[alike])[:, indices] - numbers[np.zeros(len(alike), int)]
    gaps.data = np.abs(np.nan_to_num(gaps.data))
    return {*first, *names[np.ravel(gaps.argmax(axis=1))]}
