"""Write models with the parts that `stored_files` lacks: python -m scripts.stored_parts NEW_FOLDER

These parts need a large table or a long series. As with `stored_files`, use the libraries of
Orange 3.39's installers, and never replace a folder.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from Orange.data import Table

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.storage.tags import ARGUMENTS

# The row that is odd in each table, and the rows that are kept of a table that is no log.
ODD, KEPT = 100, 200


def orders() -> pd.DataFrame:
    """With a sum, a rare type that is flagged as a whole, and a weak curve for a pilot forest."""
    rng, rows = np.random.default_rng(0), 6_000
    net, tax, size = rng.normal([[50], [10], [0]], [[8], [2], [1]], (3, rows)).round(2)
    weight = (20 + np.cos(2 * size) / 2 + rng.normal(size=rows)).round(2)
    kind = np.where(np.arange(rows) < 20, "Sample", "Sale")
    frame = pd.DataFrame({"type": kind, "net": net, "tax": tax, "gross": (net + tax).round(2)})
    frame.loc[ODD, "gross"] += 3
    weight[:20] += np.resize([12, -12], 20)
    return frame.assign(size=size, weight=weight)


def monthly() -> pd.DataFrame:
    """Twelve years that grow, with a season."""
    months = np.arange(144)
    noise = np.random.default_rng(0).normal(0, 0.02, 144)
    sales = 100 * np.exp(months / 60 + np.sin(months * np.pi / 6) / 4 + noise)
    sales[ODD] /= 2
    return pd.DataFrame({"month": pd.date_range("2010", periods=144, freq="MS"), "sales": sales})


def hourly() -> pd.DataFrame:
    """Three weeks that are noisier by day than by night."""
    hours = np.arange(504)
    load = 50 + np.random.default_rng(0).normal(0, np.where(hours % 24 < 8, 0.3, 4))
    load[ODD] += 30
    return pd.DataFrame(
        {"time": pd.Timestamp("2025-03-03") + pd.to_timedelta(hours, "h"), "load": load}
    )


def events() -> pd.DataFrame:
    """Requests at uneven times, with a burst."""
    rng = np.random.default_rng(0)
    seconds = np.sort(np.r_[rng.uniform(0, 4e5, 1_500), rng.uniform(3e5, 3e5 + 600, 100)])
    times = pd.Timestamp("2025-03-03") + pd.to_timedelta(seconds.round(), "s")
    delays = rng.normal(80, 5, len(times)).round(1)
    delays[ODD] = 400
    return pd.DataFrame({"time": times, "delay": delays})


def main(folder: Path) -> None:
    folder.mkdir(parents=True)
    (folder / "tags.json").write_text(json.dumps({t: list(a) for t, a in ARGUMENTS.items()}))
    expected = {}
    for build, learner, column in (
        (orders, learners.UnexpectedValuesLearner(), "gross"),
        (monthly, learners.LogLearner(), "sales"),
        (hourly, learners.LogLearner(), "load"),
        (events, learners.LogLearner(limits={"delay": (None, 300)}), "delay"),
    ):
        frame, name = build().round(2), build.__name__
        path = folder / f"{name}.csv"
        frame.to_csv(path, index=False)
        model = learner(Table(str(path)))
        if not model.reads_neighbours:
            frame[:KEPT].to_csv(path, index=False)
        (folder / f"{name}.pkcls").write_bytes(pickle.dumps(model))
        expected[name] = {"data": path.name, "reason": (ODD, column), "threshold": model.threshold}
        expected[name]["scores"] = model.score(Table(str(path))).round(8).tolist()
    (folder / "models.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
