"""The automatic prior: a posterior over the anomaly share, from the ranks of the known rows.

Rank all rows by an out-of-sample score. Known-normal rows are a random part of the normal rows,
so they thin out where anomalies gather. How they thin out depends on the anomaly share and on the
score's ROC curve, which is taken as binormal: on a scale where the normal rows' scores are N(0, 1),
the anomalies' are N(μ, σ²).
"""

from itertools import product

import numpy as np
from scipy.special import ndtr
from sklearn.isotonic import isotonic_regression

from .estimate import Curve, Estimate

SHARES = np.r_[0, np.geomspace(0.001, 0.1, 25), np.arange(0.11, 0.995, 0.0125)]
SEPARATIONS = np.array([0.75, 1, 1.25, 1.5, 1.75, 2, 2.3, 2.6, 3, 3.5, 4, 5])
# Each σ with its weight beforehand. A wide σ lets many anomalies pass unseen among normal rows.
SPREADS = {0.7: 2, 1.0: 2, 1.4: 1}
# Beforehand each order of magnitude of the share is as likely as the next, down to about this.
RARE = 0.005
BINS = 30
# The chance that an answer goes against the model whatever the row's rank.
SURPRISE = 0.02

_cuts = np.linspace(7, -5, 121)
_FALSE_ALARMS = np.r_[0, ndtr(-_cuts), 1]
_ROC_CURVES = [
    np.maximum(np.r_[0, ndtr((separation - _cuts) / spread), 1], _FALSE_ALARMS)
    for separation, spread in product(SEPARATIONS, SPREADS)
]
_LOG_PRIOR = np.log(
    np.outer(
        np.gradient(SHARES) / (SHARES + RARE),
        np.outer(np.gradient(SEPARATIONS), list(SPREADS.values())),
    )
)


class Mixture:
    """What each anomaly share and ROC curve predicts for bins of ranks, most anomalous first."""

    def __init__(self, known: np.ndarray) -> None:
        self.known = known
        rows = len(known)
        edges = np.r_[np.geomspace(1, rows, BINS), np.linspace(0, rows, BINS + 1)]
        self.edges = np.unique(edges.round())
        anomalies = SHARES * (~known).sum()
        found = [
            [
                np.interp(self.edges, (rows - count) * _FALSE_ALARMS + count * roc, count * roc)
                for roc in _ROC_CURVES
            ]
            for count in anomalies
        ]
        anomalous = np.clip(np.diff(found) / np.diff(self.edges), 0, 1)
        revealed = (known.sum() / (rows - anomalies))[:, None, None]
        chance_known = np.clip(revealed * (1 - anomalous), 1e-3 * known.mean(), 1 - 1e-9)
        self.log_known, self.log_unlabeled = np.log(chance_known), np.log1p(-chance_known)
        # The chance that an unlabeled row in the bin is an anomaly.
        self.chance = np.minimum(anomalous / (1 - chance_known), 1)

    def log_likelihood(
        self, scores: np.ndarray, anomalies: np.ndarray, normals: np.ndarray
    ) -> np.ndarray:
        """For each share and curve. The masks mark unlabeled rows whose class is settled."""
        known = self._counts(scores, self.known)
        total = self.log_known @ known + self.log_unlabeled @ (np.diff(self.edges) - known)
        chance = SURPRISE + (1 - 2 * SURPRISE) * self.chance
        if anomalies.any():
            total += np.log(chance) @ self._counts(scores, anomalies)
        if normals.any():
            total += np.log1p(-chance) @ self._counts(scores, normals)
        return total

    def _counts(self, scores: np.ndarray, marked: np.ndarray) -> np.ndarray:
        """Marked rows in each bin; tied rows are spread evenly over the ranks that they share."""
        _, group, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
        running = np.r_[0, np.cumsum(np.bincount(group, marked))]
        return np.diff(np.interp(self.edges, np.r_[0, np.cumsum(sizes)], running))

    def chances(self, scores: np.ndarray, log_likelihood: np.ndarray) -> np.ndarray:
        """Each row's chance of being an anomaly, were it unlabeled."""
        by_bin = np.einsum("sc,scb->b", posterior(log_likelihood), self.chance)
        by_bin = isotonic_regression(by_bin, sample_weight=np.diff(self.edges), increasing=False)
        _, group, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
        ranks = (np.cumsum(sizes) - sizes / 2)[group]
        return np.interp(ranks, (self.edges[:-1] + self.edges[1:]) / 2, by_bin)


def posterior(log_likelihood: np.ndarray) -> np.ndarray:
    density = np.exp(log_likelihood + _LOG_PRIOR - (log_likelihood + _LOG_PRIOR).max())
    return density / density.sum()


def summarise(mass: np.ndarray) -> Estimate:
    """The median and the 90% interval of a posterior over SHARES."""
    prior, low, high = 1 - np.interp([0.5, 0.95, 0.05], np.cumsum(mass) - mass / 2, SHARES)
    density = mass / np.gradient(SHARES)
    curve = Curve(
        1 - SHARES[::-1],
        density[::-1] / density.max(),
        "Normal share of the unlabeled rows",
        "How well it fits the data",
        float(prior),
    )
    return Estimate.bounded(prior, low, high, curve)
