"""Isolation Forest (Liu et al. 2008), on scikit-learn's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import ensemble

from ..blocks import map_blocks
from ..contract import FitResult
from ..limits import check_setting
from ..progress import checkpoint
from ..sampling import spread_sample
from ..trees import BLOCK_ROWS, Tree, TreeMean
from .bulk import Ranges, overshoot
from .varying import VaryingColumnsDetector

POOL_CELLS = 5_000_000  # the trees draw their 256 rows each from a pool of this many values
TREES_A_STEP = 50
OVERSHOOT_WEIGHT = 0.2


def average_depth(rows: np.ndarray) -> np.ndarray:
    """c(n): the splits that it takes, on average, to set one of n rows apart."""
    n = np.maximum(rows, 2.0)
    return np.where(rows > 2, 2 * (np.log(n - 1) + np.euler_gamma) - 2 * (n - 1) / n, rows - 1.0)


def depth_tree(fitted: Any) -> Tree:
    """Copy a scikit-learn `tree_`, with each node's depth, over the average depth, as its value."""
    left, right = fitted.children_left, fitted.children_right
    depths, level = np.zeros(len(left)), np.zeros(1, int)
    while len(level := level[left[level] >= 0]):
        depth = depths[level[0]] + 1
        level = np.concatenate([left[level], right[level]])
        depths[level] = depth
    left_to_do = average_depth(fitted.n_node_samples)
    return Tree.of(fitted, (depths + left_to_do) / left_to_do[0])


@dataclass(frozen=True)
class Isolation:
    """Isolation Forest's score, plus a term for values outside the columns' ranges."""

    ranges: Ranges
    depth: TreeMean

    def __call__(self, X: np.ndarray) -> np.ndarray:
        block_rows = 2_000_000 // max(len(self.depth.trees), X.shape[1])
        return map_blocks(self._block, X, min(block_rows, BLOCK_ROWS))

    def _block(self, X: np.ndarray) -> np.ndarray:
        position = self.ranges.position(X)
        outside = np.log1p(overshoot(position).sum(axis=1))
        return OVERSHOOT_WEIGHT * outside + 2 ** -self.depth(_for_trees(position))


class IsolationForest(VaryingColumnsDetector):
    """How few random splits set the row apart: about 0.5 or less is ordinary.

    A forest scores all rows beyond its last split alike, so a term is added that grows with the
    distance outside the columns' ranges.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    contamination : float or "break"
        The share of training rows to flag; by default, those that stand clear of the rest.
    random_state : int
        Seeds the trees.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> IsolationForest(n_estimators=50).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    def __init__(
        self, n_estimators: int = 100, contamination: float | str = "break", random_state: int = 0
    ) -> None:
        self.n_estimators = n_estimators
        self.contamination = contamination
        self.random_state = random_state

    def _check_settings(self) -> None:
        check_setting("n_estimators", self.n_estimators)

    def _fit_varying(self, X: np.ndarray) -> FitResult:
        ranges = Ranges.of(X)
        pool_rows = min(50_000, POOL_CELLS // X.shape[1])
        pool = _for_trees(ranges.position(X[spread_sample(X, pool_rows, self.random_state)]))
        # One wild value would draw nearly all splits of its column into the empty space before it.
        pool = pool.clip(-1, 2)
        forest = ensemble.IsolationForest(random_state=self.random_state, warm_start=True)
        for count in [*range(TREES_A_STEP, self.n_estimators, TREES_A_STEP), self.n_estimators]:
            forest.set_params(n_estimators=count).fit(pool)
            checkpoint(count / self.n_estimators)
        trees = tuple(depth_tree(tree.tree_) for tree in forest)
        return Isolation(ranges, TreeMean(trees, X.shape[1])), None


def _for_trees(position: np.ndarray) -> np.ndarray:
    """Trees work in single precision."""
    return np.clip(position, -1e20, 1e20).astype(np.float32)
