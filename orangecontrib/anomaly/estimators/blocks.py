"""Row-wise work in blocks: bounded memory, every core, and a checkpoint between blocks."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from .progress import checkpoint

THREADS = min(os.cpu_count() or 1, 8)
# On a table of fewer rows, threads only wait for each other.
THREADED_ROWS = 1_000
# The same for a few passes over one column.
LONG_COLUMN = 50_000

RowFunction = Callable[[np.ndarray], np.ndarray]
Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Constant:
    """The same value for every row."""

    value: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.full(len(X), self.value)


@dataclass(frozen=True)
class OneColumn:
    """The value of one column, as a score function."""

    index: int

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return X[:, self.index].copy()


class _SingleThreadedBlas:
    """The limit is process-wide, so of overlapping fits only the last to end may lift it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    @cached_property
    def _pools(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._pools.limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_SINGLE_THREADED = _SingleThreadedBlas()


def single_threaded_blas() -> AbstractContextManager[None]:
    """Small matrix products lose more by waking BLAS threads than they gain.

    Every call into scikit-learn belongs inside it too. k-means and the neighbour search set the
    limit and put back what they found, which outside may be another fit's limit, since lifted.
    """
    return _SINGLE_THREADED


def map_blocks(function: RowFunction, X: np.ndarray, block_rows: int) -> np.ndarray:
    """Apply a row-wise function to blocks of X in threads, and join the results.

    Choose `block_rows` so that a block takes well under a second: Cancel waits for it.
    """
    if len(X) <= block_rows:
        checkpoint()
        return function(X)
    blocks = [X[start : start + block_rows] for start in range(0, len(X), block_rows)]
    return np.concatenate(map_tasks(function, blocks))


def shared_evenly(rows: int, most: int, fewest: int) -> int:
    """The rows in a block, within these limits, that leave no thread idle."""
    return max(min(-(-rows // THREADS), most), fewest)


def map_tasks(
    function: Callable[[Task], Result], tasks: list[Task], threaded: bool = True
) -> list[Result]:
    """Run the tasks, in threads unless told otherwise, with a checkpoint after each."""
    results = []
    with single_threaded_blas():
        pool = ThreadPoolExecutor(THREADS)
        try:
            for result in (pool.map if threaded else map)(function, tasks):
                results.append(result)
                checkpoint(len(results) / len(tasks))
        finally:
            pool.shutdown(cancel_futures=True)
    return results
