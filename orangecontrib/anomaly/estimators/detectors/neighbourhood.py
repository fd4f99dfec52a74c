"""The base of the detectors that score a row by its nearest neighbours."""

from math import isqrt
from typing import ClassVar

import numpy as np

from ..checks import DataError
from ..contract import FitResult
from ..copies import distinct_rows
from ..limits import check_setting
from ..neighbours.exact import ExactNeighbours, Neighbours
from ..progress import progress_range
from ..sampling import spread_sample
from .rules import NeighbourRule
from .varying import VaryingColumnsDetector

MAX_SEARCH = 10**12  # rows² × columns
MAX_EDGES = 10**7  # rows × neighbours


class NeighbourDetector(VaryingColumnsDetector):
    """Builds the graph; the subclass's rule turns neighbours into a score.

    Attributes
    ----------
    n_neighbors_ : int
        The number of neighbours in use: at most half of the rows.
    """

    max_rows: ClassVar[int] = 100_000
    max_columns: ClassVar[int] = 2_000
    _rule: ClassVar[type[NeighbourRule]]

    def __init__(self, n_neighbors: int = 20, contamination: float | str = "break") -> None:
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
        check_setting("n_neighbors", self.n_neighbors)

    def _most_neighbours(self, rows: int, columns: int) -> int:
        return MAX_EDGES // (rows * self._rule.search_factor)

    def _fit_varying(self, X: np.ndarray) -> FitResult:
        # With more, every row would count the farthest rows among its neighbours.
        self.n_neighbors_ = min(self.n_neighbors, len(X) // 2)
        if self.n_neighbors_ > (most := self._most_neighbours(*X.shape)):
            raise DataError(
                f"A table of this size allows up to {most:,} neighbours, not {self.n_neighbors:,}. "
                "Ask for fewer, or fit on a sample (Data Sampler)."
            )
        # Matrix products lose the distances between rows that are far from the origin.
        centre = np.quantile(X[spread_sample(X, 1000)], 0.5, axis=0, method="lower")
        rows, place, counts = distinct_rows(X - centre)
        rule = self._rule(ExactNeighbours(rows, counts), centre, self.n_neighbors_)
        with progress_range(0, 0.8):
            distances, indices = np.hsplit(rule.map(np.hstack, rows), 2)
        with progress_range(0.8, 1):
            rule, scores = rule.fitted(Neighbours(distances, indices.astype(int)))
        return rule, scores[place]
