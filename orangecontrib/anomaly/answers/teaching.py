"""Answers as a model sees them, whether their rows are still there or not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from Orange.data import Table, Variable

from ..columns.encoding.preparation import Preparation
from ..columns.lookup import fetch, find, sources
from ..columns.roles.choice import CATEGORY, guessed_role, natural_role
from ..estimators.checks import DataError
from .cells import as_literals, label_digest
from .finder import RowFinder
from .records import ANOMALY, Answer, code_of, covers_half
from .rows import answered_rows


def source_columns(variables: Sequence[Variable], table: Table) -> list[str]:
    """The names of the table's columns from which a model gets these variables."""
    names: list[str] = []
    for variable in variables:
        needed = [find(table.domain, var.name) for var in sources(variable, table.domain)]
        found = needed if all(needed) else [find(table.domain, variable.name)]
        names += [var.name for var in found if var is not None]
    return list(dict.fromkeys(names))


def source_roles(preparation: Preparation, table: Table) -> dict[str, str]:
    """The role of each of the model's source columns. That behind a derived column is guessed."""
    readers = (e for e in preparation.readers if e.variable.compute_value is None)
    read = {find(table.domain, encoder.variable.name): encoder.role for encoder in readers}
    block = set(preparation.sparse.variables if preparation.sparse else ())

    def role(variable: Variable) -> str:
        if variable in block:
            return natural_role(variable)
        return read.get(variable) or guessed_role(table, variable)

    return {name: role(table.domain[name]) for name in source_columns(preparation.variables, table)}


def revealed(answer: Answer, finder: RowFinder, roles: Mapping[str, str]) -> Answer:
    """The answer with its categories among its values.

    A category that the table lacks gets a stand-in, which is a new value to a model.
    """
    values = finder.values_of(answer)
    for name, key in answer.get("labels", {}).items():
        if name not in values and roles.get(name) == CATEGORY:
            is_number = finder.table.domain[name].is_continuous
            values[name] = -float(int(key[:12], 16)) if is_number else f"h{key}"
    return answer | {"values": values}


@dataclass(frozen=True)
class PreparedAnswers:
    """Answers with their rows, as a table and as the matrix that a model reads."""

    answers: list[Answer]
    rows: Table
    X: np.ndarray

    @property
    def anomaly(self) -> np.ndarray:
        return np.array([code_of(answer) == ANOMALY for answer in self.answers])


def prepared_answers(
    answers: Sequence[Answer],
    preparation: Preparation,
    table: Table,
    finder: RowFinder | None = None,
) -> PreparedAnswers | None:
    """The answers that have at least half of the columns that the model reads, if any do."""
    if not answers:
        return None
    roles, finder = source_roles(preparation, table), finder or RowFinder(table)
    wanted = set(roles)
    usable = [
        answer
        for answer in answers
        if answer.get("zero") or covers_half(answer["values"] | answer.get("labels", {}), wanted)
    ]
    if not usable:
        return None
    rows = answered_rows([revealed(a, finder, roles) for a in usable], table.domain, list(roles))
    try:
        prepared = preparation.apply(rows)
    except DataError as error:
        raise DataError(
            f"Earlier answers do not fit this data. {error} If they are about another kind of "
            "table, review this one in a new widget."
        ) from error
    filled = np.flatnonzero(~prepared.empty)
    if not len(filled):
        return None
    return PreparedAnswers([usable[at] for at in filled], rows[filled], prepared.X[filled])


def _with_listed_values(answer: Answer, listed: Mapping[str, Sequence[str]]) -> Answer:
    """The answer with those of its categories that are among their columns' `listed` values."""
    named = {
        name: value
        for name, key in answer.get("labels", {}).items()
        for value in listed.get(name, ())
        if label_digest(answer["salt"], value) == key
    }
    return answer | {"values": answer["values"] | named}


def as_preprocessed(answers: Sequence[Answer], table: Table) -> list[Answer]:
    """The answers with their values as the table's derived columns would have them."""
    inputs = {var: sources(var) for var in table.domain.attributes if var.compute_value is not None}
    listed = {
        var.name: var.values for needed in inputs.values() for var in needed if var.is_discrete
    }
    answers = [_with_listed_values(answer, listed) for answer in answers]
    taught = set.intersection(*(set(answer["values"]) for answer in answers)) if answers else set()
    derived = [var for var, needed in inputs.items() if {v.name for v in needed} <= taught]
    if not derived:
        return list(answers)
    originals = {var.name: var for variable in derived for var in inputs[variable]}
    try:
        rows = answered_rows(answers, originals, originals)
        columns = {var.name: as_literals(var, values) for var, values in fetch(rows, derived)}
    except DataError:
        return list(answers)
    changed = {*originals, *(var.name for var in inputs)}

    def unchanged(cells: dict[str, Any]) -> dict[str, Any]:
        return {name: cell for name, cell in cells.items() if name not in changed}

    return [
        answer
        | {"values": unchanged(answer["values"]) | {n: cells[at] for n, cells in columns.items()}}
        | {part: unchanged(answer.get(part, {})) for part in ("digests", "labels")}
        for at, answer in enumerate(answers)
    ]
