"""k-nearest-neighbour distance."""

import numpy as np

from ..neighbours.exact import Neighbours
from .neighbourhood import NeighbourDetector
from .rules import NeighbourRule


class MeanDistance(NeighbourRule):
    """The k-NN score: the mean distance to the neighbours."""

    def score(self, neighbours: Neighbours) -> np.ndarray:
        return neighbours.distances.mean(axis=1)


class KNN(NeighbourDetector):
    """The mean distance to the nearest training rows.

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
    >>> KNN(n_neighbors=10).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    _rule = MeanDistance
