"""Running partitions side by side: a few at a time, so that memory stays flat, and in order."""

import os
import sys
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from ..estimators.checks import DataError
from .console import inform

Result = TypeVar("Result")
# Enough that a thread finds its next partition waiting.
PARTITIONS_A_THREAD = 3
# Beyond this, threads mostly wait for Python's lock while their partitions fill memory.
MOST_LOCAL_THREADS = 8


def on_this_machine(tasks: Iterator[Callable[[], Result]]) -> Generator[Result, None, None]:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    threads = min(cores, MOST_LOCAL_THREADS)
    pool = ThreadPoolExecutor(threads)
    try:
        yield from _in_order(map(pool.submit, tasks), lambda: threads)
    finally:
        pool.shutdown(cancel_futures=True)


def on_cluster(
    tasks: Iterator[Callable[[], Result]], address: str
) -> Generator[Result, None, None]:
    """A task carries its rows, so the scheduler can give a lost worker's share to another."""
    from distributed import Client

    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(f"No Dask scheduler answers at {address} ({error}).") from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        if not client.nthreads():
            inform(f"Waiting for a worker to join {address}.")
        # Dask would derive a key from the task's repr, which spells out the whole model.
        futures = (client.submit(task, key=f"orange-anomaly-{uuid.uuid4().hex}") for task in tasks)
        yield from _in_order(futures, lambda: sum(client.nthreads().values()))


def _in_order(futures: Iterator[Any], threads: Callable[[], int]) -> Iterator[Any]:
    """Taking a future starts its task. `threads` is asked each time, since workers come and go."""
    pending: deque = deque()
    for future in futures:
        pending.append(future)
        room = PARTITIONS_A_THREAD * max(threads(), 1)
        while len(pending) >= room:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
