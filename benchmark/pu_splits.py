"""Training and test rows for the PU benchmarks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.preprocessing import StandardScaler

from benchmark.data import adbench, print_table
from support.uci import uci

MAX_TRAINING_ROWS = 4000
# Training rows and the share of them that is known normal, from Table I of Zhang et al.
PAPER_SETTINGS = {"shuttle": (32_732, 0.15), "satellite": (3_717, 0.27)}
PUBLISHED = {"prior": "penalised-l1", "seeding": "convex", "basis": "raw", "procedure": "published"}
SMALL_KINDS: dict[str, tuple[Any, ...]] = {
    "600 rows": (600, 0.1),
    "150 rows": (150, 0.1),
    "repeats": (600, 0.1, "repeats"),
    "wrong labels": (600, 0.1, "wrong"),
    "none, 60 rows": (60, 0),
    "none, 150 rows": (150, 0),
    "none, repeats": (600, 0, "repeats"),
}


@dataclass(frozen=True)
class Split:
    """A table divided for one run of a PU benchmark."""

    X: np.ndarray
    known: np.ndarray
    anomaly: np.ndarray
    test_X: np.ndarray
    test_anomaly: np.ndarray

    @property
    def prior(self) -> float:
        return float(1 - self.anomaly[~self.known].mean())

    def feedback(self, rows: np.ndarray) -> np.ndarray:
        return self.anomaly[rows]

    def f1(self, flagged: np.ndarray) -> float:
        """Of the anomaly class, on the test rows."""
        return f1_score(self.test_anomaly, flagged, zero_division=np.nan)

    def merit(self, flagged: np.ndarray) -> float:
        """F1 or, with no anomalies, the share of the test rows that is flagged."""
        return self.f1(flagged) if self.test_anomaly.any() else float(flagged.mean())

    def auc(self, scores: np.ndarray) -> float:
        return roc_auc_score(self.test_anomaly, scores)


def shuffled_split(
    X: np.ndarray, anomaly: np.ndarray, size: int, known_share: float, seed: int
) -> Split:
    """`size` training rows and half as many test rows. At most half the normal rows are known."""
    shuffled = np.random.default_rng(seed).permutation(len(X))
    training, test = shuffled[:size], shuffled[size:][: size // 2]
    normal = ~anomaly[training]
    known = normal & (np.cumsum(normal) <= min(known_share * size, normal.sum() // 2))
    scale = StandardScaler().fit(X[training]).transform
    return Split(scale(X[training]), known, ~normal, scale(X[test]), anomaly[test])


def adbench_splits(folder: Path, draws: int) -> Iterator[tuple[str, Split]]:
    """Of the tables with enough rows and anomalies for a steady F1, and up to 200 columns."""
    for name, X, anomaly in adbench(folder):
        if len(X) >= 600 and X.shape[1] <= 200 and anomaly.mean() >= 0.009:
            for seed in range(draws):
                yield (
                    name,
                    shuffled_split(X, anomaly, min(MAX_TRAINING_ROWS, 2 * len(X) // 3), 0.3, seed),
                )


def paper_split(folder: Path, name: str, seed: int) -> Split:
    X, normal, anomaly = uci(folder, name)
    return shuffled_split(
        X[normal | anomaly], anomaly[normal | anomaly], *PAPER_SETTINGS[name], seed
    )


def share_split(X: np.ndarray, anomaly: np.ndarray, share: float, seed: int) -> Split:
    """500 known-normal rows; `share` of 1,000 unlabeled and of 1,000 test rows are anomalies."""
    rng = np.random.default_rng(seed)
    count = round(1000 * share)
    normals = rng.permutation(np.flatnonzero(~anomaly))
    anomalies = rng.permutation(np.flatnonzero(anomaly))
    training = np.r_[normals[: 1500 - count], anomalies[:count]]
    test = np.r_[normals[1500:][: 1000 - count], anomalies[count:][:count]]
    scale = StandardScaler().fit(X[training]).transform
    known = np.arange(1500) < 500
    return Split(scale(X[training]), known, anomaly[training], scale(X[test]), anomaly[test])


def overlap_split(overlap: float, seed: int) -> Split:
    """One dense normal cluster and three wide anomaly clusters, in two dimensions.

    The paper does not define its overlap ratio. Here it is the share of the anomalies inside the
    circle that holds 95% of the normal rows.
    """
    rng = np.random.default_rng(seed)
    anomaly = rng.random(6000) < 0.07  # 10% of the unlabeled rows, with 30% known
    X = rng.normal(size=(len(anomaly), 2)) * np.where(anomaly, 1.5, 1)[:, None]
    angles = rng.integers(3, size=len(X)) * 2 * np.pi / 3
    outward = np.column_stack([np.cos(angles), np.sin(angles)]) * anomaly[:, None]
    radius = np.sqrt(-2 * np.log(0.05))

    def excess(offset: float) -> float:
        return np.mean(np.linalg.norm((X + offset * outward)[anomaly], axis=1) < radius) - overlap

    X = X + brentq(excess, 0, 20) * outward
    normal = ~anomaly[:600]
    known = normal & (np.cumsum(normal) <= 180)
    return Split(X[:600], known, ~normal, X[600:], anomaly[600:])


def report(
    splits: Iterator[tuple[str, Split]],
    measure: Callable[[Split], dict[str, float]],
    mean: bool = True,
) -> pd.Series:
    """Print each name's mean over its splits, and return the mean over the names."""
    names, results = zip(*((name, measure(one)) for name, one in splits), strict=True)
    table = pd.DataFrame(list(results), index=list(names)).groupby(level=0, sort=False).mean()
    print_table(table.to_dict("index"), mean)
    return table.mean()


def small_split(
    X: np.ndarray, anomaly: np.ndarray, seed: int, rows: int, share: float, flaw: str = ""
) -> Split:
    """40% of the rows are known. The unlabeled ones are also the test rows.

    With the flaw "repeats" a quarter more rows are copies; with "wrong", 3% of the labels are.
    """
    rng, count = np.random.default_rng(seed), round(rows * share)
    normals, anomalies = (rng.permutation(np.flatnonzero(own)) for own in (~anomaly, anomaly))
    drawn, known = np.r_[normals[: rows - count], anomalies[:count]], np.arange(rows) < 0.4 * rows
    if flaw == "wrong":
        known[-round(0.03 * known.sum()) :] = True
    again = np.r_[np.arange(rows), rng.integers(rows, size=rows // 4 * (flaw == "repeats"))]
    own, truth, known = (
        StandardScaler().fit_transform(X[drawn[again]]),
        anomaly[drawn[again]],
        known[again],
    )
    return Split(own, known, truth, own[~known], truth[~known])


def small_splits(folder: Path, draws: int, kinds: Iterable[str]) -> Iterator[tuple[str, Split]]:
    """Named by their kind, from the tables that have the rows for all kinds."""
    for _, X, anomaly in adbench(folder):
        if anomaly.sum() >= 60 and (~anomaly).sum() >= 600 and X.shape[1] <= 200:
            for kind, seed in product(kinds, range(draws)):
                yield kind, small_split(X, anomaly, seed, *SMALL_KINDS[kind])
