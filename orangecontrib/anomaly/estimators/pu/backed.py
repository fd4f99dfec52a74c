"""A PU model with the distance to the known-normal rows behind it."""

from dataclasses import dataclass

import numpy as np

from ..blocks import RowFunction
from ..neighbours.known import DistanceToKnown
from ..progress import progress_range

BLOCK_CELLS = 1_000_000


@dataclass(frozen=True)
class DistanceBacked:
    """A model of centred rows, made into an outlier score of rows as they come.

    Distance from the known-normal rows breaks the model's ties. With `remote_weight`, it also
    lifts rows far beyond them, about which the model has seen nothing.
    """

    model: RowFunction
    centre: np.ndarray
    distance: DistanceToKnown | None = None
    remote_weight: float = 0.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        scores = np.empty(len(X))
        block_rows = min(BLOCK_CELLS // X.shape[1], 65_536)
        for start in range(0, len(X), block_rows):
            with progress_range(start / len(X), min(1, (start + block_rows) / len(X))):
                block = X[start : start + block_rows] - self.centre
                with progress_range(0, 0.5):
                    values = self.model(block)
                with progress_range(0.5, 1):
                    if self.distance is not None:
                        values = self.adjusted(values, self.distance(block))
                scores[start : start + block_rows] = values
        return scores

    def adjusted(self, values: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """The scores of rows whose model values and distances are at hand."""
        assert self.distance is not None
        remoteness = self.distance.remoteness(distances)
        return values + self.distance.tie_break(distances) + self.remote_weight * remoteness
