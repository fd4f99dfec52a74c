"""Answers as workflows store them: dicts of literals, which hold no more than they need.

=============  ===================================================================================
`answer`       The verdict.
`values`       The row's quantities and times, and its blanks, in the columns that teach the model.
`digests`      Of its other cells as they were written; made with `salt`.
`labels`       Digests of its categories and codes in the columns that teach the model.
`meanings`     Digests of the dates and numbers that its cells may stand for, the likeliest first.
`copies`       How many rows were equal in every column, of the `table_rows` that the table had.
`note`, `date` As the analyst gave them.
`kind`         The kind that was dismissed with it, less any value; `kind_key` is its whole digest.
`finding`      Whether it is about a finding, such as a pair of duplicates, and so teaches nothing.
`like`         Digests of what another finding may have in common with it: see `precedents.py`.
`was_finding`  Marks an earlier release's answer that must have been about a finding.
`listed`       The rows that the answers before it had added to the flagged ones: see `listed.py`.
`shown`        The cells behind its `labels`, if a sheet had them. Such an answer is never stored.
`follows`      Whether it came with the answer before, for another row of one finding.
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
from Orange.data import Table

from ..columns.digests import digest, new_salt, spelling
from ..columns.lookup import all_variables
from ..columns.parsing.date_spellings import ORDERS
from ..columns.parsing.dates import Dates
from ..columns.roles.choice import CATEGORY, guessed_role, is_wide_sparse, natural_role
from .cells import Literal, as_literals, label_digest, meaning_digests
from .finder import RowFinder
from .meanings import Meanings, meanings_of_text

# The position of an answer here is its code in a column of answers.
ANSWERS = ("normal", "anomaly", "skip", "follow up")
NORMAL, ANOMALY, SKIP, FOLLOW_UP = range(4)
ANSWER_TITLES = tuple(answer.capitalize() for answer in ANSWERS)
# The answers that say what a row is. Only they can teach a model, or conflict with a later one.
DECISIVE = NORMAL, ANOMALY
MOST_COLUMNS = 100
Answer = dict[str, Any]
# The columns that teach a model, with their roles. Those of bare names are guessed.
Teaching = Mapping[str, str] | Collection[str]


def covers_half(names: Iterable[str], wanted: set[str]) -> bool:
    """Whether half the wanted columns are named. If not, the answer is about another table."""
    return 2 * len(wanted.intersection(names)) >= len(wanted)


def code_of(answer: Answer) -> int:
    return ANSWERS.index(answer["answer"])


def title_of(answer: Answer) -> str:
    return ANSWER_TITLES[code_of(answer)]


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


def roles_of(table: Table, teaching: Teaching) -> Mapping[str, str]:
    if isinstance(teaching, Mapping):
        return teaching
    names, is_wide = set(teaching), is_wide_sparse(table)
    variables = (var for var in all_variables(table.domain) if var.name in names)
    return {v.name: natural_role(v) if is_wide else guessed_role(table, v) for v in variables}


def make_answers(
    table: Table,
    rows: Sequence[int],
    teaching: Teaching,
    code: int,
    salt: str = "",
    finder: RowFinder | None = None,
    **details: Any,
) -> list[Answer]:
    """The same verdict and `details` for each of the rows. The table's `finder` saves time."""
    finder, roles = finder or RowFinder(table), roles_of(table, teaching)
    chosen, variables, salt = table[list(rows)], finder.variables, salt or new_salt()
    columns = {var.name: chosen.get_column(var) for var in variables}
    literals = {var.name: as_literals(var, columns[var.name]) for var in variables}
    times, numbers, readings = [var.name for var in variables if var.is_time], {}, {}
    for name, meanings in finder.rewritable.items():
        readings[name] = meanings.spellings(columns[name])
        if roles.get(name, CATEGORY) != CATEGORY and not meanings.variable.is_continuous:
            numbers[name] = _quantities(meanings, columns[name], roles[name])
    details |= {"answer": ANSWERS[code], "table_rows": len(table)}
    details["zero"] = len(roles) > MOST_COLUMNS
    stated = {key: value for key, value in details.items() if value} | kind_record(details, salt)
    answers = []
    for at, row in enumerate(rows):
        cells = {name: column[at] for name, column in literals.items()}
        if details["zero"]:
            listed = _telling_columns(table, row, cells, set(roles))
            cells = {n: c for n, c in cells.items() if c != 0 or n in listed or n not in roles}
        labels = {n: c for n, c in cells.items() if roles.get(n) == CATEGORY and c is not None}
        record = row_record(cells, roles.keys() - labels, times, salt)
        record["values"] |= {name: column[at] for name, column in numbers.items()}
        record["times"] += [name for name in numbers if finder.meanings(name).is_time]
        record["labels"] = {name: label_digest(salt, cell) for name, cell in labels.items()}
        record["meanings"] = {}
        for name in (name for name in readings if name in cells):
            texts = [reading[at] for reading in readings[name]]
            keys = meaning_digests(salt, texts, finder.meanings(name).is_time)
            if keys and keys != [digest(salt, spelling(cells[name], name in times))]:
                record["meanings"][name] = keys
        answers.append(record | {"finding": bool(finder.in_findings[row])} | stated)
    return answers


def kind_record(answer: Answer, salt: str) -> Answer:
    """The entries for a kind such as 'Rare Vendor = Acme', with nothing after its = in clear."""
    name, has_value, _ = answer.get("kind", "").partition(" = ")
    return {"kind": name, "kind_key": digest(salt, answer["kind"])} if has_value else {}


def concealed(
    answer: Answer, roles: Mapping[str, str | None], salt: str, columns: Mapping[str, Meanings]
) -> Answer:
    """The answer, keeping of these columns only what their roles need. It needs no row.

    A column without a role teaches nothing. `columns` say how texts of quantities are written.
    """
    values, times = dict(answer["values"]), list(answer.get("times", ()))
    labels = {n: key for n, key in answer.get("labels", {}).items() if roles.get(n, True)}
    digests, meanings = dict(answer["digests"]), dict(answer.get("meanings", {}))
    for name in values.keys() & roles.keys():
        cell, role = values[name], roles[name]
        is_text = isinstance(cell, str) and cell.lstrip("-") != "inf"
        if role and (cell is None or not (is_text or role == CATEGORY)):
            continue
        digests.setdefault(name, digest(salt, spelling(values.pop(name), name in times)))
        if role == CATEGORY:
            labels[name] = label_digest(salt, cell)
        if not is_text:
            continue
        alone = meanings_of_text(name, cell)
        readings = [texts[0] for texts in alone.spellings(alone.values)]
        if keys := meaning_digests(salt, readings, alone.is_time):
            meanings.setdefault(name, keys)
        if role and role != CATEGORY:
            tried = [alone.written_like(columns[name]), alone] if name in columns else [alone]
            found = (_quantities(reading, alone.values, role)[0] for reading in tried)
            values[name] = next((number for number in found if number is not None), None)
            times += [name] * alone.is_time
    parts = {"values": values, "labels": labels, "digests": digests, "salt": salt}
    parts["times"] = [name for name in times if name in values]
    return answer | parts | {"meanings": meanings}


def _quantities(meanings: Meanings, cells: np.ndarray, role: str) -> list[Literal]:
    """Texts as a model reads them: a time on its own clock, and in the order that was chosen."""
    if meanings.orders:
        dates = Dates.of(meanings.variable, cells)
        numbers = dates.clock(role if role in ORDERS else meanings.orders[0])
    else:
        numbers = next(iter(meanings.numbers(cells)), np.full(len(cells), np.nan))
    return [number if np.isfinite(number) else None for number in numbers.tolist()]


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
