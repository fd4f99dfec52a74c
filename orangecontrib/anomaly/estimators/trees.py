"""Decision trees as plain arrays, which mean the same to every version of scikit-learn."""

import copy
import threading
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, Self

import numpy as np
from scipy.sparse import csc_matrix
from sklearn.tree import DecisionTreeRegressor

from .blocks import map_blocks
from .checks import DataError

BLOCK_ROWS = 8192


@dataclass(frozen=True)
class Tree:
    """A row goes left if its value in `column` is at most `limit`. A leaf's children are −1."""

    left: np.ndarray
    right: np.ndarray
    column: np.ndarray
    limit: np.ndarray
    value: np.ndarray

    @classmethod
    def of(cls, fitted: Any, value: np.ndarray | None = None) -> Self:
        """Copy the `tree_` of a scikit-learn estimator, with its own values or with these."""
        links = fitted.children_left, fitted.children_right, fitted.feature
        left, right, column = (array.astype(np.int32) for array in links)
        value = fitted.value.flatten() if value is None else value
        return cls(left, right, column, fitted.threshold.copy(), value)

    def compiled(self, columns: int) -> "CompiledTree":
        _check_compiling()
        return CompiledTree(self, columns)


class CompiledTree:
    """The same splits in a scikit-learn tree, which finds leaves far faster than NumPy.

    scikit-learn cannot build a tree from arrays, so this overwrites one that is large enough. A
    split goes on a split and a leaf on a leaf, since a node holds more than these arrays show.
    """

    def __init__(self, tree: Tree, columns: int) -> None:
        nodes, is_split = len(tree.left), tree.left >= 0
        # Rounding the size up, by a quarter at most, lets a forest share a few templates.
        step = 2 ** max(nodes.bit_length() - 4, 4)
        self._host = host = copy.copy(_template(step * (nodes // 2 // step + 1), columns))
        places = np.zeros(nodes, np.intp)
        places[is_split] = np.flatnonzero(host.children_left >= 0)[: nodes // 2]
        places[~is_split] = np.flatnonzero(host.children_left < 0)[: nodes // 2 + 1]
        # Every walk starts at node 0, even if the tree is one leaf.
        places[0] = 0
        host.children_left[places] = np.where(is_split, places[tree.left], -1)
        host.children_right[places] = np.where(is_split, places[tree.right], -1)
        host.feature[places], host.threshold[places] = tree.column, tree.limit
        self._own_nodes = np.zeros(host.node_count, np.intp)
        self._own_nodes[places] = np.arange(nodes)

    def apply(self, X: np.ndarray) -> np.ndarray:
        """Each row's leaf, for rows in single precision."""
        return self._own_nodes.take(self._host.apply(X))


@lru_cache(maxsize=128)
def _template(leaves: int, columns: int) -> Any:
    """A scikit-learn tree with this many leaves, for rows with this many columns."""
    rows = np.arange(leaves)
    X = csc_matrix((rows + 1.0, (rows, 0 * rows)), (leaves, columns))
    return DecisionTreeRegressor(random_state=0).fit(X, rows).tree_


@cache
def _check_compiling() -> None:
    """A later scikit-learn may ignore what is overwritten, and every score would be wrong."""
    X = np.random.default_rng(0).random((40, 3), np.float32)
    fitted = DecisionTreeRegressor(random_state=0).fit(X, np.arange(len(X))).tree_
    if not np.array_equal(CompiledTree(Tree.of(fitted), 3).apply(X), fitted.apply(X)):
        raise DataError(
            "The add-on cannot use the trees of this version of scikit-learn. Update the add-on, "
            "or install it in an earlier Orange."
        )


@dataclass(frozen=True)
class TreeMean:
    """The mean of the trees' values, for rows in single precision."""

    trees: tuple[Tree, ...]
    columns: int

    @cached_property
    def _compiled(self) -> list[CompiledTree]:
        return [tree.compiled(self.columns) for tree in self.trees]

    def __call__(self, X: np.ndarray) -> np.ndarray:
        compiled = self._compiled

        def mean(block: np.ndarray) -> np.ndarray:
            rows = np.ascontiguousarray(block, dtype=np.float32)
            total = np.zeros(len(rows))
            for tree, walker in zip(self.trees, compiled, strict=True):
                total += tree.value[walker.apply(rows)]
            return total / len(self.trees)

        return map_blocks(mean, X, BLOCK_ROWS)


class _Seeding(threading.local):
    """Making a RandomState takes longer than growing a small tree, so each thread keeps one."""

    def __init__(self) -> None:
        self._state = np.random.RandomState()

    def seeded(self, seed: int) -> np.random.RandomState:
        self._state.seed(seed)
        return self._state


SEEDING = _Seeding()
