"""Bagging PU (Mordelet and Vert 2014)."""

import numpy as np

from ...blocks import RowFunction
from ...limits import check_setting
from ..estimator import cut_for_count
from ..forest import RANDOM_FOREST, Forest
from ..sample import Sample
from .prior_cut import PriorCutPU

# Leaves of one row would remember which training rows were unlabeled.
LEAF = 10


class BaggingPU(PriorCutPU):
    """Average trees that each tell the known-normal rows from as many unlabeled rows.

    Parameters
    ----------
    trees : int

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[-20:] += 8  # anomalies among the unlabeled rows
    >>> known = np.arange(300) < 100
    >>> BaggingPU(trees=50).fit(X, known).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    def __init__(self, trees: int = 100, random_state: int | None = 0) -> None:
        self.trees = trees
        self.random_state = random_state

    def _check_settings(self) -> None:
        check_setting("trees", self.trees)

    def _fit_model(self, sample: Sample) -> RowFunction:
        known = int(sample.known.sum())
        weight = np.where(sample.known, 1, known / sample.unlabeled.sum())
        forest = Forest(self.trees, (RANDOM_FOREST,), leaf=int(np.clip(known // 10, 1, LEAF)))
        return forest.grow(sample.X, sample.unlabeled, weight, sample.rng()).mean

    def _cut(self, expected: float) -> float:
        # A normal row gets about half of the votes, so the cut has to come from the prior.
        return cut_for_count(self.training_scores_[~self.known_], expected)
