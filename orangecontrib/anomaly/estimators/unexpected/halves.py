"""Extra trees, each grown on half of the buckets and asked only about the other half."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np
from scipy.linalg import hadamard
from sklearn import config_context
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from ..trees import SEEDING, CompiledTree, Tree
from .rows import BUCKETS

# Halves come in pairs, of which one has the buckets that the other lacks.
PAIRS = BUCKETS - 1


@cache
def _halves(pairs: int) -> np.ndarray:
    """For each half, a mask of its buckets."""
    signs = hadamard(BUCKETS)[1 : 1 + pairs]
    return np.vstack([signs, -signs]) > 0


@dataclass(frozen=True)
class HalfForest:
    """Extra trees that predict each row only from the trees that did not see its bucket."""

    trees: tuple[Tree, ...]
    columns: int
    pairs: int = PAIRS

    @classmethod
    def grown(
        cls,
        X: np.ndarray,
        target: np.ndarray,
        buckets: np.ndarray,
        leaf: int,
        rounds: int,
        pairs: int = PAIRS,
        step: int = 1,
    ) -> Self:
        """Grow classifiers for an integer target, and regressors for a float one.

        A tree's splits come from one row in every `step` of its half, and its means from all.
        """
        X, trees = np.ascontiguousarray(X, np.float32), []
        kind = ExtraTreeRegressor if target.dtype.kind == "f" else ExtraTreeClassifier
        # Processors differ in a residual's last digits, which would choose among tied splits.
        target = target.round(6)
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for seed, half in enumerate([*_halves(pairs)] * rounds):
                in_half = half[buckets]
                rows = np.flatnonzero(in_half if in_half.any() else ~in_half)
                inputs, own = X.take(rows, axis=0), target[rows]
                some = slice(seed % min(step, len(rows)), None, step)
                state = SEEDING.seeded(seed)
                tree = kind(max_features=0.7, min_samples_leaf=leaf, random_state=state)
                fitted = tree.fit(inputs[some], own[some], check_input=False).tree_
                value = fitted.value[:, 0, 0]
                if step > 1:
                    leaves = fitted.apply(inputs)
                    sums, counts = (np.bincount(leaves, w, len(value)) for w in (own, None))
                    value = sums / np.maximum(counts, 1)
                trees.append(Tree.of(fitted, value.astype(np.float32)))
        return cls(tuple(trees), X.shape[1], pairs)

    def rescaled(self, slope: float, intercept: float) -> Self:
        values = ((slope * tree.value + intercept).astype(np.float32) for tree in self.trees)
        trees = (replace(tree, value=value) for tree, value in zip(self.trees, values, strict=True))
        return replace(self, trees=tuple(trees))

    @cached_property
    def _compiled(self) -> list[CompiledTree]:
        return [tree.compiled(self.columns) for tree in self.trees]

    def leaves(
        self, X: np.ndarray, buckets: np.ndarray, unseen: bool = True
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """For each tree: the rows that it has not seen (or those it has), and their leaves."""
        X = np.ascontiguousarray(X, np.float32)
        for first, half in enumerate(_halves(self.pairs)):
            rows = np.flatnonzero(half[buckets] != unseen)
            inputs = X.take(rows, axis=0)
            for index in range(first, len(self.trees), 2 * self.pairs):
                yield index, rows, self._compiled[index].apply(inputs)

    def mean(self, X: np.ndarray, buckets: np.ndarray) -> np.ndarray:
        total = np.zeros(len(X))
        for index, rows, leaves in self.leaves(X, buckets):
            total[rows] += self.trees[index].value[leaves]
        return total / (len(self.trees) / 2)
