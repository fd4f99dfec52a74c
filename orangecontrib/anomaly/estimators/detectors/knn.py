"""k-nearest-neighbour distance."""

import numpy as np

from .graph import Neighbours
from .neighbourhood import NeighbourDetector


class KNN(NeighbourDetector):
    """The mean distance to the nearest training rows.

    Parameters
    ----------
    n_neighbors : int
        The size of a neighbourhood.
    contamination : float
        The share of training rows to flag.
    """

    def _score_neighbours(self, neighbours: Neighbours) -> np.ndarray:
        return neighbours.distances.mean(axis=1)
