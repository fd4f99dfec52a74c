"""Mean distances to a small set of reference rows, by matrix products without rounding error."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ..blocks import RowFunction, map_blocks, shared_evenly

# Rows are rounded to whole numbers and kept within this norm. Every partial sum of a squared
# distance then stays below 2⁵³, so BLAS gives the same bits whatever the batch, and 0 for a copy.
GRID_RADIUS = 2**25
RADIUS = 4.0  # the same in a view's units, times √columns
# A thread places a block of cells in the view at a time. A tile's distances stay in the cache.
BLOCK_CELLS, TILE_ROWS = 50_000, 128
LARGEST_GROUP = 10


@dataclass(frozen=True)
class BroadNeighbourhood:
    """The mean distance, in a view, from any row to its nearest reference rows.

    One exact copy of the row is ignored, so a reference row is not its own neighbour. For
    neighbourhoods of hundreds of rows this is many times faster than `ExactNeighbours`.

    Selecting the nearest rows takes most of the time. With `grouped`, the rows are dealt into
    groups and only the nearest row of each group is a candidate. Rows that come ordered by
    position make groups of distant rows, so that few true neighbours are passed over.
    """

    view: RowFunction
    points: np.ndarray
    neighbours: int
    group_size: int

    @classmethod
    def of(
        cls, view: RowFunction, rows: np.ndarray, neighbours: int, grouped: bool = False
    ) -> Self:
        group_size = min(len(rows) // (2 * neighbours), LARGEST_GROUP) if grouped else 1
        rows = rows[: len(rows) - len(rows) % group_size]
        return cls(view, _on_grid(view, rows)[0].astype(np.int32), neighbours, group_size)

    def mean_distance(self, X: np.ndarray) -> np.ndarray:
        points = self.points.astype(float)
        # ‖x − p‖² = (x, 1, ‖x‖²) · (−2p, ‖p‖², 1)
        right = np.vstack([-2 * points.T, _squared_norms(points), np.ones(len(points))])
        # The first of each group, then the second of each, and so on.
        by_place = np.stack(np.split(right, self.group_size, axis=1))
        block_rows = shared_evenly(len(X), BLOCK_CELLS // len(right), TILE_ROWS)
        return map_blocks(partial(self._mean_distance, by_place), X, block_rows)

    def _mean_distance(self, by_place: np.ndarray, X: np.ndarray) -> np.ndarray:
        points, beyond = _on_grid(self.view, X)
        left = np.column_stack([points, np.ones(len(X)), _squared_norms(points)])
        nearest = np.empty((len(X), self.neighbours + 1), np.float32)
        for start in range(0, len(X), TILE_ROWS):
            tile = slice(start, start + TILE_ROWS)
            squared = (left[tile] @ by_place).min(axis=0).astype(np.float32)
            # The bits of non-negative floats order as integers, which NumPy selects twice as fast.
            squared.view(np.int32).partition(self.neighbours, axis=1)
            nearest[tile] = squared[:, : self.neighbours + 1]
        distances = np.sqrt(np.sort(nearest, axis=1), dtype=float)
        ignored = np.where(distances[:, 0] == 0, 0, distances[:, -1])
        return (distances.sum(axis=1) - ignored) / self.neighbours + beyond


def _on_grid(view: RowFunction, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The grid points, with far rows pulled in to the grid's edge, and how far each moved."""
    points = view(X) * (GRID_RADIUS / RADIUS / np.sqrt(X.shape[1]))
    norms = np.maximum(np.sqrt(_squared_norms(points)), GRID_RADIUS)
    # Single precision drops the last bits, which the view's own products leave to chance.
    mantissa, exponent = np.frexp(norms - GRID_RADIUS)
    beyond = np.ldexp(mantissa.astype(np.float32).astype(float), exponent)
    return np.rint(points * (GRID_RADIUS / norms)[:, None]), beyond


def _squared_norms(X: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", X, X)
