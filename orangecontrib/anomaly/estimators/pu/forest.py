"""A forest of scikit-learn's trees that can be cancelled and is the same on any number of cores."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from ..blocks import THREADS, map_blocks
from ..progress import checkpoint

MAX_DRAWS = 8_000
# Below this many rows, threads only wait for each other.
THREADED_ROWS = 1_000


class Forest:
    """Bagged regression trees. On 0/1 targets they are a classifier's trees, with the same splits.

    `splitter="best"` gives a random forest and `"random"` gives extra trees.
    """

    def __init__(
        self, trees: int, splitter: str = "best", leaf: int = 1, columns: float | str = "sqrt"
    ) -> None:
        self.size = trees
        self.settings = {"splitter": splitter, "min_samples_leaf": leaf, "max_features": columns}
        self.trees: list[DecisionTreeRegressor] = []

    def fit_predict(
        self, X: np.ndarray, target: np.ndarray, weight: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Fit, and predict each row of X by the trees that did not draw it.

        Rows are drawn in proportion to `weight`; a row of weight 0 is only predicted.
        """
        rows = np.ascontiguousarray(X, dtype=np.float32)
        expected = weight * min(1, MAX_DRAWS / weight.sum())
        grow = partial(self._grow, rows, np.asarray(target, float), expected)
        total, votes = np.zeros(len(X)), np.zeros(len(X))
        pool = ThreadPoolExecutor(THREADS)
        try:
            apply = pool.map if len(X) >= THREADED_ROWS else map
            for tree, unseen, predicted in apply(grow, rng.integers(2**31, size=self.size)):
                self.trees.append(tree)
                total[unseen] += predicted
                votes[unseen] += 1
                checkpoint(len(self.trees) / self.size)
        finally:
            pool.shutdown(cancel_futures=True)
        always_drawn = votes == 0
        if always_drawn.any():
            total[always_drawn], votes[always_drawn] = self(rows[always_drawn]), 1
        return total / votes

    def _grow(
        self, X: np.ndarray, target: np.ndarray, expected: np.ndarray, seed: int
    ) -> tuple[DecisionTreeRegressor, np.ndarray, np.ndarray]:
        draws = np.random.default_rng(seed).poisson(expected).astype(float)
        if not draws.any():
            draws = expected
        drawn, unseen = np.flatnonzero(draws), np.flatnonzero(draws == 0)
        tree = DecisionTreeRegressor(random_state=seed, **self.settings)
        with config_context(skip_parameter_validation=True, assume_finite=True):
            tree.fit(X[drawn], target[drawn], sample_weight=draws[drawn], check_input=False)
        return tree, unseen, tree.tree_.predict(X[unseen]).ravel()

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return map_blocks(self._block, X, 8192)

    def _block(self, X: np.ndarray) -> np.ndarray:
        rows = np.ascontiguousarray(X, dtype=np.float32)
        total = np.zeros(len(rows))
        for tree in self.trees:
            total += tree.tree_.predict(rows).ravel()
        return total / len(self.trees)

    def importances(self) -> np.ndarray:
        """Each column's share of the fall in impurity; all 0 if no tree has a split."""
        total = np.sum([tree.tree_.compute_feature_importances() for tree in self.trees], axis=0)
        total = np.maximum(total, 0)
        return total / (total.sum() or 1)
