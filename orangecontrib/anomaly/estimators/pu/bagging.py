"""Bagging PU (Mordelet and Vert 2014)."""

import numpy as np

from ..base import check_number
from .base import PUScorer, Score, cut_for_count
from .best_bin import best_bin
from .cautions import estimate_cautions
from .forest import RANDOM_FOREST, Forest
from .sample import Sample

LEAF = 5


class BaggingPU(PUScorer):
    """Average trees that each tell the known-normal rows from as many unlabeled rows.

    Parameters
    ----------
    trees : int
    """

    def __init__(self, trees: int = 100, random_state: int | None = 0) -> None:
        self.trees = trees
        self.random_state = random_state

    def _check_settings(self) -> None:
        check_number("trees", self.trees, 1, 10_000, whole=True)

    def _fit(self, sample: Sample) -> None:
        known = sample.known
        weight = np.where(known, 1, min(1, known.sum() / (~known).sum()))
        forest = Forest(
            self.trees, (RANDOM_FOREST,), leaf=min(LEAF, max(1, int(known.sum()) // 10))
        )
        votes = forest.fit_predict(sample.X, ~known, weight, sample.rng())
        self.score_function_ = Score(forest, sample.centre, sample.distance)
        # Half the votes is what a normal row gets, so the cut has to come from a prior.
        estimate = best_bin(self.score_function_.adjusted(votes, sample.distances), known)
        self.prior_ = estimate.prior
        self.cautions_ = estimate_cautions(sample, estimate)

    def _finish(self, sample: Sample) -> None:
        scores = self.training_scores_[~self.known_]
        self.threshold_ = cut_for_count(scores, len(scores) * (1 - self.prior_))
        self.reliable_ = np.flatnonzero((self.training_scores_ > self.threshold_) & ~self.known_)
