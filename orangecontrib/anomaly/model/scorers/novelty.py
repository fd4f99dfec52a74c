"""Values unlike any in training. Estimators differ in what they make of those; this does not."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from ...columns.encoding.comparison import BEYOND_RANGE, NEW
from ...columns.encoding.prepared import PreparedRows
from ..inspection import Inspection
from ..reasons import CELL_ERRORS, Reason
from .base import Explainer, Scorer


@dataclass(frozen=True)
class NoveltyScorer(Scorer):
    """Lifts a row with a value unlike any in training above all the training rows."""

    # The top and the range of the training scores before it.
    ceiling: float
    spread: float
    # The columns in which a new value counts, among the preparation's names.
    columns: np.ndarray

    def saturation(self, before: float | None) -> float | None:
        return before

    def novelty(self, prepared: PreparedRows) -> np.ndarray:
        if not (len(self.columns) and prepared.novelty.nnz):
            return np.zeros(len(prepared))
        return prepared.novelty[:, self.columns].max(axis=1).toarray().ravel()

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        novelty = self.novelty(prepared)
        lift = np.minimum(novelty, 1) * np.maximum(self.ceiling - before, 0)
        return before + lift + self.spread * _tamed(novelty)

    def explain(
        self,
        inspection: Inspection,
        rows: np.ndarray,
        scores: tuple[np.ndarray, np.ndarray],
        earlier: Explainer,
    ) -> list[list[Reason]]:
        """New values weigh by their part in the row's height above the lowest training score."""
        found, (before, after) = earlier(rows), scores
        for at in np.flatnonzero(after[rows] > before[rows]).tolist():
            row = int(rows[at])
            gain, height = after[row] - before[row], before[row] - (self.ceiling - self.spread)
            share = float(gain / (gain + max(height, 0))) if found[at] else 1.0
            merged = {r.column: replace(r, weight=r.weight * (1 - share)) for r in found[at]}
            _, places, novelty = sp.find(inspection.prepared.novelty[row][:, self.columns])
            parts = _tamed(novelty) / _tamed(novelty).sum()
            for column, part in zip(self.columns[places].tolist(), parts.tolist(), strict=True):
                reason = inspection.by_typical(row, column)
                if reason.word is None:
                    reason = replace(reason, word=NEW, expected=None, range=None)
                other = merged.get(reason.column, replace(reason, weight=0))
                # A far-out number is also odd in its context, which says more about it.
                if other.word in BEYOND_RANGE or other.basis in CELL_ERRORS:
                    reason = other
                surprise = other.surprise + part * float(gain)
                weight = other.weight + part * share
                merged[reason.column] = replace(reason, weight=weight, surprise=surprise)
            found[at] = sorted(merged.values(), key=lambda reason: -reason.weight)
        return found


def _tamed(novelty: np.ndarray) -> np.ndarray:
    """Two logarithms keep even 1e300 within sight of the other scores on a plot."""
    return np.log1p(np.log1p(novelty))
