"""Bagging PU (Mordelet and Vert 2014)."""

import numpy as np

from ..base import check_number
from .base import RowFunction, cut_for_count
from .baseline import Baseline
from .forest import RANDOM_FOREST, Forest
from .sample import Sample

# Leaves of one row would remember which training rows were unlabeled.
LEAF = 10


class BaggingPU(Baseline):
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

    def _fit_model(self, sample: Sample) -> RowFunction:
        known = int(sample.known.sum())
        weight = np.where(sample.known, 1, known / sample.unlabeled.sum())
        forest = Forest(self.trees, (RANDOM_FOREST,), leaf=int(np.clip(known // 10, 1, LEAF)))
        forest.fit_predict(sample.X, sample.unlabeled, weight, sample.rng())
        return forest

    def _cut(self, expected: float) -> float:
        # A normal row gets about half of the votes, so the cut has to come from the prior.
        return cut_for_count(self.training_scores_[~self.known_], expected)
