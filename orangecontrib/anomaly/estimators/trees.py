"""Decision trees as plain arrays, which mean the same to every version of scikit-learn."""

import threading
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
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
    def of(cls, state: dict[str, Any], value: np.ndarray | None = None) -> Self:
        """From the pickled state of a scikit-learn tree, with its own values or with these."""
        nodes = state["nodes"]
        links = (nodes[name].astype(np.int32) for name in ("left_child", "right_child", "feature"))
        left, right, column = links
        value = state["values"].ravel().copy() if value is None else value
        return cls(left, right, column, nodes["threshold"].copy(), value)

    def compiled(self, columns: int) -> Any:
        """The same tree as this version of scikit-learn builds it: NumPy is far slower to walk."""
        kind, arguments, state = _stump(columns)
        # Whatever else a version keeps in a node is copied from the stump's split or leaf.
        nodes = state["nodes"][(self.left < 0).astype(int)]
        nodes["left_child"], nodes["right_child"] = self.left, self.right
        nodes["feature"], nodes["threshold"] = self.column, self.limit
        tree = kind(*arguments)
        values = np.ascontiguousarray(self.value, float).reshape(-1, 1, 1)
        tree.__setstate__(state | {"node_count": len(nodes), "nodes": nodes, "values": values})
        return tree


@lru_cache(maxsize=8)
def _stump(columns: int) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    grown = DecisionTreeRegressor(random_state=0).fit(np.eye(2, columns), [0, 1])
    kind, arguments, state = grown.tree_.__reduce__()
    return kind, arguments, state | {"nodes": state["nodes"].copy()}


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
