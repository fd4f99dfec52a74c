"""What the baselines share: they have no prior of their own."""

import numpy as np

from ...blocks import RowFunction
from ...progress import progress_range
from ..backed import DistanceBacked
from ..cautions import estimate_cautions
from ..estimator import PUEstimator, cut_for_count
from ..prior import estimate_prior, share_to_flag
from ..sample import Sample

# The share of the known-normal rows that a method's own boundary may flag.
MAX_FALSE_ALARMS = 0.05
# Nor may it flag more than this many times the anomalies that the prior expects.
MAX_EXCESS = 2
# Enough for a remote row to cross the boundary from any of the models' usual values.
REMOTE_WEIGHT = 3.0


class PriorCutPU(PUEstimator):
    """A model whose values are above 0 for anomalies. `reliable_` holds the rows that it flags."""

    def _fit_model(self, sample: Sample) -> RowFunction:
        raise NotImplementedError

    def _fit(self, sample: Sample) -> None:
        with progress_range(0, 0.5):
            estimate = estimate_prior(sample, "auto")
        self.prior_, self._share = estimate.prior, share_to_flag(sample, "auto", estimate)
        self.cautions_ = estimate_cautions(sample, estimate)
        with progress_range(0.5, 1):
            model = self._fit_model(sample)
        self.score_function_ = DistanceBacked(model, sample.centre, sample.distance, REMOTE_WEIGHT)

    def _cut(self, expected: float) -> float:
        """The method's own boundary, raised where it would flag far too many rows."""
        normal, unlabeled = self.training_scores_[self.known_], self.training_scores_[~self.known_]
        cut = max(0.0, cut_for_count(normal, MAX_FALSE_ALARMS * len(normal)))
        if np.count_nonzero(unlabeled > cut) > MAX_EXCESS * expected:
            return max(cut, cut_for_count(unlabeled, MAX_EXCESS * expected))
        return cut

    def _finish(self, sample: Sample) -> None:
        self.threshold_ = self._cut(self._share * np.count_nonzero(~self.known_))
        self.reliable_ = np.flatnonzero((self.training_scores_ > self.threshold_) & ~self.known_)
