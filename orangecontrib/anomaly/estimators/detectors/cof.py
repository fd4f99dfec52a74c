"""Connectivity-based outlier factor (Tang et al. 2002)."""

from math import isqrt

import numpy as np

from ..neighbours.exact import Neighbours
from .neighbourhood import NeighbourDetector
from .rules import LocalRule

MAX_CHAINING = 3 * 10**10  # rows × neighbours² × (columns + 5)
BLOCK_CELLS = 250_000


class ChainingRatio(LocalRule):
    """COF's score: the row's chaining distance over the mean of its neighbours'."""

    def _block_rows(self) -> int:
        work_per_row = self.size**2 * (self.graph.rows.shape[1] + 5)
        return max(1, min(super()._block_rows(), 10**8 // work_per_row))

    def _raw_spread(self, neighbours: Neighbours) -> np.ndarray:
        distances, indices = neighbours
        step = max(1, BLOCK_CELLS // (self.size * self.graph.rows.shape[1]))
        blocks = [slice(start, start + step) for start in range(0, len(indices), step)]
        return np.concatenate(
            [_chaining_distance(distances[rows], self.graph.rows[indices[rows]]) for rows in blocks]
        )


class COF(NeighbourDetector):
    """The row's chaining distance over its neighbours' mean; about 1 inside a cluster or line.

    The chain starts at the row and keeps adding the neighbour nearest to any row already in it.
    The chaining distance is a mean of those steps in which the early ones weigh most.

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
    >>> COF(n_neighbors=10).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    _rule = ChainingRatio

    def _most_neighbours(self, rows: int, columns: int) -> int:
        affordable = isqrt(MAX_CHAINING // (rows * (columns + 5)))
        return min(affordable, super()._most_neighbours(rows, columns))


def _chaining_distance(distances: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Prim's algorithm on every neighbourhood at once; `points` is rows × neighbours × columns."""
    count, size = distances.shape
    rows = np.arange(count)
    gaps = distances**2  # from each neighbour to the chain
    chained = np.zeros(gaps.shape, bool)
    total = np.zeros(count)
    for weight in range(size, 0, -1):
        nearest = gaps.argmin(axis=1)
        total += weight * np.sqrt(gaps[rows, nearest])
        chained[rows, nearest] = True
        differences = points - points[rows, nearest][:, None]
        gaps = np.minimum(gaps, np.einsum("ijk,ijk->ij", differences, differences))
        gaps[chained] = np.inf
    return total * 2 / (size * (size + 1))
