"""Influenced outlierness (Jin et al. 2006)."""

from typing import ClassVar

import numpy as np

from ..neighbours.exact import Neighbours
from .neighbourhood import NeighbourDetector
from .rules import LocalRule


class InfluenceRatio(LocalRule):
    """INFLO's score: the density of the neighbours and reverse neighbours over the row's."""

    search_factor: ClassVar[int] = 4

    def _raw_spread(self, neighbours: Neighbours) -> np.ndarray:
        return neighbours.distances[:, self.size - 1]

    def _compare(self, spread: np.ndarray, neighbours: Neighbours) -> np.ndarray:
        radii = self.spreads[neighbours.indices]
        influential = neighbours.distances <= radii
        influential[:, : self.size] = True
        return spread * (influential / radii).sum(axis=1) / influential.sum(axis=1)


class INFLO(NeighbourDetector):
    """The mean density of the row's neighbours and reverse neighbours, over its own.

    Density is 1 / k-distance. A reverse neighbour is a row that would count this one among its
    own neighbours; they are sought among the nearest 4k rows.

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
    >>> INFLO(n_neighbors=10).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    _rule = InfluenceRatio
