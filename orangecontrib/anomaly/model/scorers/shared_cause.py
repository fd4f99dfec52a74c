"""Many rows that are flagged for one cause, which would otherwise fill the top of the list."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ...columns.encoding.prepared import PreparedRows
from .base import Scorer

# However many rows share a cause, together they weigh as much as this many that do not.
FEW = 3
# A category is the cause if this share of its rows are flagged.
NEARLY_ALL = 0.9


@dataclass(frozen=True)
class SharedCauseScorer(Scorer):
    """Divides what the rows of a flagged category have in common among them.

    They stay flagged and keep their order, and a row that is odd in other ways too stays high.
    """

    reads_cells = weighs_importance = True

    # Where the other scorers' scores broke off in training.
    floor: float
    # For each category: its column among the encoders, its code, its number of training rows, and
    # their median height above the floor.
    columns: np.ndarray
    codes: np.ndarray
    counts: np.ndarray
    heights: np.ndarray

    @classmethod
    def fitted(
        cls, cells: np.ndarray, is_category: np.ndarray, scores: np.ndarray, floor: float
    ) -> Self | None:
        """None if no category is such a cause."""
        found = []
        for column in np.flatnonzero(is_category).tolist():
            filled = ~np.isnan(cells[:, column])
            codes, heights = cells[filled, column].astype(int), scores[filled] - floor
            counts, flagged = np.bincount(codes), np.bincount(codes, heights > 0)
            is_member = ((counts > FEW) & (flagged >= NEARLY_ALL * counts))[codes]
            medians = pd.Series(heights[is_member]).groupby(codes[is_member]).median()
            found += [(column, code, counts[code], height) for code, height in medians.items()]
        return cls(floor, *map(np.array, zip(*found, strict=True))) if found else None

    def natural_break(self, scores: np.ndarray) -> float | None:
        return self.floor

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        return self.scores(prepared.cells, before)

    def scores(self, cells: np.ndarray, before: np.ndarray) -> np.ndarray:
        discounts, above = np.zeros(len(before)), np.maximum(before - self.floor, 0)
        for column in np.unique(self.columns).tolist():
            own = np.flatnonzero(self.columns == column)
            places = pd.Index(self.codes[own].astype(float)).get_indexer(cells[:, column])
            rows, causes = np.flatnonzero(places >= 0), own[places[places >= 0]]
            shared = np.minimum(above[rows], self.heights[causes])
            discounts[rows] = np.maximum(discounts[rows], shared * (1 - FEW / self.counts[causes]))
        return before - discounts
