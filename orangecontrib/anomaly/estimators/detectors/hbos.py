"""Histogram-based outlier score (Goldstein and Dengel 2012)."""

from dataclasses import dataclass

import numpy as np

from ..blocks import map_blocks
from ..contract import FitResult
from ..limits import check_setting
from ..progress import checkpoint
from .bulk import Ranges, overshoot
from .varying import VaryingColumnsDetector

BLOCK_CELLS = 200_000


@dataclass(frozen=True)
class Histograms:
    """HBOS's score: the sum of the surprises of the bins that a row falls in."""

    ranges: Ranges
    # For each column and bin. The last bin, always empty, is for the values outside the range.
    surprise: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return map_blocks(self._block, X, max(1, BLOCK_CELLS // X.shape[1]))

    def _block(self, X: np.ndarray) -> np.ndarray:
        n_bins = self.surprise.shape[1] - 1
        position = self.ranges.position(X)
        surprise = self.surprise[np.arange(X.shape[1]), _bins(position, n_bins)]
        return (surprise + n_bins * overshoot(position)).sum(axis=1)


class HBOS(VaryingColumnsDetector):
    """The sum over columns of log(height of the tallest bin / height of the value's bin).

    The bins cover a column's range without its wild values. A value outside scores as an empty
    bin, plus one for every bin's width that it lies outside.

    Parameters
    ----------
    n_bins : int
        The number of equally wide bins in each column.
    contamination : float or "break"
        The share of training rows to flag; by default, those that stand clear of the rest.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> HBOS(n_bins=10).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    def __init__(self, n_bins: int = 10, contamination: float | str = "break") -> None:
        self.n_bins = n_bins
        self.contamination = contamination

    def _check_settings(self) -> None:
        check_setting("n_bins", self.n_bins)

    def _fit_varying(self, X: np.ndarray) -> FitResult:
        ranges = Ranges.of(X)
        heights = np.ones((X.shape[1], self.n_bins + 1))
        step = max(1, BLOCK_CELLS // X.shape[1])
        for start in range(0, len(X), step):
            checkpoint(start / len(X))
            bins = _bins(ranges.position(X[start : start + step]), self.n_bins)
            np.add.at(heights, (np.arange(X.shape[1]), bins), 1)
        heights[:, -1] = 1
        return Histograms(ranges, np.log(heights.max(axis=1, keepdims=True) / heights)), None


def _bins(position: np.ndarray, n_bins: int) -> np.ndarray:
    inside = np.clip(position * n_bins, 0, n_bins - 1).astype(int)
    return np.where((position < 0) | (position > 1), n_bins, inside)
