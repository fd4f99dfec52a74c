"""Large, wide tables are fitted on their main directions and the length of what those leave out."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from .blocks import RowFunction, map_blocks
from .sampling import spread_sample

# Smaller tables are quick enough as they are.
WIDE_COLUMNS, WIDE_ROWS = 300, 500
COMPONENTS = 32
SAMPLE_CELLS = 4_000_000
NOTE = f"The columns are reduced to {COMPONENTS} main directions and the length of the remainder."


def is_wide(X: np.ndarray) -> bool:
    return X.shape[1] > WIDE_COLUMNS and len(X) > WIDE_ROWS


@dataclass(frozen=True)
class Projection:
    """Maps rows to their principal components, plus the length of what those leave out."""

    centre: np.ndarray
    units: np.ndarray
    directions: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, units: np.ndarray, limit: float = 1e6) -> Self:
        """Values beyond `limit` units do not steer the directions."""
        sample = X[spread_sample(X, max(SAMPLE_CELLS // X.shape[1], WIDE_ROWS))]
        middle = np.median(sample[:: len(sample) // 100], axis=0)
        rows = np.clip((sample - middle) / units, -limit, limit).astype(np.float32)
        shift = rows.mean(axis=0, dtype=float)
        directions = randomized_svd(
            rows - shift.astype(np.float32), COMPONENTS, n_iter=2, random_state=0
        )[2]
        return cls(middle + shift * units, units, np.linalg.qr(directions.T.astype(float))[0])

    def rescaled(self, factor: float) -> Self:
        return replace(self, units=self.units * factor)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return map_blocks(self._block, X, 256)

    def _block(self, X: np.ndarray) -> np.ndarray:
        rows = np.clip((X - self.centre) / self.units, -1e15, 1e15)
        main = rows @ self.directions
        rows -= main @ self.directions.T
        return np.column_stack([main, np.sqrt(np.einsum("ij,ij->i", rows, rows))])


@dataclass(frozen=True)
class Projected:
    """A score function that was fitted to projected rows, with its projection."""

    projection: Projection
    function: RowFunction

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.function(self.projection(X))
