"""The estimator behind Unexpected Values, whose scores all come from its cells."""

import numpy as np

from ..blocks import Constant, RowFunction
from ..contract import Detector


class NoScore(Detector):
    def __init__(self, contamination: float = 0.05) -> None:
        self.contamination = contamination

    def _fit(self, X: np.ndarray) -> tuple[RowFunction, None]:
        return Constant(0.0), None
