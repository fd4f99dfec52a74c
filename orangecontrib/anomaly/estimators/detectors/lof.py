"""Local outlier factor (Breunig et al. 2000)."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..neighbours.exact import Neighbours
from .neighbourhood import NeighbourDetector
from .rules import LocalRule


@dataclass(frozen=True)
class DensityRatio(LocalRule):
    """LOF's score: the neighbours' mean reachability density over the row's."""

    densities: np.ndarray = field(default_factory=lambda: np.empty(0))

    def _raw_spread(self, neighbours: Neighbours) -> np.ndarray:
        return neighbours.distances[:, -1]

    def _completed(self, neighbours: Neighbours) -> Self:
        return replace(self, densities=1 / self._mean_reachability(neighbours))

    def _compare(self, spread: np.ndarray, neighbours: Neighbours) -> np.ndarray:
        return self._mean_reachability(neighbours) * self.densities[neighbours.indices].mean(axis=1)

    def _mean_reachability(self, neighbours: Neighbours) -> np.ndarray:
        # reach(x, o) = max(d(x, o), k-distance(o))
        return np.maximum(neighbours.distances, self.spreads[neighbours.indices]).mean(axis=1)


class LOF(NeighbourDetector):
    """The neighbours' mean density over the row's own; about 1 inside a cluster.

    Parameters
    ----------
    n_neighbors : int
        The size of a neighbourhood.
    contamination : float or "break"
        The share of training rows to flag; by default, those that stand clear of the rest.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> LOF(n_neighbors=10).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    _rule = DensityRatio
