"""What the PU estimators that score rows have in common."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base import Scorer, Stage
from ..progress import checkpoint, portion
from ..threshold import threshold_for_share
from .distance import NormalDistance
from .fitting import fitting
from .sample import Sample, checked_known, draw_sample

RowFunction = Callable[[np.ndarray], np.ndarray]
BLOCK_CELLS = 1_000_000


@dataclass(frozen=True)
class Score:
    """A model of centred rows, made into an outlier score of rows as they come.

    Distance from the known-normal rows breaks the model's ties. With `remote_weight`, it also
    lifts rows far beyond them, about which the model has seen nothing.
    """

    model: RowFunction
    centre: np.ndarray
    distance: NormalDistance | None = None
    remote_weight: float = 0.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        scores = np.empty(len(X))
        block_rows = min(BLOCK_CELLS // X.shape[1], 65_536)
        for start in range(0, len(X), block_rows):
            with portion(start / len(X), min(1, (start + block_rows) / len(X))):
                block = X[start : start + block_rows] - self.centre
                with portion(0, 0.5):
                    values = self.model(block)
                with portion(0.5, 1):
                    if self.distance is not None:
                        values = self.adjusted(values, self.distance(block))
                scores[start : start + block_rows] = values
        return scores

    def adjusted(self, values: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """The scores of rows whose model values and distances are at hand."""
        assert self.distance is not None
        remoteness = self.distance.remoteness(distances)
        return values + self.distance.tie_break(distances) + self.remote_weight * remoteness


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


class PUScorer(Scorer):
    """Learns an outlier score from known-normal and unlabeled rows.

    Attributes
    ----------
    training_scores_ : ndarray
        The outlier scores of the training rows.
    prior_ : float
        The normal share π of the unlabeled rows.
    reliable_ : ndarray
        Indices of the unlabeled training rows that the method took as reliable anomalies.
    cautions_ : list of str
        Reasons to doubt the result, each with a remedy.
    """

    random_state: int | None
    score_function_: Score
    reliable_: np.ndarray
    prior_: float
    cautions_: list[str]
    _training_only: ClassVar[tuple[str, ...]] = ("training_scores_", "reliable_", "known_")

    def fit(self, X: ArrayLike, known: ArrayLike) -> Self:
        """`known` is True for each row that is known to be normal."""
        rows = self._start(X, known)
        sample = self._sample(rows)
        with fitting():
            with portion(0, 0.7):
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

    def _note(self, approximation: str | None) -> None:
        self.approximation_ = " ".join(filter(None, [self.approximation_, approximation])) or None

    def _score_training_rows(self, rows: np.ndarray) -> None:
        with portion(0.7, 1):
            self.training_scores_ = self._score(rows)

    def _score(self, X: np.ndarray) -> np.ndarray:
        return self.score_function_(X)

    def _stages(self) -> list[Stage]:
        reliable = np.zeros_like(self.known_)
        reliable[self.reliable_] = True
        parts = roles(self.known_, reliable)
        return [Stage("Fitted", self._score, self.threshold_, parts)]
