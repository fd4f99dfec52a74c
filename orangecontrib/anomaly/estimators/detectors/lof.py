"""Local outlier factor (Breunig et al. 2000)."""

import numpy as np

from .graph import Neighbours
from .neighbourhood import LocalDetector


class LOF(LocalDetector):
    """The neighbours' mean density over the row's own; about 1 inside a cluster.

    Parameters
    ----------
    n_neighbors : int
        The size of a neighbourhood.
    contamination : float
        The share of training rows to flag.
    """

    def _raw_spread(self, neighbours: Neighbours) -> np.ndarray:
        return neighbours.distances[:, -1]

    def _fit_neighbours(self, neighbours: Neighbours) -> None:
        self._densities = 1 / self._mean_reach(neighbours)

    def _compare(self, spread: np.ndarray, neighbours: Neighbours) -> np.ndarray:
        return self._mean_reach(neighbours) * self._densities[neighbours.indices].mean(axis=1)

    def _mean_reach(self, neighbours: Neighbours) -> np.ndarray:
        # reach(x, o) = max(d(x, o), k-distance(o))
        return np.maximum(neighbours.distances, self._spreads[neighbours.indices]).mean(axis=1)
