"""Decision trees as plain arrays, which mean the same to every version of scikit-learn."""

import copy
import threading
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from scipy.sparse import csc_matrix
from sklearn.tree import DecisionTreeRegressor

from .blocks import map_blocks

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

    def compiled(self, columns: int) -> Any:
        """The same splits in a scikit-learn tree, whose `apply` finds leaves far faster than NumPy.

        scikit-learn cannot build a tree from arrays, so this overwrites the first nodes of one
        that is large enough. No split leads to the other nodes.
        """
        nodes = len(self.left)
        # Rounding the size up, by a quarter at most, lets a forest share a few templates.
        step = 2 ** max(nodes.bit_length() - 4, 4)
        tree = copy.copy(_template(step * (nodes // 2 // step + 1), columns))
        tree.children_left[:nodes], tree.children_right[:nodes] = self.left, self.right
        tree.feature[:nodes], tree.threshold[:nodes] = self.column, self.limit
        return tree


@lru_cache(maxsize=128)
def _template(leaves: int, columns: int) -> Any:
    """A scikit-learn tree with this many leaves, for rows with this many columns."""
    rows = np.arange(leaves)
    X = csc_matrix((rows + 1.0, (rows, 0 * rows)), (leaves, columns))
    tree = DecisionTreeRegressor(random_state=0).fit(X, rows).tree_
    # Were these arrays copies, writing to them would leave the template's splits in force.
    for name in ("children_left", "children_right", "feature", "threshold"):
        assert np.shares_memory(getattr(tree, name), getattr(tree, name))
    return tree


@dataclass(frozen=True)
class TreeMean:
    """The mean of the trees' values, for rows in single precision."""

    trees: tuple[Tree, ...]
    columns: int

    @cached_property
    def _compiled(self) -> list[Any]:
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
