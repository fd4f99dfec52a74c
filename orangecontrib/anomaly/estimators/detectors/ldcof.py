"""Local density cluster-based outlier factor (Amer and Goldstein 2012)."""

import numpy as np

from .clusters import ClusterDetector

LEAST_RADIUS = 0.25  # of the mean over all large clusters; a cluster of copies has none of its own


class LDCOF(ClusterDetector):
    """The distance to the nearest large cluster's centre, over the mean for that cluster's rows.

    Parameters
    ----------
    n_clusters : int
        The number of k-means clusters, large and small.
    contamination : float or "break"
        The share of training rows to flag; by default, those that stand clear of the rest.
    random_state : int
        Seeds k-means.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> LDCOF(n_clusters=3).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    def __init__(
        self, n_clusters: int = 8, contamination: float | str = "break", random_state: int = 0
    ) -> None:
        self.n_clusters = n_clusters
        self.contamination = contamination
        self.random_state = random_state

    def _cluster_factors(self, distances: list[np.ndarray], sizes: np.ndarray) -> np.ndarray:
        overall = np.concatenate(distances).mean() or 1.0
        return 1 / np.maximum([within.mean() for within in distances], LEAST_RADIUS * overall)
