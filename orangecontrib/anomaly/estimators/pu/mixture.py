"""The automatic prior: a posterior over the anomaly share, from the ranks of the known rows.

Rank all rows by an out-of-sample score. Known-normal rows are a random part of the normal rows,
so they thin out where anomalies gather. How they thin out depends on the anomaly share and on the
score's ROC curve, which is taken as binormal: on a scale where the normal rows' scores are
N(0, 1), the anomalies' are N(μ, σ²).
"""

from itertools import product

import numpy as np
from scipy.special import ndtr, softmax
from sklearn.isotonic import isotonic_regression

from ..progress import checkpoint
from .estimate import Curve, Estimate

SEPARATIONS = np.array([0.75, 1, 1.25, 1.5, 1.75, 2, 2.3, 2.6, 3, 3.5, 4, 5, 6])
# Each σ with its weight beforehand. A wide σ lets many anomalies pass unseen among normal rows.
SPREADS = {0.7: 2, 1.0: 2, 1.4: 1}
# Beforehand each order of magnitude of the share is as likely as the next, down to about this.
RARE = 0.005
# The chance that an answer goes against the model whatever the row's rank.
SURPRISE = 0.02
# The odds beforehand that rows set apart by a gap are all the anomalies that there are.
GAP_ODDS = 3

CUTS = np.linspace(7, -5, 121)
FALSE_ALARMS = np.r_[0, ndtr(-CUTS), 1]
ROC_CURVES = [
    np.maximum(np.r_[0, ndtr((separation - CUTS) / spread), 1], FALSE_ALARMS)
    for separation, spread in product(SEPARATIONS, SPREADS)
]
SHARPEST = len(ROC_CURVES) - len(SPREADS)
CURVE_WEIGHTS = np.outer(np.gradient(SEPARATIONS), list(SPREADS.values())).ravel()


class Mixture:
    """What each anomaly share and ROC curve predicts for bins of ranks, most anomalous first.

    Ranks cannot show a gap in the scores, so `apart` says how many rows lie beyond one.
    """

    def __init__(self, known: np.ndarray, apart: int = 0) -> None:
        self.known = known
        rows = len(known)
        # More rows pin the share down more closely, and need finer grids to show it.
        points = int(np.clip(np.sqrt(rows) * 1.5, 30, 200))
        self.shares = np.r_[
            np.geomspace(RARE, 0.2 + RARE, points + 10, endpoint=False) - RARE,
            np.linspace(0.2, 0.99, points + 30),
        ]
        edges = np.r_[np.geomspace(1, rows, points), np.linspace(0, rows, points // 2 + 15)]
        prior = np.outer(np.gradient(self.shares) / (self.shares + RARE), CURVE_WEIGHTS)
        if apart:
            share = min(apart / (~known).sum(), self.shares[-1])
            nearest = 1 + np.abs(self.shares[1:] - share).argmin()
            self.shares[nearest] = share
            prior[nearest, SHARPEST] += GAP_ODDS * prior.sum()
            edges = np.r_[edges, apart - 1, apart, apart + 1]
        self.edges = np.unique(edges.round())
        self.log_prior = np.log(prior)
        anomalies = self.shares * (~known).sum()
        anomalous = np.array([self._anomalous_parts(count) for count in anomalies])
        revealed = (known.sum() / (rows - anomalies))[:, None, None]
        chance_known = np.clip(revealed * (1 - anomalous), 1e-3 * known.mean(), 1 - 1e-9)
        self.log_known, self.log_unlabeled = np.log(chance_known), np.log1p(-chance_known)
        # The chance that an unlabeled row in the bin is an anomaly.
        self.chance = np.minimum(anomalous / (1 - chance_known), 1)

    def _anomalous_parts(self, count: float) -> np.ndarray:
        """For each curve, the part of each bin that is anomalous if `count` rows are."""
        checkpoint()
        false_alarms = (len(self.known) - count) * FALSE_ALARMS
        found = [np.interp(self.edges, false_alarms + count * roc, roc) for roc in ROC_CURVES]
        return np.clip(count * np.diff(found) / np.diff(self.edges), 0, 1)

    def posterior(
        self, scores: np.ndarray, anomalies: np.ndarray, normals: np.ndarray | None = None
    ) -> np.ndarray:
        """Over shares and curves. The masks mark unlabeled rows whose class is settled."""
        known = self._counts(scores, self.known)
        total = self.log_known @ known + self.log_unlabeled @ (np.diff(self.edges) - known)
        for settled, sign in ((anomalies, 1), (normals, -1)):
            if settled is not None:
                counts = self._counts(scores, settled)
                used = counts > 0
                chance = 0.5 + sign * (1 - 2 * SURPRISE) * (self.chance[:, :, used] - 0.5)
                total += np.log(chance) @ counts[used]
        return softmax(total + self.log_prior)

    def _counts(self, scores: np.ndarray, marked: np.ndarray) -> np.ndarray:
        """Marked rows in each bin; tied rows are spread evenly over the ranks that they share."""
        _, group, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
        running = np.r_[0, np.cumsum(np.bincount(group, marked))]
        return np.diff(np.interp(self.edges, np.r_[0, np.cumsum(sizes)], running))

    def chances(self, scores: np.ndarray, posterior: np.ndarray) -> np.ndarray:
        """Each row's chance of being an anomaly, were it unlabeled."""
        by_bin = isotonic_regression(
            np.tensordot(posterior, self.chance),
            sample_weight=np.diff(self.edges),
            increasing=False,
        )
        _, group, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
        ranks = (np.cumsum(sizes) - sizes / 2)[group]
        return np.interp(ranks, (self.edges[:-1] + self.edges[1:]) / 2, by_bin)

    def estimate(self, posterior: np.ndarray) -> Estimate:
        """The median and the 90% interval of the normal share."""
        mass = posterior.sum(axis=1)
        cumulative = np.cumsum(mass) - mass / 2
        prior, low, high = 1 - np.interp([0.5, 0.95, 0.05], cumulative, self.shares)
        # n known rows leave about 1/(n + 1) of the normal rows beyond them, and often twice that.
        blur = 2 * prior / (self.known.sum() + 1)
        low, high = min(low, prior - blur), max(high, prior + blur)
        # Less than one anomaly is none.
        if (1 - high) * (~self.known).sum() < 1 or high > 1 - RARE / 5:
            high = 1
        density = mass / np.gradient(self.shares)
        curve = Curve(
            1 - self.shares[::-1],
            density[::-1] / density.max(),
            "Normal share of the unlabeled rows",
            "Plausibility",
            float(prior),
        )
        return Estimate.bounded(prior, low, high, curve)
