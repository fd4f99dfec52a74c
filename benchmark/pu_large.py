"""The PU benchmarks on large tables: what sampling loses, and what a fit costs."""

import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmark import pu_peers as peers
from benchmark.data import adbench_table, print_table
from benchmark.pu_splits import Split, paper_split, report, shuffled_split
from orangecontrib.anomaly.estimators.pu import ClassPrior, ConvexPU, SelfLearningPU, forest, sample

FULL_ROWS = 150_000


def sampling(folder: Path, draws: int = 1) -> None:
    """AUC on large tables, fitted on the default sample and on every training row."""

    def auc(split: Split) -> float:
        return split.auc(SelfLearningPU().fit(split.X, split.known).outlier_score(split.test_X))

    def measure(split: Split) -> dict[str, float]:
        sampled = auc(split)
        with (
            patch.multiple(sample, MAX_KNOWN=FULL_ROWS, MAX_UNLABELED=FULL_ROWS),
            patch.object(forest, "MAX_DRAWS", FULL_ROWS),
        ):
            return {"sampled": sampled, "full": auc(split)}

    splits = (
        (name, shuffled_split(*adbench_table(folder, name), FULL_ROWS, 0.3, seed))
        for name in ("cover", "http")
        for seed in range(draws)
    )
    report(splits, measure, mean=False)


def cost(folder: Path, draws: int = 3) -> None:
    """Prior, pretraining and self-learning on the paper's Shuttle rows, against one forest."""
    split = paper_split(folder, "shuttle", 0)

    def timed(fit: Callable[..., object], labels: np.ndarray) -> np.ndarray:
        times = []
        for _ in range(draws):
            start = np.array([time.perf_counter(), time.process_time()])
            fit(split.X, labels)
            times.append([time.perf_counter(), time.process_time()] - start)
        return np.median(times, axis=0)

    whole = SelfLearningPU(seeding="convex")
    seconds = {
        "chain in one fit": timed(whole.fit, split.known),
        "ClassPrior": timed(ClassPrior().fit, split.known),
        "ConvexPU, prior given": timed(ConvexPU(whole.prior_).fit, split.known),
    }
    seconds["all three fits"] = np.sum(list(seconds.values()), axis=0)
    seconds["forest"] = timed(peers.forest().fit, split.anomaly)
    for name in ("chain in one fit", "all three fits"):
        seconds[f"{name} / forest"] = seconds[name] / seconds["forest"]
    print_table({name: {"wall": s[0], "CPU": s[1]} for name, s in seconds.items()}, mean=False)
