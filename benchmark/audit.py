"""Audit Tests' time and memory: python -m benchmark.audit [ROWS]

A million payments unless told otherwise, beside Isolation Forest on the same table; and one party
with 100,000 equal payments, beside a tenth as many. Each case runs in a process of its own.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from Orange.data import (
    ContinuousVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)

from benchmark.data import print_table
from orangecontrib.anomaly.audit import AuditTests
from orangecontrib.anomaly.learners import IsolationForestLearner
from orangecontrib.anomaly.widgets.audit.job import run_tests

LIMIT, EQUAL_ROWS = 5_000, 100_000
FIRST_DAY, DAY = 20_089, 86_400


def as_table(
    vendors: np.ndarray, days: np.ndarray, numbers: np.ndarray, amounts: np.ndarray
) -> Table:
    date = TimeVariable("Date", have_date=True)
    domain = Domain(
        [ContinuousVariable("VendorNum"), date, ContinuousVariable("Amount")],
        metas=[StringVariable("InvNum")],
    )
    texts = np.array([f"A{number}" for number in numbers.tolist()], object)
    columns = np.column_stack([vendors, (FIRST_DAY + days) * DAY, amounts])
    return Table.from_numpy(domain, columns, metas=texts[:, None])


def ledger(rows: int) -> Table:
    """A few busy vendors and many quiet ones. A third pay fixed prices, and 1% are repeats."""
    rng = np.random.default_rng(0)
    vendors = 1_000 + (rows / 20 * rng.random(rows) ** 3).astype(int)
    amounts = rng.lognormal(5, 1.6, rows).round(2)
    amounts[::3] = 19.5 * rng.integers(1, 12, len(amounts[::3])) + vendors[::3] % 50
    columns = vendors, rng.integers(365, size=rows), rng.integers(10**8, size=rows), amounts
    repeated = rng.choice(rows, (2, rows // 100), replace=False)
    for column in columns:
        column[repeated[0]] = column[repeated[1]]
    return as_table(*columns)


def one_party(rows: int) -> Table:
    counted = np.arange(rows)
    return as_table(np.full(rows, 1_000), counted % 365, counted, np.full(rows, 2_600.5))


def measure(case: str, rows: int) -> dict[str, float]:
    """Audit Tests does all that its widget does, and the forest fits and scores."""
    table = one_party(rows) if case == "One party" else ledger(rows)
    start = time.perf_counter()
    if case == "Isolation Forest":
        IsolationForestLearner().train(table)
    else:
        run_tests(AuditTests(LIMIT), table, None)
    seconds = time.perf_counter() - start
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return {"seconds": seconds, "MiB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit}


def main(rows: int = 1_000_000) -> None:
    cases = [("Audit Tests", rows), ("Isolation Forest", rows)]
    cases += [("One party", EQUAL_ROWS), ("One party", EQUAL_ROWS // 10)]
    results = {}
    for case, size in cases:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            results[f"{case}, {size:,} rows"] = pool.submit(measure, case, size).result()
    print_table(results, mean=False)
    audit, forest, many, few = (result["seconds"] for result in results.values())
    print(f"Against Isolation Forest: {audit / forest:.1f} times (target: 3, and 2,048 MiB).")
    print(f"Ten times the equal payments: {many / few:.1f} times (quadratic would be 100).")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
