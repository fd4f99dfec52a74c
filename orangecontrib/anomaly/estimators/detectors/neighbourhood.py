"""Bases of the detectors that score a row by its nearest neighbours."""

from collections.abc import Callable
from math import isqrt
from typing import ClassVar

import numpy as np

from ..base import DataError, check_number
from ..blocks import map_blocks
from ..progress import portion
from ..sampling import spread_sample
from .graph import NeighbourGraph, Neighbours, distinct_rows
from .varying import VaryingColumnsDetector

MAX_SEARCH = 10**12  # rows² × columns
MAX_EDGES = 10**7  # rows × neighbours


class NeighbourDetector(VaryingColumnsDetector):
    """Builds the graph; the subclass turns neighbours into a score.

    Attributes
    ----------
    n_neighbors_ : int
        The number of neighbours in use: at most half of the rows.
    """

    max_rows: ClassVar[int] = 100_000
    max_columns: ClassVar[int] = 2_000
    # How many times n_neighbors rows the method looks at.
    _search_factor: ClassVar[int] = 1

    def __init__(self, n_neighbors: int = 20, contamination: float = 0.05) -> None:
        self.n_neighbors = n_neighbors
        self.contamination = contamination

    @classmethod
    def check_size(cls, rows: int, columns: int) -> None:
        super().check_size(rows, columns)
        if rows**2 * columns > MAX_SEARCH:
            raise DataError(
                f"With {columns:,} columns this method takes up to "
                f"{isqrt(MAX_SEARCH // columns):,} rows and the data has {rows:,}. Fit on a sample "
                "(Data Sampler), reduce the columns (PCA) or use Automatic."
            )

    def _check_settings(self) -> None:
        check_number("n_neighbors", self.n_neighbors, 1, np.inf, whole=True)

    def _most_neighbours(self, rows: int, columns: int) -> int:
        return MAX_EDGES // (rows * self._search_factor)

    def _score_neighbours(self, neighbours: Neighbours) -> np.ndarray:
        raise NotImplementedError

    def _fit_varying(self, X: np.ndarray) -> np.ndarray:
        # With more, every row would count the farthest rows among its neighbours.
        self.n_neighbors_ = min(self.n_neighbors, len(X) // 2)
        if self.n_neighbors_ > (most := self._most_neighbours(*X.shape)):
            raise DataError(
                f"A table of this size allows up to {most:,} neighbours, not {self.n_neighbors:,}. "
                "Ask for fewer, or fit on a sample (Data Sampler)."
            )
        self._searched = min(self._search_factor * self.n_neighbors_, len(X) - 1)
        # Matrix products lose the distances between rows that are far from the origin.
        self._centre = np.quantile(X[spread_sample(X, 1000)], 0.5, axis=0, method="lower")
        rows, place, counts = distinct_rows(X - self._centre)
        self._graph = NeighbourGraph(rows, counts)
        with portion(0, 0.8):
            found = self._map_neighbours(np.hstack, rows)
        neighbours = Neighbours(found[:, : self._searched], found[:, self._searched :].astype(int))
        with portion(0.8, 1):
            return self._fit_and_score(neighbours)[place]

    def _fit_and_score(self, neighbours: Neighbours) -> np.ndarray:
        return self._score_neighbours(neighbours)

    def _score_varying(self, X: np.ndarray) -> np.ndarray:
        return self._map_neighbours(self._score_neighbours, X - self._centre)

    def _map_neighbours(
        self, function: Callable[[Neighbours], np.ndarray], X: np.ndarray
    ) -> np.ndarray:
        return map_blocks(
            lambda block: function(self._graph.neighbours(block, self._searched)),
            X,
            self._block_rows(),
        )

    def _block_rows(self) -> int:
        rows, columns = self._graph.rows.shape
        work_per_row = (rows + 200 * self._searched) * (columns + 50)
        return max(1, 2 * 10**9 // work_per_row)


class LocalDetector(NeighbourDetector):
    """Compares the spread of a row's neighbourhood with the spreads of its neighbours'.

    Copies of a row shrink its spread to zero, and ratios to it would be infinite. So a spread is
    at least half of the typical one, times the share of the neighbours that are copies.
    """

    def _raw_spread(self, neighbours: Neighbours) -> np.ndarray:
        raise NotImplementedError

    def _fit_neighbours(self, neighbours: Neighbours) -> None:
        """Learn what else scoring needs to know about each of the graph's own rows."""

    def _compare(self, spread: np.ndarray, neighbours: Neighbours) -> np.ndarray:
        return spread / self._spreads[neighbours.indices].mean(axis=1)

    def _fit_and_score(self, neighbours: Neighbours) -> np.ndarray:
        raw = map_blocks(
            lambda rows: self._raw_spread(Neighbours(*(part[rows] for part in neighbours))),
            np.arange(len(neighbours.indices)),
            self._block_rows(),
        )
        positive = raw[raw > 0]
        typical = np.quantile(positive, 0.5, method="lower") if len(positive) else 1.0
        self._least_spread = float(typical) / 2
        self._spreads = self._floored(raw, neighbours)
        self._fit_neighbours(neighbours)
        return self._compare(self._spreads, neighbours)

    def _score_neighbours(self, neighbours: Neighbours) -> np.ndarray:
        return self._compare(self._floored(self._raw_spread(neighbours), neighbours), neighbours)

    def _floored(self, spread: np.ndarray, neighbours: Neighbours) -> np.ndarray:
        copies = (neighbours.distances[:, : self.n_neighbors_] == 0).mean(axis=1)
        return np.maximum(spread, copies * self._least_spread)
