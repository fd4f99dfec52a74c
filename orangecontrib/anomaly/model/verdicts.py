"""The analyst's last word on rows where a model disagrees, and on none that is only like them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from Orange.data import ContinuousVariable, StringVariable, Table, TimeVariable, Variable

from ..columns.digests import digest, new_salt, spellings
from ..columns.encoding.times import as_seconds
from ..columns.lookup import fetch, find
from ..columns.parsing.amounts import as_numbers
from ..estimators.checks import DataError
from ..estimators.copies import majority
from ..estimators.corrections import overruled

# Machines agree on a score to about this share of it.
PRECISION = 1e-5


@dataclass(frozen=True)
class Verdicts:
    """The scores that replace the model's own for answered rows, which it knows by digests."""

    # A row is known by its digest over all these columns, whether the model reads them or not.
    columns: tuple[Variable, ...]
    salt: str
    # By digest: the score that the answer gives the row.
    scores: dict[str, float]
    # The scores that these replace, in rising order. Only rows that have one need a digest.
    replaced: np.ndarray

    @classmethod
    def of(
        cls,
        rows: Table,
        columns: Sequence[Variable],
        scores: np.ndarray,
        anomaly: np.ndarray,
        threshold: float,
    ) -> Self | None:
        """From the answered rows. None if the model agrees with them all."""
        wrong = (scores > threshold) != anomaly
        if not wrong.any():
            return None
        bare, salt = tuple(map(_bare, columns)), new_salt()
        # Only rows with the same score can be copies that say otherwise.
        related = np.flatnonzero(_is_among(scores, np.sort(scores[wrong])))
        keys = np.array(_digests(rows[related], bare, salt))
        stands = wrong[related] & (majority(keys, anomaly[related]) >= 0)
        new = overruled(scores, anomaly, threshold)[related[stands]]
        by_digest = dict(zip(keys[stands].tolist(), new.tolist(), strict=True))
        return cls(bare, salt, by_digest, np.sort(scores[wrong]))

    def apply(self, table: Table, scores: np.ndarray) -> np.ndarray:
        """Without all the columns, a row cannot be told from one that is like it."""
        rows = np.flatnonzero(_is_among(scores, self.replaced))
        if not len(rows) or not all(find(table.domain, var.name) for var in self.columns):
            return scores
        keys, scores = _digests(table[rows], self.columns, self.salt), scores.copy()
        scores[rows] = list(map(self.scores.get, keys, scores[rows]))
        return scores


def _is_among(scores: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    slack = PRECISION * (1 + np.abs(scores))
    return ascending.searchsorted(scores - slack) < ascending.searchsorted(scores + slack, "right")


def _bare(variable: Variable) -> Variable:
    """Its name and type, without its values."""
    if variable.is_time:
        return TimeVariable(variable.name)
    return (ContinuousVariable if variable.is_continuous else StringVariable)(variable.name)


def _digests(rows: Table, columns: tuple[Variable, ...], salt: str) -> list[str]:
    cells = [
        _spellings_as(wanted, variable, values)
        for wanted, (variable, values) in zip(columns, fetch(rows, columns), strict=True)
    ]
    return [digest(salt, "\n".join(row)) for row in zip(*cells, strict=True)]


def _spellings_as(wanted: Variable, variable: Variable, values: np.ndarray) -> list[str]:
    """Another file may have as text what the answered one had as numbers."""
    if variable.is_continuous or not wanted.is_continuous:
        return spellings(variable, values)
    read, found = as_seconds if wanted.is_time else as_numbers, []
    for cell in np.split(values, len(values)):
        try:
            found += spellings(wanted, read(variable, cell))
        except DataError:
            found += spellings(variable, cell)
    return found
