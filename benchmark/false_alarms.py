"""False alarms with few known-normal rows: python -m benchmark.false_alarms DATA_DIR"""

import sys
import warnings

import numpy as np
import pandas as pd

from benchmark.data import opened, real_tables
from orangecontrib.anomaly import learners

KNOWN, FAR, ROWS, DRAWS = 40, 4, 400, 3
METHODS = (
    learners.RobustOCSVMLearner,
    learners.EtaOCSVMLearner,
    learners.AutoDetectorLearner,
    learners.SelfLearningPULearner,
)


def move_last_rows(frame: pd.DataFrame) -> bool:
    """Put them one whole range above the top of up to three measurements, if there are any."""
    numbers = frame.select_dtypes("float").dropna(axis="columns")
    measured = numbers.loc[:, (numbers.nunique() > 30) & (numbers % 1).any()].iloc[:, :3]
    for name, values in measured.items():
        frame.loc[frame.index[-FAR:], name] = values.max() + np.ptp(values)
    return not measured.empty


def main(folder: str) -> None:
    trials = []
    for number, (_, whole) in enumerate(real_tables(folder, "wild")):
        for seed in range(1, DRAWS + 1):
            frame = whole.sample(min(len(whole), ROWS), random_state=seed, ignore_index=True)
            has_far_rows, table = move_last_rows(frame), opened(frame)
            for method in METHODS:
                fit = method(known_normal=table[:KNOWN]).train(table)
                flags = fit.scores > fit.model.threshold
                share = flags[KNOWN:-FAR].mean()
                trials.append(
                    {
                        "method": fit.model.name,
                        "half": "held out" if number % 2 else "design",
                        "flagged": share,
                        "over a tenth": float(share > 0.1),
                        "far rows found": flags[-FAR:].mean() if has_far_rows else np.nan,
                    }
                )
    print(pd.DataFrame(trials).groupby(["method", "half"]).mean().round(3).to_string())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(sys.argv[1])
