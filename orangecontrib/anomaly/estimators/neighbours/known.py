"""Distance to the nearest known-normal rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from ..blocks import map_blocks
from ..sampling import spread_sample
from ..whitening import shrunk

MAX_REFERENCES = 1500
NEIGHBOURS = 3
# Fewer known rows than this say little about how far normal rows go.
FEW_ROWS = 20
BLOCK_CELLS = 200_000
# The products of this many rows with all references stay in the processor's cache.
CACHED_ROWS = 128
# Small beside one tree's vote, so that it orders only the rows that a model cannot tell apart.
TIE_BREAK = 1e-4


@dataclass(frozen=True)
class DistanceToKnown:
    """The mean distance from a row to its nearest references, one exact copy aside."""

    references: np.ndarray
    neighbours: int
    # How far the known-normal rows lie from each other at most, and the unit of distance beyond.
    radius: float = 0.0
    spread: float = 1.0
    # The arguments of `shrunk`, or none for plain distances.
    whitening: tuple[np.ndarray, ...] = ()

    def calibrated(self, distances: np.ndarray) -> Self:
        """Set the radius and spread from the known-normal rows' out-of-sample distances."""
        radius = float(np.quantile(distances, 0.999, method="lower"))
        spread = max(radius - float(np.median(distances)), radius / 4) or 1.0
        return replace(self, radius=radius, spread=spread * (1 + (FEW_ROWS / len(distances)) ** 2))

    def including(self, normal: np.ndarray) -> Self:
        """The same measure, with further rows to be near to."""
        added = normal[spread_sample(normal, MAX_REFERENCES // 3)]
        return replace(self, references=np.vstack([self.references, added]))

    def placed(self, X: np.ndarray) -> np.ndarray:
        """Transform the rows so that Euclidean distances between them are this measure's."""
        return shrunk(X, *self.whitening) if self.whitening else X

    def __call__(self, X: np.ndarray, ignore_copy: bool = True) -> np.ndarray:
        """For rows that are surely not among the references, a copy is a neighbour too."""
        points = self.placed(self.references)
        # [x, 1] times this is −|x − r|² / 2 without the term in x alone, which keeps the order.
        lifted = np.vstack([points.T, np.square(points).sum(axis=1) / -2])
        block_rows = max(CACHED_ROWS, BLOCK_CELLS // len(lifted))
        return map_blocks(partial(self._block, lifted, ignore_copy), X, min(block_rows, 2048))

    def _block(self, lifted: np.ndarray, ignore_copy: bool, X: np.ndarray) -> np.ndarray:
        padded = np.column_stack([self.placed(X), np.ones(len(X))])
        nearest = np.empty((self.neighbours + 1, len(X)), int)
        for start in range(0, len(X), CACHED_ROWS):
            nearness = padded[start : start + CACHED_ROWS] @ lifted
            rows = np.arange(len(nearness))
            for found in nearest[:, start : start + CACHED_ROWS]:
                nearness.argmax(axis=1, out=found)
                nearness[rows, found] = -np.inf
        # Measured again directly, so that a copy is at exactly 0.
        differences = self.placed(X - self.references[nearest])
        distances = np.sort(np.linalg.norm(differences, axis=2), axis=0)
        is_copy = ignore_copy & (distances[0] == 0)
        return np.where(is_copy, distances[1:], distances[:-1]).mean(axis=0)

    def tie_break(self, distances: np.ndarray) -> np.ndarray:
        return TIE_BREAK * np.log1p(distances / self.spread)

    def remoteness(self, distances: np.ndarray) -> np.ndarray:
        """0 within the known-normal rows' own radius, 1 one spread beyond it, and unbounded."""
        return np.log2(1 + np.maximum(distances - self.radius, 0) / self.spread)
