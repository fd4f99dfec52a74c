"""The neighbour graph that k-NN, LOF, COF, INFLO and LoOP share."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sklearn.neighbors import NearestNeighbors

TREE_COLUMNS = 9  # with more, a k-d tree prunes too little to beat matrix products
BLOCK_CELLS = 2_000_000


class Neighbours(NamedTuple):
    """For each query, its neighbours from the nearest on, as indices into the graph's rows."""

    distances: np.ndarray
    indices: np.ndarray


@dataclass(frozen=True)
class ExactNeighbours:
    """Exact nearest neighbours, which depend on neither the batch nor the order of the rows.

    Equal rows are stored once, and occur in a neighbourhood as often as they did in the data.
    One exact copy of the query is ignored, so a training row is not its own neighbour.
    """

    rows: np.ndarray
    counts: np.ndarray

    @cached_property
    def _index(self) -> NearestNeighbors:
        algorithm = "kd_tree" if self.rows.shape[1] <= TREE_COLUMNS else "brute"
        return NearestNeighbors(algorithm=algorithm).fit(self.rows)

    def neighbours(self, X: np.ndarray, size: int) -> Neighbours:
        """The `size` nearest training rows; `size` must be below their number."""
        wanted = min(size + 1, len(self.rows))
        distances, indices = self._nearest_distinct(X, wanted, wanted + 2)
        available = self.counts[indices]
        available[:, 0] -= distances[:, 0] == 0
        taken = np.diff(np.minimum(available.cumsum(axis=1), size), axis=1, prepend=0).ravel()
        return Neighbours(
            distances.repeat(taken).reshape(-1, size), indices.repeat(taken).reshape(-1, size)
        )

    def _nearest_distinct(self, X: np.ndarray, wanted: int, candidates: int) -> Neighbours:
        """Let scikit-learn propose candidates, then measure them exactly and break ties by index.

        Its distances carry rounding errors that vary with the batch. Where a row that was not
        proposed could be as near as the last one wanted, ask again for more.
        """
        candidates = min(candidates, len(self.rows))
        indices = np.sort(self._index.kneighbors(X, candidates, return_distance=False), axis=1)
        squared = self._squared_distances(X, indices)
        order = np.argsort(squared, axis=1, kind="stable")[:, :wanted]
        nearest = np.take_along_axis(squared, order, axis=1)
        found = Neighbours(np.sqrt(nearest), np.take_along_axis(indices, order, axis=1))
        if candidates == len(self.rows):
            return found
        farthest = squared.max(axis=1)
        magnitude = np.einsum("ij,ij->i", X, X) + farthest
        rounding = 16 * (X.shape[1] + 2) * np.finfo(float).eps * magnitude
        unsure = np.flatnonzero(farthest - nearest[:, -1] <= rounding)
        step = max(1, BLOCK_CELLS // (4 * candidates))
        for start in range(0, len(unsure), step):
            rows = unsure[start : start + step]
            found.distances[rows], found.indices[rows] = self._nearest_distinct(
                X[rows], wanted, 4 * candidates
            )
        return found

    def _squared_distances(self, X: np.ndarray, indices: np.ndarray) -> np.ndarray:
        squared = np.empty(indices.shape)
        step = max(1, BLOCK_CELLS // 8 // (indices.shape[1] * X.shape[1]))
        for start in range(0, len(X), step):
            rows = slice(start, start + step)
            differences = self.rows[indices[rows]]
            differences -= X[rows, None]
            squared[rows] = np.einsum("ijk,ijk->ij", differences, differences)
        return squared
