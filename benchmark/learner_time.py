"""Times the learners of any commit, each in a process of its own, beside the forest.

It uses only the names that every release has had, and imports nothing else of today's code.
"""

import io
import json
import os
import resource
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from Orange.data import Table
from sklearn.ensemble import IsolationForest

from orangecontrib.anomaly import learners

ROOT = Path(__file__).resolve().parents[1]
# A small table is timed this often, and its best time counts.
SMALL_ROWS, REPEATS = 100_000, 7


def unpack(commit: str, folder: Path) -> None:
    archive = subprocess.check_output(["git", "archive", commit, "orangecontrib"], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")


def measured(source: Path, learner: str, table: Path) -> dict[str, float]:
    """With the add-on in `source`, on a file with X and y. Empty if it lacks that learner."""
    command = [sys.executable, "-P", __file__, str(source), learner, str(table)]
    return json.loads(
        subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(source)})
    )


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _measure(source: str, learner: str, table: str) -> dict[str, float]:
    assert Path(learners.__file__).is_relative_to(source), "Another copy of the add-on was loaded."
    if not hasattr(learners, learner):
        return {}
    stored = np.load(table)
    X, data = stored["X"], Table.from_numpy(None, stored["X"], stored["y"].astype(float))

    def best(job: Callable[[], object]) -> float:
        times = []
        for _ in range(REPEATS if len(X) < SMALL_ROWS else 1):
            start = time.perf_counter()
            job()
            times.append(time.perf_counter() - start)
        return min(times)

    before = _peak()
    seconds = best(lambda: getattr(learners, learner)()(data).annotate(data))
    peak = _peak()
    forest = best(lambda: IsolationForest(random_state=0).fit(X).score_samples(X))
    # A process starts with its parent's peak, which hides that of a small table.
    memory = {"peak MiB": peak} if peak > before else {}
    return {"seconds": seconds, "× forest": seconds / forest} | memory


if __name__ == "__main__":
    print(json.dumps(_measure(*sys.argv[1:])))
