"""The default PU procedure with one part removed or one constant changed."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmark.data import print_table
from benchmark.pu_splits import Split, adbench_splits, small_splits
from orangecontrib.anomaly.estimators.neighbours.known import DistanceToKnown
from orangecontrib.anomaly.estimators.pu import (
    SelfLearningPU,
    belief,
    estimator,
    evidence,
    mixture,
    sample,
)

KINDS = "600 rows", "150 rows", "wrong labels", "none, 60 rows"


def _plain_sum(views: np.ndarray, *_: Any) -> np.ndarray:
    return views.sum(axis=1)


# Each is a list of (object, attribute, value).
CHANGES: dict[str, list[tuple[Any, str, Any]]] = {
    "default": [],
    **{f"no {name} view": [] for name in evidence.WEIGHTS},
    "four steps": [],
    "fixed view weights": [(module, "weigh_views", _plain_sum) for module in (sample, belief)],
    "no rule for remote rows": [(DistanceToKnown, "remoteness", lambda _, far: 0 * far)],
    "no odds for a gap": [(mixture, "GAP_ODDS", 0)],
    "no wrong labels": [(mixture, "MISLABELLING", {0.0: 1})],
    "one ROC shape": [
        (mixture, "CURVE_WEIGHTS", mixture.CURVE_WEIGHTS * np.resize([1e-9, 1, 1e-9], 39))
    ],
    "large shares as likely": [(mixture, "LARGE_WEIGHT", 100.0)],
    "no odds for none": [(mixture, "FEW_KNOWN", 0)],
    "lowest chance 0.15 higher": [(mixture, "MIN_CHANCE", mixture.MIN_CHANCE + 0.15)],
}


def _merits(split: Split) -> dict[str, float]:
    drawn, merits = sample.draw_sample(split.X, split.known, 0), {}
    for name, changes in CHANGES.items():
        # The views take most of the time, and no change alters them.
        own = replace(drawn)
        kept = [name != f"no {view} view" for view in evidence.WEIGHTS]
        views = drawn.views[:, kept]
        vars(own).update(_measured=drawn._measured, views=views / (views.sum(axis=1).std() or 1))
        # A grid that was built with other constants must not be used again.
        mixture.cached_grid_for.cache_clear()
        with ExitStack() as stack:
            for change in (*changes, (estimator, "draw_sample", lambda *_, own=own: own)):
                stack.enter_context(patch.object(*change))
            model = SelfLearningPU(steps=4 if name == "four steps" else None)
            flagged = model.fit(split.X, split.known).predict(split.test_X) == -1
        merits[name] = split.merit(flagged)
    return merits


def ablation(folder: Path, draws: int = 1) -> None:
    """F1, or the share flagged where there are no anomalies, with one thing changed."""
    large = (("large", split) for _, split in adbench_splits(folder, draws))
    kinds, splits = zip(*chain(large, small_splits(folder, draws, KINDS)), strict=True)
    table = pd.DataFrame(map(_merits, splits), kinds).groupby(level=0, sort=False).mean()
    print_table(table.to_dict(), mean=False)
