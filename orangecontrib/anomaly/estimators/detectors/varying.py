"""Constant columns, handled once for every detector."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..blocks import RowFunction
from ..contract import Detector, FitResult
from ..progress import progress_range


@dataclass(frozen=True)
class WithConstants:
    """The score of the columns that vary, if any do, lifted where a row departs from a constant.

    Such a row has done what no training row did, so it passes them all, and further the
    more it departs.
    """

    function: RowFunction | None
    varies: np.ndarray
    constants: np.ndarray
    lift: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        departure = np.abs(X[:, ~self.varies] - self.constants).max(axis=1)
        lift = self.lift * ((departure > 0) + departure)
        if self.function is None:
            return lift
        return self.function(X.compress(self.varies, axis=1)) + lift


class VaryingColumnsDetector(Detector):
    """Shows its subclass only the columns that vary in training."""

    def _check_settings(self) -> None:
        """Refuse bad settings, whatever the data."""

    def _fit_varying(self, X: np.ndarray) -> FitResult:
        raise NotImplementedError

    def _fit_equal_rows(self) -> None:
        """Set the public attributes when there is nothing to fit."""

    def _fit(self, X: np.ndarray) -> FitResult:
        self._check_settings()
        return fit_varying_columns(X, self._fit_varying, self._fit_equal_rows)


def varying_columns(X: np.ndarray) -> np.ndarray:
    return X.min(axis=0) < X.max(axis=0)


def fit_varying_columns(
    X: np.ndarray, fit: Callable[[np.ndarray], FitResult], fit_equal_rows: Callable[[], None]
) -> FitResult:
    """Calls `fit` with the columns that vary, or `fit_equal_rows` if none does."""
    varies = varying_columns(X)
    if varies.all():
        return fit(X)
    if varies.any():
        varying = X.compress(varies, axis=1)
        with progress_range(0, 0.5):
            function, scores = fit(varying)
        with progress_range(0.5, 1):
            scores = function(varying) if scores is None else scores
    else:
        fit_equal_rows()
        function, scores = None, np.zeros(len(X))
    lift = float(np.ptp(scores)) or 1.0
    return WithConstants(function, varies, X[0, ~varies], lift), scores
