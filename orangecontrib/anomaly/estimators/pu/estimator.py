"""What the PU estimators that score rows have in common."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..contract import OutlierEstimator
from ..progress import checkpoint, progress_range
from ..stage import Stage
from ..threshold import threshold_for_share
from .fitting import fitting
from .sample import Sample, checked_known, draw_sample


def roles(normal: np.ndarray, anomaly: np.ndarray) -> dict[str, np.ndarray]:
    """Row indices by role, from masks. Rows taken as normal count with the known ones."""
    return {
        "Known normal": np.flatnonzero(normal),
        "Unlabeled": np.flatnonzero(~(normal | anomaly)),
        "Reliable anomaly": np.flatnonzero(anomaly),
    }


def cut_for_count(scores: np.ndarray, count: float) -> float:
    """The cut with about `count` scores above it; none if that rounds to 0."""
    return threshold_for_share(scores, round(count) / len(scores))


class PUEstimator(OutlierEstimator):
    """Learns an outlier score from known-normal and unlabeled rows.

    Attributes
    ----------
    prior_ : float
        The normal share π of the unlabeled rows.
    reliable_ : ndarray
        Indices of the unlabeled training rows that the method took as reliable anomalies.
    cautions_ : list of str
        Reasons to doubt the result, each with a remedy.
    """

    random_state: int | None
    reliable_: np.ndarray
    prior_: float
    cautions_: list[str]

    def fit(self, X: ArrayLike, known: ArrayLike) -> Self:
        """`known` is True for each row that is known to be normal."""
        rows = self._start(X, known)
        sample = self._sample(rows)
        with fitting():
            with progress_range(0, 0.7):
                self._fit(sample)
            self._score_training_rows(rows)
            self._finish(sample)
        return self

    def _check_settings(self) -> None:
        """Raise DataError for a setting that cannot be used."""

    def _fit(self, sample: Sample) -> None:
        """Set `score_function_`, `prior_` and `cautions_`."""
        raise NotImplementedError

    def _finish(self, sample: Sample) -> None:
        """Set `threshold_` and `reliable_`, which depend on the scores of all training rows."""
        raise NotImplementedError

    def _start(self, X: ArrayLike, known: ArrayLike) -> np.ndarray:
        self._check_settings()
        rows = self._checked(X, training=True)
        self.known_ = checked_known(known, len(rows))
        checkpoint(0)
        return rows

    def _sample(self, rows: np.ndarray, keep: Iterable[int] = ()) -> Sample:
        sample = draw_sample(rows, self.known_, self.random_state, keep)
        self.approximation_ = sample.approximation
        return sample

    def _score_training_rows(self, rows: np.ndarray) -> None:
        with progress_range(0.7, 1):
            self.training_scores_ = self.score_function_(rows)

    def stages(self, X: np.ndarray) -> list[Stage]:
        reliable = np.zeros_like(self.known_)
        reliable[self.reliable_] = True
        parts = roles(self.known_, reliable)
        return [Stage("Fitted", self.score_function_, self.threshold_, parts)]
