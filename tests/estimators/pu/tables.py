"""Small synthetic tables, and the estimators to try on them."""

from typing import NamedTuple

import numpy as np

from orangecontrib.anomaly.estimators.pu import (
    LPU,
    BaggingPU,
    BoostedPU,
    ConvexPU,
    SelfLearningPU,
    SpyEM,
)

SCORERS = [ConvexPU, SelfLearningPU, BoostedPU, SpyEM, LPU, BaggingPU]
PUBLISHED = {"prior": "penalised-l1", "seeding": "convex", "basis": "raw", "procedure": "published"}


class Table(NamedTuple):
    X: np.ndarray
    known: np.ndarray
    anomaly: np.ndarray

    @property
    def prior(self):
        return 1 - self.anomaly[~self.known].mean()


def blobs(known=80, normal=135, anomalies=15, gap=6.0, seed=0):
    """Known-normal rows, unlabeled normal rows, then anomalies `gap` SD away, in two columns."""
    X = np.random.default_rng(seed).normal(size=(known + normal + anomalies, 2))
    rows = np.arange(len(X))
    anomaly = rows >= known + normal
    X[anomaly] += gap / np.sqrt(2)
    return Table(X, rows < known, anomaly)


def with_unlabeled(table, rows):
    """The table with further rows at its end, which are anomalies."""
    added = np.ones(len(rows), bool)
    return Table(np.r_[table.X, rows], np.r_[table.known, ~added], np.r_[table.anomaly, added])
