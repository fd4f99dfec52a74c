"""Reading a large CSV file: python -m benchmark.reading [ROWS]

`read_table` and Orange's File read a million rows of 10 columns, unless told otherwise. Each runs
in a process of its own, and the memory is that process's peak in MiB.
"""

import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from Orange.data import Table

from orangecontrib.anomaly.files import read_table

READERS = {"read_table": read_table, "File": Table}


def numbers(rows: int) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(100, 30, (rows, 10)).round(4)
    return pd.DataFrame(values).add_prefix("sensor ")


def payments(rows: int) -> pd.DataFrame:
    rng, start = np.random.default_rng(0), pd.Timestamp("2025-01-01")
    return pd.DataFrame(
        {
            "Invoice": [f"INV-{row:08}" for row in range(rows)],
            "Vendor": [f"{code:05}" for code in rng.integers(5_000, size=rows)],
            "Date": start + pd.to_timedelta(rng.integers(365, size=rows), "D"),
            "Entered": start + pd.to_timedelta(rng.integers(3e7, size=rows), "s"),
            "Amount": rng.lognormal(6, 1, rows).round(2),
            "Tax": rng.lognormal(3, 1, rows).round(2),
            "Quantity": rng.integers(1, 50, rows),
            "Weight": rng.normal(70, 9, rows).round(1),
            "Site": rng.choice(["north", "south", "east", "west"], rows),
            "Terms": rng.choice(["net 30", "net 60", "cash"], rows),
        }
    )


def measured(reader: str, path: str) -> dict[str, float]:
    process, sizes, done = psutil.Process(), [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start, worked = time.perf_counter(), time.process_time()
    rows = len(READERS[reader](path))
    done.set()
    seconds, cpu = time.perf_counter() - start, time.process_time() - worked
    return {"rows": rows, "seconds": seconds, "CPU seconds": cpu, "MiB": max(sizes) / 2**20}


def main(rows: int = 1_000_000) -> None:
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for make in (numbers, payments):
            make(rows).to_csv(path := Path(folder, "table.csv"), index=False)
            for reader in READERS:
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    results[make.__name__, reader] = pool.submit(
                        measured, reader, str(path)
                    ).result()
    print(pd.DataFrame(results).T.round(1).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
