"""Cluster-based local outlier factor (He et al. 2003)."""

import numpy as np

from .clusters import ClusterDetector


class CBLOF(ClusterDetector):
    """The distance to the centre of the nearest large k-means cluster.

    Parameters
    ----------
    n_clusters : int
        The number of clusters, large and small.
    weighted : bool
        Multiply the distance by the number of rows in that cluster.
    contamination : float or "break"
        The share of training rows to flag; by default, those that stand clear of the rest.
    random_state : int
        Seeds k-means.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> CBLOF(n_clusters=3).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        weighted: bool = False,
        contamination: float | str = "break",
        random_state: int = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.weighted = weighted
        self.contamination = contamination
        self.random_state = random_state

    def _cluster_factors(self, distances: list[np.ndarray], sizes: np.ndarray) -> np.ndarray:
        return sizes if self.weighted else np.ones(len(sizes))
