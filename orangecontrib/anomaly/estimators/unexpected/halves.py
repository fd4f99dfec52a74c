"""Extra trees, each grown on half of the buckets and asked only about the other half."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.linalg import hadamard
from sklearn import config_context
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from ..trees import SEEDING, Tree
from .rows import BUCKETS

# Each bucket is in half of these halves.
HALVES = np.vstack([hadamard(BUCKETS)[1:], -hadamard(BUCKETS)[1:]]) > 0


@dataclass(frozen=True)
class HalfForest:
    """Extra trees that predict each row only from the trees that did not see its bucket."""

    trees: tuple[Tree, ...]
    columns: int

    @classmethod
    def grown(
        cls, X: np.ndarray, target: np.ndarray, buckets: np.ndarray, leaf: int, rounds: int
    ) -> Self:
        """Grow classifiers for an integer target, and regressors for a float one."""
        X, trees = np.ascontiguousarray(X, np.float32), []
        kind = ExtraTreeRegressor if target.dtype.kind == "f" else ExtraTreeClassifier
        # Processors differ in a residual's last digits, which would choose among tied splits.
        target = target.round(6)
        for seed in range(rounds * len(HALVES)):
            in_half = HALVES[seed % len(HALVES)][buckets]
            in_half = in_half if in_half.any() else ~in_half
            tree = kind(max_features=0.7, min_samples_leaf=leaf, random_state=SEEDING.seeded(seed))
            with config_context(skip_parameter_validation=True, assume_finite=True):
                fitted = tree.fit(X[in_half], target[in_half], check_input=False).tree_
            trees.append(Tree.of(fitted, fitted.value[:, 0, 0].astype(np.float32)))
        return cls(tuple(trees), X.shape[1])

    @cached_property
    def _compiled(self) -> list[Any]:
        return [tree.compiled(self.columns) for tree in self.trees]

    def leaves(
        self, X: np.ndarray, buckets: np.ndarray, unseen: bool = True
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """For each tree: the rows that it has not seen (or those it has), and their leaves."""
        X = np.ascontiguousarray(X, np.float32)
        for first, half in enumerate(HALVES):
            rows = np.flatnonzero(half[buckets] != unseen)
            inputs = X.take(rows, axis=0)
            for index in range(first, len(self.trees), len(HALVES)):
                yield index, rows, self._compiled[index].apply(inputs)

    def mean(self, X: np.ndarray, buckets: np.ndarray) -> np.ndarray:
        total = np.zeros(len(X))
        for index, rows, leaves in self.leaves(X, buckets):
            total[rows] += self.trees[index].value[leaves]
        return total / (len(self.trees) / 2)
