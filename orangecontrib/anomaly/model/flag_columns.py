"""What computes the `Outlier` column."""

import numpy as np
from Orange.data import Table, Variable
from Orange.data.util import SharedComputeValue
from Orange.preprocess.transformation import Transformation

from .pipeline import Pipeline

FLAG_VALUES = ("No", "Yes")


def flags(scores: np.ndarray, threshold: float) -> np.ndarray:
    """1 above the threshold, else 0; unknown where the score is."""
    return np.where(np.isnan(scores), np.nan, scores > threshold)


class ComputeFlag(SharedComputeValue):
    """Computes `Outlier`."""

    def __init__(self, pipeline: Pipeline, threshold: float) -> None:
        super().__init__(pipeline)
        self.pipeline, self.threshold = pipeline, threshold

    def compute(self, data: Table, shared_data: np.ndarray) -> np.ndarray:
        return flags(shared_data, self.threshold)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ComputeFlag)
            and super().__eq__(other)
            and self.threshold == other.threshold
        )

    def __hash__(self) -> int:
        return hash((super().__hash__(), self.threshold))


class Above(Transformation):
    """Computes `Outlier` from a column of scores."""

    def __init__(self, variable: Variable, threshold: float) -> None:
        super().__init__(variable)
        self.threshold = threshold

    def transform(self, c: np.ndarray) -> np.ndarray:
        return flags(c, self.threshold)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Above) and super().__eq__(other) and self.threshold == other.threshold
        )

    def __hash__(self) -> int:
        return hash((super().__hash__(), self.threshold))
