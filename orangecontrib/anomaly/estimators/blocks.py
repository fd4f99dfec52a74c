"""Row-wise work in blocks: bounded memory, every core, and a checkpoint between blocks."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from .progress import checkpoint

THREADS = min(os.cpu_count() or 1, 8)


@cache
def _native_pools() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[object]:
    """Small matrix products lose more by waking BLAS threads than they gain."""
    return _native_pools().limit(limits=1, user_api="blas")


def map_blocks(
    function: Callable[[np.ndarray], np.ndarray], X: np.ndarray, block_rows: int
) -> np.ndarray:
    """Apply a row-wise function to blocks of X in threads, and join the results.

    Choose `block_rows` so that a block takes well under a second: Cancel waits for it.
    """
    if len(X) <= block_rows:
        checkpoint()
        return function(X)
    blocks = [X[start : start + block_rows] for start in range(0, len(X), block_rows)]
    results = []
    with single_threaded_blas():
        pool = ThreadPoolExecutor(THREADS)
        try:
            for result in pool.map(function, blocks):
                results.append(result)
                checkpoint(len(results) / len(blocks))
        finally:
            pool.shutdown(cancel_futures=True)
    return np.concatenate(results)
