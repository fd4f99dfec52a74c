"""The basis functions ψ of the linear-in-parameter models."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import randomized_svd

from ..blocks import map_blocks
from ..sampling import spread_sample

MAX_BASES = 200
# Multiples of the median squared distance from a row to a centre.
WIDTHS = (1 / 16, 1 / 4, 1, 4)


def squared_distances(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return map_blocks(lambda block: cdist(block, centres, "sqeuclidean"), X, 1024)


@dataclass(frozen=True)
class GaussianBasis:
    """One Gaussian bump around each centre, all of the same width."""

    centres: np.ndarray
    width: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.exp(squared_distances(X, self.centres) / -self.width)


@dataclass(frozen=True)
class RawBasis:
    """The columns themselves, or their leading components when there are too many."""

    components: np.ndarray | None

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return X if self.components is None else X @ self.components.T

    def by_column(self, weights: np.ndarray) -> np.ndarray:
        """The weights of the columns that come to the same as these weights of the bases."""
        return weights if self.components is None else weights @ self.components


def gaussian_bases(rows: np.ndarray, count: int, seed: int) -> list[GaussianBasis]:
    """One candidate for each width, centred on `count` of the rows."""
    centres = rows[spread_sample(rows, count, seed)]
    squared = squared_distances(centres, centres)
    typical = float(np.median(squared[squared > 0])) if squared.any() else 1.0
    return [GaussianBasis(centres, typical * width) for width in WIDTHS]


def raw_basis(rows: np.ndarray, seed: int) -> RawBasis:
    if rows.shape[1] <= MAX_BASES:
        return RawBasis(None)
    return RawBasis(randomized_svd(rows - rows.mean(axis=0), MAX_BASES, random_state=seed)[2])
