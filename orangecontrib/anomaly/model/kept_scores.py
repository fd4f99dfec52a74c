"""The scores that a fit has worked out anyway, kept for when the same table is scored."""

import hashlib
import pickle
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Self

import numpy as np
from Orange.data import Domain, Table

from .pipeline import Pipeline


@dataclass(frozen=True)
class KeptScores:
    """A pipeline's scores for one table, which is known by a checksum and not held."""

    pipeline: Pipeline
    domain: Domain
    checksum: bytes
    # Unknown for rows that training left out, such as totals.
    scores: np.ndarray

    @classmethod
    def of(cls, pipeline: Pipeline, table: Table, scores: np.ndarray) -> Self:
        return cls(pipeline, table.domain, _checksum(table), scores)

    def scores_for(self, pipeline: Pipeline, table: Table) -> np.ndarray | None:
        """None unless both are those of the fit. A script may have edited the table in place."""
        is_alike = table.domain is self.domain and len(table) == len(self.scores)
        if not (pipeline is self.pipeline and is_alike and _checksum(table) == self.checksum):
            return None
        scores = self.scores.copy()
        if (left_out := np.isnan(scores)).any():
            scores[left_out] = pipeline(table[left_out])
        return scores


def _checksum(table: Table) -> bytes:
    """Orange's own checksum reads a text's address in memory, and not the text."""
    digest = hashlib.sha256()
    pickle.dump((table.X, table.Y, table.metas), SimpleNamespace(write=digest.update), protocol=5)
    return digest.digest()
