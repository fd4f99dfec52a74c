"""The automatic prior: a posterior over the anomaly share, from the ranks of the known rows.

Rank all rows by an out-of-sample score. Known-normal rows are a random part of the normal rows,
so they thin out where anomalies gather. How they thin out depends on the anomaly share and on the
score's ROC curve, which is taken as binormal: on a scale where the normal rows' scores are
N(0, 1), the anomalies' are N(μ, σ²). Wrong labels put some known rows among the anomalies too.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, softmax
from sklearn.isotonic import isotonic_regression

from ..blocks import THREADED_ROWS, map_tasks
from .estimate import Curve, Estimate

SEPARATIONS = np.array([0.75, 1, 1.25, 1.5, 1.75, 2, 2.3, 2.6, 3, 3.5, 4, 5, 6])
# Each σ with its weight beforehand. A wide σ lets many anomalies pass unseen among normal rows.
SPREADS = {0.7: 1, 1.0: 3, 1.4: 1}
# How often an anomaly is marked normal, against a normal row; each with its weight beforehand.
MISLABELLING = {0.0: 2, 0.3: 1}
# Beforehand, shares are about equally likely up to SMALL, and then each order of magnitude is.
# Those beyond LARGE keep a part of that weight, so that only clear evidence leads there.
SMALL, LARGE, LARGE_WEIGHT = 0.05, 0.2, 0.02
# The odds beforehand of no anomalies but the remote rows are even with FEW_KNOWN known rows, and
# higher with fewer, which are often lopsided by chance. A gap below the remote rows adds GAP_ODDS.
FEW_KNOWN, GAP_ODDS = 80, 3
# Where the grid of shares turns from even steps to geometric ones.
RARE = 0.005
# The chance that an answer goes against the model whatever the row's rank.
SURPRISE = 0.02
# Rows less likely than this to be anomalies are never worth a flag. With few known rows it is more.
MIN_CHANCE, CHANCE_ROWS = 0.1, 5
# Real scores are not binormal. For an interval the ranks count this much, and its ends get this
# factor of room.
TRUST, ROOM = 0.5, 1.1
# Up to this many rows, the grid is a large part of a fit's time, and takes at most 10 MB to keep.
CACHED_ROWS = 500
# The grid is worked out for so many shares at a time, which keeps it in the processor's cache.
BLOCK_SHARES = 16

CUTS = np.linspace(7, -5, 121)
FALSE_ALARMS = np.r_[0, ndtr(-CUTS), 1]
ROC_CURVES = np.maximum(
    [np.r_[0, ndtr((mu - CUTS) / sigma), 1] for mu, sigma in product(SEPARATIONS, SPREADS)],
    FALSE_ALARMS,
)
SHARPEST = len(ROC_CURVES) - len(SPREADS)
CURVE_WEIGHTS = np.outer(np.gradient(SEPARATIONS), list(SPREADS.values())).ravel()


class Grid(NamedTuple):
    """What each anomaly share and ROC curve predicts for bins of ranks, most anomalous first."""

    shares: np.ndarray
    # The index of the share that the remote rows alone make up.
    remote_at: int
    edges: np.ndarray
    # By share, curve and bin: the log chances that a row is known and that it is unlabeled, and
    # the chance that an unlabeled row is an anomaly.
    log_known: np.ndarray
    log_unlabeled: np.ndarray
    chance: np.ndarray


def _candidate_shares(rows: int) -> tuple[np.ndarray, int]:
    """The anomaly shares to try, and their fineness: more rows pin the share down more closely."""
    points = int(np.clip(np.sqrt(rows) * 1.5, 30, 200))
    rare = np.geomspace(RARE, 0.2 + RARE, points + 10, endpoint=False) - RARE
    return np.r_[rare, np.linspace(0.2, 0.99, points + 30)], points


def grid_for(rows: int, known: int, remote: int) -> Grid:
    """The grid for a table with these numbers of rows in all, known rows and remote rows."""
    shares, points = _candidate_shares(rows)
    share = min(remote / (rows - known), shares[-1])
    remote_at = 1 + int(np.abs(shares[1:] - share).argmin()) if remote else 0
    shares[remote_at] = share
    edges = np.r_[np.geomspace(1, rows, points), np.linspace(0, rows, points // 2 + 15)]
    edges = np.unique(np.r_[edges, remote].round())
    parts = np.empty((3, len(shares), len(MISLABELLING), len(ROC_CURVES), len(edges) - 1))

    def fill(some: slice) -> None:
        for at, rate in enumerate(MISLABELLING):
            chance_known, chance = _bin_chances(rows, known, shares[some], edges, rate)
            parts[:, some, at] = np.log(chance_known), np.log1p(-chance_known), chance

    blocks = [slice(start, start + BLOCK_SHARES) for start in range(0, len(shares), BLOCK_SHARES)]
    map_tasks(fill, blocks, rows >= THREADED_ROWS)
    return Grid(shares, remote_at, edges, *parts.reshape(3, len(shares), -1, len(edges) - 1))


# A refit after an answer or a changed setting has the same counts, and so do most folds.
cached_grid_for = lru_cache(maxsize=6)(grid_for)


def _bin_chances(
    rows: int, known: int, shares: np.ndarray, edges: np.ndarray, mislabelling: float
) -> tuple[np.ndarray, np.ndarray]:
    """The chances that a row in a bin is known, and that an unlabeled one is an anomaly."""
    hidden = shares * (rows - known)
    # The chance c that a normal row is known solves known = c·(normal rows + m·anomalies).
    revealed = known / (rows - hidden)
    for _ in range(5):
        anomalies = np.minimum(hidden / (1 - mislabelling * revealed), rows - 1)
        revealed = np.minimum(known / (rows - anomalies * (1 - mislabelling)), 1)
    found = np.array([_recall_at(edges, rows, count) for count in anomalies])
    anomalous = np.clip(anomalies[:, None, None] * np.diff(found) / np.diff(edges), 0, 1)
    revealed = revealed[:, None, None]
    chance_known = revealed * (1 - (1 - mislabelling) * anomalous)
    chance_known = np.clip(chance_known, 1e-3 * (known / rows), 1 - 1e-9)
    chance = anomalous * (1 - mislabelling * revealed) / (1 - chance_known)
    return chance_known, np.minimum(chance, 1)


def _recall_at(edges: np.ndarray, rows: int, anomalies: float) -> np.ndarray:
    """For each ROC curve, the share of the anomalies that rank above each edge."""
    ranks = (rows - anomalies) * FALSE_ALARMS + anomalies * ROC_CURVES
    return np.array([np.interp(edges, *curve) for curve in zip(ranks, ROC_CURVES, strict=True)])


class Mixture:
    """The prior over a `Grid` of anomaly shares and ROC curves, and its update by the ranks.

    Ranks cannot show distance, so `remote` says how many rows count as anomalies by that alone,
    and `apart` whether a gap sets them off.
    """

    def __init__(self, known: np.ndarray, remote: int = 0, apart: bool = False) -> None:
        self.known = known
        build = cached_grid_for if len(known) <= CACHED_ROWS else grid_for
        grid = build(len(known), int(known.sum()), remote)
        self.shares, self.edges, self.chance = grid.shares, grid.edges, grid.chance
        self.log_known, self.log_unlabeled = grid.log_known, grid.log_unlabeled
        shares = _candidate_shares(len(known))[0]
        beforehand = np.gradient(shares) / (shares + SMALL)
        beforehand *= 1 / (1 + (shares / LARGE) ** 4) + LARGE_WEIGHT
        curve_weights = np.outer(list(MISLABELLING.values()), CURVE_WEIGHTS)
        prior = np.outer(beforehand, curve_weights)
        no_others = (FEW_KNOWN / known.sum()) ** 2 + GAP_ODDS * apart
        self._log_prior_of_some = np.log(prior)
        prior[grid.remote_at, SHARPEST] += no_others * prior.sum()
        self.log_prior = np.log(prior)

    def posterior(
        self, scores: np.ndarray, anomalies: np.ndarray, normals: np.ndarray | None = None
    ) -> np.ndarray:
        """The posterior over shares and curves. The masks mark unlabeled rows of known class."""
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

    def given_share(self, posterior: np.ndarray, share: float) -> np.ndarray:
        """The posterior over the curves alone, at the share nearest to this one."""
        nearest = np.abs(self.shares - share).argmin()
        at_share = np.zeros_like(posterior)
        at_share[nearest] = posterior[nearest] + 1e-300
        return at_share / at_share.sum()

    def chances(self, scores: np.ndarray, posterior: np.ndarray) -> np.ndarray:
        """Each row's chance of being an anomaly, were it unlabeled."""
        by_bin = isotonic_regression(
            np.tensordot(posterior, self.chance),
            sample_weight=np.diff(self.edges),
            increasing=False,
        )
        return self._by_row(scores, by_bin[None])[0]

    def drawn_chances(
        self, scores: np.ndarray, posterior: np.ndarray, draws: int, rng: np.random.Generator
    ) -> np.ndarray:
        """The rows' chances under each of several draws from the posterior."""
        drawn = rng.choice(posterior.size, draws, p=posterior.ravel())
        return self._by_row(scores, self.chance.reshape(posterior.size, -1)[drawn])

    def _by_row(self, scores: np.ndarray, by_bin: np.ndarray) -> np.ndarray:
        _, group, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
        ranks, middles = np.cumsum(sizes) - sizes / 2, (self.edges[:-1] + self.edges[1:]) / 2
        return np.array([np.interp(ranks, middles, curve)[group] for curve in by_bin])

    def estimate(self, posterior: np.ndarray, scale: float = 1.0) -> Estimate:
        """The normal share's median and 90% interval. `scale` multiplies an anomaly's odds."""
        mass = posterior.sum(axis=1)
        shares = scale * self.shares / (1 + (scale - 1) * self.shares)

        def quantile(weights: np.ndarray, level: float) -> float:
            by_share = weights.sum(axis=1)
            return float(np.interp(level, np.cumsum(by_share) - by_share / 2, shares))

        evidence = TRUST * (np.log(posterior + 1e-300) - self.log_prior)
        prior, high = (
            1 - quantile(posterior, 0.5),
            1 - quantile(softmax(evidence + self.log_prior), 0.05) / ROOM,
        )
        # How many there may be is no smaller for the chance that there are none.
        low = 1 - ROOM * quantile(softmax(evidence + self._log_prior_of_some), 0.95)
        # n known rows leave about 1/(n + 1) of the normal rows beyond them, and often twice that.
        blur = 2 * prior / (self.known.sum() + 1)
        low, high = min(low, prior - blur), max(high, prior + blur)
        # Less than one anomaly is none.
        if (1 - high) * (~self.known).sum() < 1 or high > 1 - RARE / 5:
            high = 1
        # The weight of no further anomalies would dwarf the rest of the curve.
        density = mass / np.gradient(shares)
        density = np.minimum(density, 2 * np.sort(density)[-2] + 1e-300)
        curve = Curve(
            1 - shares[::-1],
            density[::-1] / density.max(),
            "Normal share of the unlabeled rows",
            "Plausibility",
            float(prior),
        )
        return Estimate.bounded(prior, low, high, curve)


def least_chance(known: np.ndarray) -> float:
    return float(MIN_CHANCE + min(CHANCE_ROWS / known.sum(), 0.2))


def worthwhile_cut(chance: np.ndarray, copies: np.ndarray, least: float) -> float:
    """Flag chances above it for the highest expected F1: it is half of that F1."""
    order = np.argsort(-chance)
    hits = np.cumsum((chance * copies)[order])
    return float(max((hits / (np.cumsum(copies[order]) + hits[-1])).max(), least))
