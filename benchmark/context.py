"""Values that are wrong for their context: python -m benchmark.context DATA_DIR

Average precision on real tables with planted wrong cells, and on inspected sales reports.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from outliertree import OutlierTree
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score
from sklearn.neighbors import NearestNeighbors

from benchmark.data import opened, print_table, standardise
from orangecontrib.anomaly.learners import AutoDetectorLearner, UnexpectedValuesLearner

ROWS, SHARE, MOST_VALUES = 2000, 0.02, 60


def planted(frame: pd.DataFrame, rng: np.random.Generator) -> dict[int, str]:
    """Spoil one cell in some rows, and return its column by row.

    It gets another row's value, one of a distant rank if it is a number. A third of the numbers
    get a slipped decimal point instead.
    """
    counts, spoiled = frame.nunique(), {}
    is_number = frame.dtypes.map(pd.api.types.is_numeric_dtype)
    columns = list(frame.columns[np.where(is_number, counts > 20, counts.between(3, MOST_VALUES))])
    for row in rng.choice(len(frame), max(round(SHARE * len(frame)), 10), replace=False).tolist():
        name = spoiled[row] = rng.choice([own for own in columns if pd.notna(frame.at[row, own])])
        values = frame[name].dropna()
        if is_number[name]:
            frame[name] = frame[name].astype(float)
            others = values[(values.rank() - values.rank()[row]).abs() > len(values) / 3]
            slipped = values[row] * 10.0 ** rng.choice([-1, 1])
            frame.at[row, name] = (
                slipped if slipped and rng.random() < 1 / 3 else rng.choice(others)
            )
        else:
            frame.at[row, name] = rng.choice(values[values != values[row]])
    return spoiled


def peer_matrix(frame: pd.DataFrame) -> np.ndarray:
    numbers = frame.select_dtypes("number")
    words = frame.drop(columns=numbers.columns)
    common = words.apply(lambda own: own.where(own.isin(own.value_counts().index[:MOST_VALUES])))
    parts = [pd.get_dummies(common.astype(object))] if words.shape[1] else []
    return np.hstack([standardise(numbers.fillna(numbers.median()).fillna(0)), *parts]).astype(
        float
    )


def outlier_tree(frame: pd.DataFrame) -> np.ndarray:
    """It scores only the rows that it flags, the lowest being the oddest."""
    few = [name for name in frame if frame[name].dtype != object or frame[name].nunique() <= 200]
    found = OutlierTree().fit(frame[few], outliers_print=0, return_outliers=True)
    return -found["outlier_score"].astype(float).fillna(np.inf).clip(upper=1e9).to_numpy()


def measure(frame: pd.DataFrame, truth: pd.Series, spoiled: dict[int, str]) -> dict[str, float]:
    table, X, judged = opened(frame), peer_matrix(frame), truth.notna().to_numpy()
    scores = {"forest": -IsolationForest(random_state=0).fit(X).score_samples(X)}
    if len(X) <= ROWS:
        scores["10 neighbours"] = NearestNeighbors(n_neighbors=10).fit(X).kneighbors()[0].mean(1)
    scores["outliertree"] = outlier_tree(frame)
    scores["Automatic"] = AutoDetectorLearner().train(table).scores
    start, fit = time.perf_counter(), UnexpectedValuesLearner().train(table)
    scores["Unexpected"], seconds = fit.scores, time.perf_counter() - start
    figures = {
        name: average_precision_score(truth[judged], np.nan_to_num(own[judged]))
        for name, own in scores.items()
    }
    if spoiled:
        named = [own[0].column if own else "" for own in fit.model.explain(table[list(spoiled)])]
        figures["right cell"] = np.mean(np.equal(named, list(spoiled.values())))
    return figures | {"seconds": seconds}


def main(folder: str) -> None:
    rows = {}
    for path in sorted(Path(folder, "ordinary").glob("*.csv*")):
        runs = []
        for seed in range(2):
            frame = (
                pd.read_csv(path).sample(frac=1, random_state=seed, ignore_index=True)[:ROWS].copy()
            )
            spoiled = planted(frame, np.random.default_rng(seed))
            runs.append(measure(frame, pd.Series(frame.index.isin(spoiled)), spoiled))
        rows[path.name.partition(".")[0]] = pd.DataFrame(runs).mean().to_dict()
    print_table(rows)
    sales = pd.read_csv(Path(folder, "sales.csv.gz"))
    truth = sales.pop("anomaly")
    print_table({"sales": measure(sales, truth, {})}, mean=False)


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        main(*sys.argv[1:])
