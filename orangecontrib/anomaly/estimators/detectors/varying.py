"""Constant columns, handled once for every detector."""

import numpy as np

from ..base import Detector
from ..progress import portion


class VaryingColumnsDetector(Detector):
    """Shows its subclass only the columns that vary in training.

    A row that departs from a constant column has done what no training row did, so its score is
    lifted past those of ordinary rows, and further the more it departs.
    """

    def _check_settings(self) -> None:
        """Refuse bad settings, whatever the data."""

    def _fit_varying(self, X: np.ndarray) -> np.ndarray | None:
        """Fit; return `_score_varying(X)` if fitting has produced it anyway."""
        raise NotImplementedError

    def _score_varying(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _fit_equal_rows(self) -> None:
        """Set the public attributes when there is nothing to fit."""

    def _fit(self, X: np.ndarray) -> np.ndarray | None:
        self._check_settings()
        self._varies = X.min(axis=0) < X.max(axis=0)
        self._constants = X[0, ~self._varies]
        if self._varies.all():
            return self._fit_varying(X)
        if self._varies.any():
            varying = X.compress(self._varies, axis=1)
            with portion(0, 0.5):
                scores = self._fit_varying(varying)
            with portion(0.5, 1):
                scores = self._score_varying(varying) if scores is None else scores
        else:
            self._fit_equal_rows()
            scores = np.zeros(len(X))
        self._lift = float(np.quantile(scores, 0.99, method="lower") - scores.min()) or 1.0
        return scores

    def _score(self, X: np.ndarray) -> np.ndarray:
        if self._varies.all():
            return self._score_varying(X)
        departure = np.abs(X[:, ~self._varies] - self._constants).max(axis=1)
        lift = self._lift * ((departure > 0) + departure)
        if not self._varies.any():
            return lift
        return self._score_varying(X.compress(self._varies, axis=1)) + lift
