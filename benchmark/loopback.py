"""A Dask scheduler with worker processes, reachable from this machine only."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import psutil
from distributed import Client, LocalCluster

HOST = "127.0.0.1"


@contextmanager
def loopback_cluster(count: int) -> Iterator[tuple[Client, list[psutil.Popen]]]:
    """A client, and `count` one-thread workers. Nothing restarts a worker that is killed."""
    with ExitStack() as stack:
        cluster = stack.enter_context(
            LocalCluster(
                n_workers=0,
                host=HOST,
                dashboard_address=f"{HOST}:0",
                scheduler_kwargs={"dashboard": False},
            )
        )
        command = [
            *(sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address),
            *("--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"),
            *("--no-nanny", "--nthreads", "1", "--preload", "orangecontrib.anomaly.cli.job"),
        ]
        workers = [psutil.Popen(command, stderr=subprocess.DEVNULL) for _ in range(count)]
        stack.callback(_stop, workers)
        client = stack.enter_context(Client(cluster, set_as_default=False))
        client.wait_for_workers(count, timeout=300)
        yield client, workers


def _stop(workers: list[psutil.Popen]) -> None:
    for worker in workers:
        if worker.is_running():
            worker.kill()
        worker.wait()
