"""Incident Timeline's time and memory: python -m benchmark.logs [READINGS]

A million readings of five columns unless told otherwise, beside a tenth as many and beside
Isolation Forest on the same table. Each case runs in a process of its own.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table, TimeVariable

from benchmark.data import print_table
from orangecontrib.anomaly.learners import IsolationForestLearner, LogLearner

FIRST_SECOND = 1_704_067_200


def plant(rows: int) -> Table:
    """A reading a minute: a daily rhythm, a column that follows it, a meter, a walk and noise."""
    rng, minutes = np.random.default_rng(0), np.arange(rows)
    load = 50 + 10 * np.sin(2 * np.pi * minutes / 1440) + rng.normal(0, 2, rows)
    readings = {
        "load": load,
        "heat": 2 * load + rng.normal(0, 0.5, rows),
        "meter": rng.uniform(1, 2, rows).cumsum(),
        "level": rng.normal(size=rows).cumsum(),
        "noise": rng.normal(size=rows),
    }
    readings["noise"][rng.choice(rows, rows // 10_000)] += 15
    taken = TimeVariable("taken", have_date=True, have_time=True)
    domain = Domain([taken, *map(ContinuousVariable, readings)])
    return Table.from_numpy(domain, np.c_[FIRST_SECOND + 60 * minutes, *readings.values()].round(3))


def measure(case: str, rows: int) -> dict[str, float]:
    """Both fit and score. The log's incidents are listed too, with their sentences."""
    table, start = plant(rows), time.perf_counter()
    if case == "Isolation Forest":
        IsolationForestLearner().train(table)
    else:
        fit = LogLearner().train(table)
        list(map(str, fit.estimator.incidents(fit.model.threshold)))
    seconds = time.perf_counter() - start
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return {"seconds": seconds, "MiB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit}


def main(rows: int = 1_000_000) -> None:
    results = {}
    for case, size in ("Log", rows), ("Log", rows // 10), ("Isolation Forest", rows):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            results[f"{case}, {size:,} rows"] = pool.submit(measure, case, size).result()
    print_table(results, mean=False)
    whole, tenth, forest = (result["seconds"] for result in results.values())
    print(f"Against Isolation Forest: {whole / forest:.1f} times (target: 3, and 2,048 MiB).")
    print(f"Ten times the length: {whole / tenth:.1f} times (target: 12).")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
