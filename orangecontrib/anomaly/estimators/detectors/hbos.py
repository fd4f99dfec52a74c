"""Histogram-based outlier score (Goldstein and Dengel 2012)."""

import numpy as np

from ..base import check_number
from ..blocks import map_blocks
from ..progress import checkpoint
from .bulk import Ranges, overshoot
from .varying import VaryingColumnsDetector

BLOCK_CELLS = 200_000


class HBOS(VaryingColumnsDetector):
    """The sum over columns of log(height of the tallest bin / height of the value's bin).

    The bins cover a column's range without its wild values. A value outside scores as an empty
    bin, plus one for every bin's width that it lies outside.

    Parameters
    ----------
    n_bins : int
        The number of equally wide bins in each column.
    contamination : float
        The share of training rows to flag.
    """

    def __init__(self, n_bins: int = 10, contamination: float = 0.05) -> None:
        self.n_bins = n_bins
        self.contamination = contamination

    def _check_settings(self) -> None:
        check_number("n_bins", self.n_bins, 2, 1000, whole=True)

    def _fit_varying(self, X: np.ndarray) -> None:
        self._ranges = Ranges.of(X)
        # Each column has one more bin, always empty, for the values outside its range.
        heights = np.ones((X.shape[1], self.n_bins + 1))
        step = max(1, BLOCK_CELLS // X.shape[1])
        for start in range(0, len(X), step):
            checkpoint(start / len(X))
            bins = _bins(self._ranges.position(X[start : start + step]), self.n_bins)
            np.add.at(heights, (np.arange(X.shape[1]), bins), 1)
        heights[:, -1] = 1
        self._surprise = np.log(heights.max(axis=1, keepdims=True) / heights)

    def _score_varying(self, X: np.ndarray) -> np.ndarray:
        return map_blocks(self._score_block, X, max(1, BLOCK_CELLS // X.shape[1]))

    def _score_block(self, X: np.ndarray) -> np.ndarray:
        n_bins = self._surprise.shape[1] - 1
        position = self._ranges.position(X)
        surprise = self._surprise[np.arange(X.shape[1]), _bins(position, n_bins)]
        return (surprise + n_bins * overshoot(position)).sum(axis=1)


def _bins(position: np.ndarray, n_bins: int) -> np.ndarray:
    inside = np.clip(position * n_bins, 0, n_bins - 1).astype(int)
    return np.where((position < 0) | (position > 1), n_bins, inside)
