"""Answers as a model sees them, whether their rows are still there or not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import Table, Variable

from ..columns.preparation import Preparation
from ..columns.reading import find, sources
from ..estimators.checks import DataError
from .records import ANOMALY, Answer, code_of, covers_half, values_of
from .sheet import answered_rows


def source_columns(variables: Sequence[Variable], table: Table) -> list[str]:
    """The table's columns from which a model gets these."""
    names: list[str] = []
    for variable in variables:
        needed = [find(table.domain, own.name) for own in sources(variable, table.domain)]
        found = needed if all(needed) else [find(table.domain, variable.name)]
        names += [own.name for own in found if own is not None]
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
        answer for answer in answers if answer.get("zero") or covers_half(values_of(answer), wanted)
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
