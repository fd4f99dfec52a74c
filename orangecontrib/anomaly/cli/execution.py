"""Handing partitions to Dask: a few at a time, so that memory stays flat, and in order."""

import sys
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from itertools import islice
from typing import TypeVar

import dask
from dask.system import CPU_COUNT

from ..estimators.checks import DataError

Result = TypeVar("Result")
# Enough that a thread finds its next partition waiting.
PARTITIONS_A_THREAD = 3
# Beyond this, threads mostly wait for Python's lock while their partitions fill memory.
MOST_LOCAL_THREADS = 8


def _key() -> str:
    """Dask would derive a name from the task's repr, which spells out the whole model."""
    return f"orange-anomaly-{uuid.uuid4().hex}"


def on_this_machine(tasks: Iterator[Callable[[], Result]]) -> Generator[Result, None, None]:
    """Dask's threads start at once and, unlike a local cluster, open no port to other users."""
    threads = min(CPU_COUNT, MOST_LOCAL_THREADS)
    while batch := list(islice(tasks, PARTITIONS_A_THREAD * threads)):
        calls = [dask.delayed(task, name=_key())(dask_key_name=_key()) for task in batch]
        yield from dask.compute(*calls, scheduler="threads", num_workers=threads)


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
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)
        pending: deque = deque()
        for task in tasks:
            pending.append(client.submit(task, key=_key()))
            # Asked each time, since workers come and go.
            room = PARTITIONS_A_THREAD * max(sum(client.nthreads().values()), 1)
            while len(pending) >= room:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
