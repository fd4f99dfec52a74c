"""What the baselines share: they have no prior of their own."""

import numpy as np

from ..progress import portion
from .base import PUScorer, RowFunction, Score, cut_for_count
from .cautions import estimate_cautions
from .prior import estimate_prior
from .sample import Sample

# The share of the known-normal rows that a method's own boundary may flag.
MAX_FALSE_ALARMS = 0.05
# Enough for a remote row to cross the boundary from any of the models' usual values.
REMOTE_WEIGHT = 3.0


class Baseline(PUScorer):
    """A model whose values are above 0 for anomalies. `reliable_` holds the rows that it flags."""

    def _fit_model(self, sample: Sample) -> RowFunction:
        raise NotImplementedError

    def _fit(self, sample: Sample) -> None:
        with portion(0, 0.5):
            estimate = estimate_prior(sample, "auto")
        self.prior_ = estimate.prior
        self.cautions_ = estimate_cautions(sample, estimate)
        with portion(0.5, 1):
            model = self._fit_model(sample)
        self.score_function_ = Score(model, sample.centre, sample.distance, REMOTE_WEIGHT)

    def _cut(self) -> float:
        normal = self.training_scores_[self.known_]
        return max(0.0, cut_for_count(normal, MAX_FALSE_ALARMS * len(normal)))

    def _finish(self, sample: Sample) -> None:
        self.threshold_ = self._cut()
        self.reliable_ = np.flatnonzero((self.training_scores_ > self.threshold_) & ~self.known_)
