"""A forest of scikit-learn's trees that can be cancelled and is the same on any number of cores."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from ..blocks import THREADED_ROWS, THREADS
from ..progress import checkpoint
from ..trees import SEEDING, Tree, TreeMean

MAX_DRAWS = 8_000


class TreeKind(NamedTuple):
    """How a tree chooses its splits."""

    splitter: str
    column_power: float  # a split looks at (number of columns) ** column_power of them


RANDOM_FOREST = TreeKind("best", 0.5)
EXTRA_TREES = TreeKind("random", 0.75)


@dataclass(frozen=True)
class FittedForest:
    """A forest's score function, with its out-of-bag predictions and column importances."""

    mean: TreeMean
    # The prediction for each training row by the trees that did not draw it.
    opinions: np.ndarray
    # Each column's share of the fall in impurity; all 0 if no tree has a split.
    importances: np.ndarray


@dataclass(frozen=True)
class Forest:
    """Bagged regression trees. On 0/1 targets they are a classifier's trees, with the same splits.

    The trees take turns among `kinds`.
    """

    size: int
    kinds: tuple[TreeKind, ...]
    leaf: int = 1

    def grow(
        self, X: np.ndarray, target: np.ndarray, weight: np.ndarray, rng: np.random.Generator
    ) -> FittedForest:
        """Rows are drawn in proportion to `weight`; a row of weight 0 is only predicted."""
        rows = np.ascontiguousarray(X, dtype=np.float32)
        expected = weight * min(1, MAX_DRAWS / weight.sum())
        grow = partial(self._tree, rows, np.asarray(target, float), expected)
        total, votes = np.zeros(len(X)), np.zeros(len(X))
        trees, importances = [], np.zeros(X.shape[1])
        pool = ThreadPoolExecutor(THREADS)
        try:
            apply = pool.map if len(X) >= THREADED_ROWS else map
            seeds = rng.integers(2**31, size=self.size)
            for tree, unseen, predicted in apply(grow, seeds, cycle(self.kinds)):
                trees.append(Tree.of(tree.tree_))
                importances += np.maximum(tree.tree_.compute_feature_importances(), 0)
                total += unseen * predicted
                votes += unseen
                checkpoint(len(trees) / self.size)
        finally:
            pool.shutdown(cancel_futures=True)
        mean, always_drawn = TreeMean(tuple(trees), X.shape[1]), votes == 0
        if always_drawn.any():
            total[always_drawn], votes[always_drawn] = mean(rows[always_drawn]), 1
        return FittedForest(mean, total / votes, importances / (importances.sum() or 1))

    def _tree(
        self, X: np.ndarray, target: np.ndarray, expected: np.ndarray, seed: int, kind: TreeKind
    ) -> tuple[DecisionTreeRegressor, np.ndarray, np.ndarray]:
        draws = np.random.default_rng(seed).poisson(expected).astype(float)
        if not draws.any():
            draws = expected
        columns = max(1, round(X.shape[1] ** kind.column_power))
        tree = DecisionTreeRegressor(
            splitter=kind.splitter,
            max_features=columns,
            min_samples_leaf=self.leaf,
            random_state=SEEDING.seeded(seed),
        )
        with config_context(skip_parameter_validation=True, assume_finite=True):
            tree.fit(X, target, sample_weight=draws, check_input=False)
        return tree, draws == 0, tree.tree_.predict(X).ravel()
