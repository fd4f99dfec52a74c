"""Filling a blank with what the row's other values lead one to expect."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .sampling import spread_sample

MOST_COLUMNS = 300
SAMPLE_ROWS = 5_000
SWEEPS = 8
LEVELS = np.linspace(0.005, 0.995, 199)
# Wild values must not bend the regressions, nor carry a filled value away.
CLIP = 4.0


@dataclass(frozen=True)
class Filling:
    """A linear regression of each column of the matrix on the others."""

    means: np.ndarray
    slopes: np.ndarray
    # Values that each column really takes, so that a filled one does not fall between two modes.
    values: np.ndarray

    @classmethod
    def fitted(cls, X: np.ndarray, gaps: np.ndarray) -> Self | None:
        """Fit to X, whose gaps hold typical values. None if the table is too wide or short."""
        if not 1 < X.shape[1] <= min(MOST_COLUMNS, len(X) / 3):
            return None
        rows = spread_sample(X, SAMPLE_ROWS)
        X, gaps = X[rows].clip(-CLIP, CLIP), gaps[rows]
        known = [x[~gap] if not gap.all() else x for x, gap in zip(X.T, gaps.T, strict=True)]
        values = np.array([np.quantile(x, LEVELS, method="nearest") for x in known])
        for _ in range(3 if gaps.any() else 1):
            covariance = np.cov(X.T)
            ridge = 1e-3 + X.shape[1] / len(X) / 10
            precision = np.linalg.inv(covariance + ridge * np.eye(X.shape[1]))
            slopes = np.eye(X.shape[1]) - precision / np.diag(precision)[:, None]
            filling = cls(X.mean(axis=0), slopes, values)
            filling.fill(X, gaps)
        return filling

    def fill(self, X: np.ndarray, gaps: np.ndarray) -> None:
        """Fill X in place. Rows with several gaps settle on values that agree with each other."""
        rows = np.flatnonzero(gaps.any(axis=1))
        centred, gaps = X[rows].clip(-CLIP, CLIP) - self.means, gaps[rows]
        wanted = {
            column: np.flatnonzero(gaps[:, column]) for column in np.flatnonzero(gaps.any(axis=0))
        }
        several = gaps.sum(axis=1) > 1
        for sweep in range(SWEEPS):
            for column, blank in wanted.items():
                blank = blank[several[blank]] if sweep else blank
                centred[blank, column] = np.einsum("ij,j->i", centred[blank], self.slopes[column])
        for column, blank in wanted.items():
            values = self.values[column]
            nearest = np.searchsorted(
                values[1:] / 2 + values[:-1] / 2, centred[blank, column] + self.means[column]
            )
            X[rows[blank], column] = values[nearest]
