"""Isolation Forest (Liu et al. 2008), on scikit-learn's."""

import numpy as np
from sklearn import ensemble

from ..base import check_number
from ..blocks import map_blocks
from ..progress import checkpoint
from ..sampling import spread_sample
from .bulk import Ranges, overshoot
from .varying import VaryingColumnsDetector

POOL_CELLS = 5_000_000  # the trees draw their 256 rows each from a pool of this many values
TREES_A_STEP = 50
OVERSHOOT_WEIGHT = 0.2


class IsolationForest(VaryingColumnsDetector):
    """How few random splits set the row apart: about 0.5 or less is ordinary.

    A forest scores all rows beyond its last split alike, so a term is added that grows with the
    distance outside the columns' ranges.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    contamination : float
        The share of training rows to flag.
    random_state : int
        Seeds the trees.
    """

    def __init__(
        self, n_estimators: int = 100, contamination: float = 0.05, random_state: int = 0
    ) -> None:
        self.n_estimators = n_estimators
        self.contamination = contamination
        self.random_state = random_state

    def _check_settings(self) -> None:
        check_number("n_estimators", self.n_estimators, 1, 1000, whole=True)

    def _fit_varying(self, X: np.ndarray) -> None:
        self._ranges = Ranges.of(X)
        pool_rows = min(50_000, POOL_CELLS // X.shape[1])
        pool = _for_trees(self._ranges.position(X[spread_sample(X, pool_rows, self.random_state)]))
        self._forest = ensemble.IsolationForest(random_state=self.random_state, warm_start=True)
        for trees in [*range(TREES_A_STEP, self.n_estimators, TREES_A_STEP), self.n_estimators]:
            self._forest.set_params(n_estimators=trees).fit(pool)
            checkpoint(trees / self.n_estimators)

    def _score_varying(self, X: np.ndarray) -> np.ndarray:
        block_rows = 2_000_000 // max(len(self._forest), X.shape[1])
        return map_blocks(self._score_block, X, block_rows)

    def _score_block(self, X: np.ndarray) -> np.ndarray:
        position = self._ranges.position(X)
        outside = np.log1p(overshoot(position).sum(axis=1))
        return OVERSHOOT_WEIGHT * outside - self._forest.score_samples(_for_trees(position))


def _for_trees(position: np.ndarray) -> np.ndarray:
    """Trees work in single precision."""
    return np.clip(position, -1e20, 1e20).astype(np.float32)
