"""Answers as a model sees them, whether their rows are still there or not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from Orange.data import Table, Variable

from ..columns.preparation import Preparation
from ..columns.reading import fetch, find, sources
from ..estimators.checks import DataError
from .records import ANOMALY, Answer, as_literals, code_of, covers_half
from .rows import answered_rows


def source_columns(variables: Sequence[Variable], table: Table) -> list[str]:
    """The table's columns from which a model gets these."""
    names: list[str] = []
    for variable in variables:
        needed = [find(table.domain, var.name) for var in sources(variable, table.domain)]
        found = needed if all(needed) else [find(table.domain, variable.name)]
        names += [var.name for var in found if var is not None]
    return list(dict.fromkeys(names))


@dataclass(frozen=True)
class PreparedAnswers:
    answers: list[Answer]
    rows: Table
    X: np.ndarray

    @property
    def anomaly(self) -> np.ndarray:
        return np.array([code_of(answer) == ANOMALY for answer in self.answers])


def prepared_answers(
    answers: Sequence[Answer], preparation: Preparation, table: Table
) -> PreparedAnswers | None:
    """Those that have at least half of the columns that the model reads, if any do."""
    if not answers:
        return None
    names = source_columns(preparation.variables, table)
    wanted = set(names)
    usable = [
        answer for answer in answers if answer.get("zero") or covers_half(answer["values"], wanted)
    ]
    if not usable:
        return None
    rows = answered_rows(usable, table.domain, names)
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


def as_preprocessed(answers: Sequence[Answer], table: Table) -> list[Answer]:
    """The answers with their values as the table's derived columns would have them."""
    taught = set.intersection(*(set(answer["values"]) for answer in answers)) if answers else set()
    inputs = {var: sources(var) for var in table.domain.attributes if var.compute_value is not None}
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
        | {"digests": unchanged(answer["digests"])}
        for at, answer in enumerate(answers)
    ]
