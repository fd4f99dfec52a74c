"""Whether the PU estimates can be trusted. The tables alternate between two halves.

The constants behind the intervals were chosen on the first half alone.
"""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmark.data import adbench
from benchmark.pu_splits import Split, shuffled_split, small_split
from orangecontrib.anomaly.estimators import ClassPrior, SelfLearningPU

FEWEST_FLAGS = 20
# A clean table has many flags from this share of its unlabeled rows on.
MANY = 0.1


def interval_figures(split: Split) -> list[tuple[str, float]]:
    low, high = ClassPrior().fit(split.X, split.known).interval_
    figures = [("prior: interval holds", low <= split.prior <= high), ("prior: width", high - low)]
    model = SelfLearningPU().fit(split.X, split.known)
    for name, curve, X, anomaly in (
        ("training", model.quality_, split.X[~split.known], split.anomaly[~split.known]),
        ("new", model.fresh_quality_, split.test_X, split.test_anomaly),
    ):
        scores = model.outlier_score(X)
        for threshold in model.threshold_ * np.array([0.5, 1, 2]):
            flagged = scores > threshold
            if flagged.sum() >= FEWEST_FLAGS:
                at = curve.at(threshold, flagged.sum(), len(X), name == "training")
                holds = round(at.fewest) <= (~anomaly[flagged]).sum() <= round(at.most)
                figures += [
                    (f"false alarms, {name}: range holds", holds),
                    (f"false alarms, {name}: width / flags", (at.most - at.fewest) / at.flagged),
                    (f"precision, {name}: error", abs(at.precision - anomaly[flagged].mean())),
                ]
    return figures


def table_figures(X: np.ndarray, anomaly: np.ndarray, draws: int) -> list[tuple[str, float]]:
    figures = []
    for seed in range(draws):
        if anomaly.mean() >= 0.009 and 2 * seed < draws:
            figures += interval_figures(
                shuffled_split(X, anomaly, min(2000, 2 * len(X) // 3), 0.3, seed)
            )
        for rows, share in (600, 0.1), (150, 0.1), (60, 0), (150, 0), (500, 0):
            if anomaly.sum() >= 60 or not share:
                split = small_split(X, anomaly, seed, rows, share)
                merit = split.merit(
                    SelfLearningPU().fit(split.X, split.known).predict(split.test_X) == -1
                )
                figures.append(
                    (f"F1, {rows} rows", merit) if share else ("clean: many flags", merit > MANY)
                )
    return figures


def trust(folder: Path, draws: int = 6) -> None:
    """The intervals, the estimated precision, small tables and clean ones."""
    tables = [(X, y) for _, X, y in adbench(folder) if (~y).sum() >= 540 and X.shape[1] <= 200]
    with ProcessPoolExecutor(2) as pool:
        found = pool.map(table_figures, *zip(*tables, strict=True), [draws] * len(tables))
        rows = [
            (("tuned on", "left out")[at % 2], *figure)
            for at, figures in enumerate(found)
            for figure in figures
        ]
    print(
        pd.DataFrame(rows)
        .astype({2: float})
        .pivot_table(values=2, index=1, columns=0)
        .rename_axis(None)
        .round(3)
        .to_string()
    )
