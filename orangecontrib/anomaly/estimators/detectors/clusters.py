"""The clustering that CBLOF and LDCOF share."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from ..blocks import map_blocks
from ..contract import FitResult
from ..copies import distinct_rows
from ..limits import check_setting
from ..progress import checkpoint
from ..sampling import canonical_order, spread_sample
from .bulk import is_tame
from .varying import VaryingColumnsDetector

LARGE_SHARE = 0.9  # α: the large clusters are the fewest that hold this share of the rows
ROWS_A_CLUSTER = 10
RESTARTS = 3
MAX_SAMPLE = 50_000
MAX_WORK = 30_000_000  # rows × columns × clusters: k-means cannot be cancelled within a run


@dataclass(frozen=True)
class NearestCentre:
    """The distance to the nearest cluster centre, times that cluster's factor."""

    centres: np.ndarray
    factors: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return map_blocks(self._block, X, 1 + 1_000_000 // self.centres.size)

    def _block(self, X: np.ndarray) -> np.ndarray:
        distances = cdist(X, self.centres)
        return distances.min(axis=1) * self.factors[distances.argmin(axis=1)]


class ClusterDetector(VaryingColumnsDetector):
    """Scores a row by its distance to the nearest large cluster, times that cluster's factor.

    Attributes
    ----------
    cluster_centers_ : ndarray
        The centres of the large clusters, in the columns that vary.
    """

    n_clusters: int
    random_state: int

    def _check_settings(self) -> None:
        check_setting("n_clusters", self.n_clusters)

    def _cluster_factors(self, distances: list[np.ndarray], sizes: np.ndarray) -> np.ndarray:
        """From each large cluster's distances to its distinct rows, and its number of rows."""
        raise NotImplementedError

    def _fit_varying(self, X: np.ndarray) -> FitResult:
        affordable = max(300, MAX_WORK // (X.shape[1] * self.n_clusters))
        sample = X[spread_sample(X, min(affordable, MAX_SAMPLE), self.random_state)]
        if len(sample) < len(X):
            self.approximation_ = (
                f"The clusters were found in a sample of {len(sample):,} of the {len(X):,} rows. "
                "Every row is scored."
            )
        # Wild rows would each take a centre away from the rest.
        tame = is_tame(np.linalg.norm(sample - np.median(sample, axis=0), axis=1))
        rows, _, counts = distinct_rows(sample[tame])
        # k-means draws its seeds by position, and an offset leaves this order as it is.
        order = canonical_order(rows)
        rows, counts = rows[order], counts[order]
        clustering = self._cluster(rows, counts)
        sizes = np.bincount(clustering.labels_, counts)
        by_size = np.argsort(-sizes, kind="stable")
        large = by_size[: np.searchsorted(sizes[by_size].cumsum(), LARGE_SHARE * sizes.sum()) + 1]
        members = [clustering.labels_ == cluster for cluster in large]
        self.cluster_centers_ = np.array([_centre(rows[in_it], counts[in_it]) for in_it in members])
        distances = [
            np.linalg.norm(rows[in_it] - centre, axis=1)
            for in_it, centre in zip(members, self.cluster_centers_, strict=True)
        ]
        factors = self._cluster_factors(distances, sizes[large] * len(X) / len(sample))
        return NearestCentre(self.cluster_centers_, factors), None

    def _cluster(self, rows: np.ndarray, counts: np.ndarray) -> KMeans:
        n_clusters = min(self.n_clusters, len(rows), max(1, counts.sum() // ROWS_A_CLUSTER))
        runs: list[KMeans] = []
        for seed in np.random.default_rng(self.random_state).integers(2**31, size=RESTARTS):
            checkpoint(len(runs) / RESTARTS)
            run = KMeans(n_clusters, n_init=1, max_iter=30, random_state=seed)
            runs.append(run.fit(rows, sample_weight=counts))
        return min(runs, key=lambda run: run.inertia_)


def _centre(rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The mean. Unlike k-means' own, it is exact for copies and the same on any number of cores."""
    return rows[0] + np.average(rows - rows[0], axis=0, weights=counts)
