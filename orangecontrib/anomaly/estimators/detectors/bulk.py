"""Where the bulk of the values lies, unmoved by a few wild ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..progress import checkpoint

# Times the 90th percentile of the deviations: about 5 SD for a normal distribution.
WILD_MULTIPLE = 3.0


def is_tame(deviations: np.ndarray, multiple: float = WILD_MULTIPLE) -> np.ndarray:
    """Mark the absolute deviations that are within `multiple` times their 90th percentile.

    Zeros are left out of the percentile, so the rare value of a 0/1 column is tame.
    """
    positive = deviations[deviations > 0]
    if not len(positive):
        return np.ones(len(deviations), bool)
    return deviations <= multiple * np.quantile(positive, 0.9, method="lower")


def tame_values(column: np.ndarray, multiple: float = WILD_MULTIPLE) -> np.ndarray:
    """The values without those wildly far from the median. Of two or more, two or more remain."""
    checkpoint()
    column = np.ascontiguousarray(column)
    return column[is_tame(np.abs(column - np.quantile(column, 0.5, method="lower")), multiple)]


@dataclass(frozen=True)
class Ranges:
    """Each column's lowest and highest tame value."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> Self:
        ends = np.array([(tame.min(), tame.max()) for tame in map(tame_values, X.T)])
        return cls(ends[:, 0], ends[:, 1])

    def position(self, X: np.ndarray) -> np.ndarray:
        """Rescale so that each range runs from 0 to 1."""
        return (X - self.low) / np.maximum(self.high - self.low, 1e-100)


def overshoot(position: np.ndarray) -> np.ndarray:
    """How far each position lies outside 0 to 1."""
    return np.abs(position - np.clip(position, 0, 1))
