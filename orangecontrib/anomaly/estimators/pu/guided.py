"""The default procedure: self-learning that keeps the out-of-sample evidence in view."""

import numpy as np

from .base import RowFunction, Score, cut_for_count
from .published import Published


class Guided(Published):
    step_trees = 30

    def _ranking(self) -> np.ndarray:
        return self.sample.views.sum(axis=1)

    def _split_rest(self, step: int) -> None:
        self.labels.take_ends(self._ranking(), self._expected(), self.unlabeled, step)

    def score(self, model: RowFunction) -> Score:
        return Score(model, self.sample.centre, self.sample.distance, 1.0)

    def threshold(self) -> float:
        scores = self.score(self.models[-1]).adjusted(self._vote(), self.sample.distances)
        cut = cut_for_count(scores[self.sample.unlabeled], self.labels.anomaly.sum())
        return float(np.clip(cut, 0.2, 0.6))
