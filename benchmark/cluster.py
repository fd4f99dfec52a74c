"""orange-anomaly on a cluster: python -m benchmark.cluster [--rows N]

Scores a tenth of the rows and then all of them, with one worker and with two. Each worker is
held to one core on Linux, since scoring would otherwise use them all.
"""

import argparse
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
from Orange.data import ContinuousVariable, Domain, Table

from benchmark.data import print_table
from benchmark.loopback import loopback_cluster
from orangecontrib.anomaly.learners import AutoDetectorLearner, RobustOCSVMLearner

COLUMNS = [f"sensor {number}" for number in range(10)]
LEARNERS = {"automatic": AutoDetectorLearner, "robust": RobustOCSVMLearner}
TRAINING_ROWS = 10_000
ROWS_AT_A_TIME = 100_000


def readings(rng: np.random.Generator, rows: int) -> np.ndarray:
    """Normal noise; one row in a hundred has four times the spread."""
    spread = np.where(rng.random((rows, 1)) < 0.01, 4, 1)
    return (spread * rng.normal(size=(rows, len(COLUMNS)))).round(4)


def write_input(path: Path, rows: int) -> None:
    rng = np.random.default_rng(1)
    with path.open("wb") as file:
        for start in range(0, rows, ROWS_AT_A_TIME):
            X = readings(rng, min(ROWS_AT_A_TIME, rows - start))
            table = pa.table([start + np.arange(len(X)), *X.T], ["id", *COLUMNS])
            pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=not start))


def write_model(path: Path, method: str) -> None:
    domain = Domain([ContinuousVariable(name) for name in COLUMNS])
    table = Table.from_numpy(domain, readings(np.random.default_rng(0), TRAINING_ROWS))
    path.write_bytes(pickle.dumps(LEARNERS[method]()(table)))


def measure(model: Path, source: Path, rows: int, worker_count: int) -> dict[str, float]:
    output = source.with_name("scored.csv")
    with loopback_cluster(worker_count) as (client, workers):
        if psutil.LINUX:
            cores = psutil.Process().cpu_affinity()
            for number, worker in enumerate(workers):
                for thread in worker.threads():
                    psutil.Process(thread.id).cpu_affinity([cores[number % len(cores)]])
        arguments = ["score", model, source, "-o", output, "--scheduler", client.scheduler.address]
        start = time.perf_counter()
        command = psutil.Popen(
            [sys.executable, "-m", "orangecontrib.anomaly.cli", *arguments],
            stdout=subprocess.DEVNULL,
        )
        # The scheduler runs in this process.
        watched = {"worker": workers, "command": [command], "scheduler": [psutil.Process()]}
        peaks = dict.fromkeys(watched, 0)
        while command.poll() is None:
            for role, processes in watched.items():
                peaks[role] = max(peaks[role], *(p.memory_info().rss for p in processes))
            time.sleep(0.1)
        seconds = time.perf_counter() - start
    if command.returncode:
        raise SystemExit("The command failed.")
    if not np.array_equal(pd.read_csv(output, usecols=["id"])["id"], np.arange(rows)):
        raise SystemExit("The output does not hold every row once, in order.")
    output.unlink()
    return {"seconds": seconds} | {f"{role} MiB": peak / 2**20 for role, peak in peaks.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--method", choices=LEARNERS, default="automatic")
    options = parser.parse_args()
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        model, source = Path(folder, "model.pkcls"), Path(folder, "readings.csv")
        write_model(model, options.method)
        for rows in (options.rows // 10, options.rows):
            write_input(source, rows)
            for workers in (1, 2):
                results[f"{rows:,} rows, workers: {workers}"] = measure(
                    model, source, rows, workers
                )
    print_table(results, mean=False)


if __name__ == "__main__":
    main()
