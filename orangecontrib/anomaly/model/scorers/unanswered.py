"""What a model flagged before any answers, for a method that is fitted anew after each."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...columns.encoding.prepared import PreparedRows
from ...estimators.corrections import overruled
from .base import Scorer, TableScores

if TYPE_CHECKING:
    from ..pipeline import Pipeline


@dataclass(frozen=True)
class UnansweredScorer(Scorer):
    """Keeps flagged, if only just, every row that the model without answers flags."""

    follows_answers = True

    first: "Pipeline"
    first_threshold: float
    threshold: float

    def before_answers(self, earlier: TableScores) -> TableScores:
        return self.first

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        was_flagged = self.first(prepared.table)[prepared.rows] > self.first_threshold
        lifted = overruled(before, was_flagged, self.threshold)
        return np.where(was_flagged & (before <= self.threshold), lifted, before)
