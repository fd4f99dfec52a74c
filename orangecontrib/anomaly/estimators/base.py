"""The score contract. The bases validate; subclasses compute."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .progress import portion
from .threshold import threshold_for_share

MIN_ROWS = 3
# Larger values are clipped, so that their squares stay finite in single precision.
LARGEST_VALUE = 1e15


class DataError(ValueError):
    """The data or a setting cannot be used. The message names the cause and the remedy."""


def check_number(name: str, value: Any, low: float, high: float, *, whole: bool = False) -> None:
    """Refuse a setting outside [low, high]."""
    if not (isinstance(value, Integral if whole else Real) and low <= float(value) <= high):
        kind = "a whole number" if whole else "a number"
        raise DataError(f"{name} must be {kind} from {low:g} to {high:g}, not {value!r}.")


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    """Refuse a setting that is not one of `choices`."""
    if value not in choices:
        raise DataError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


@dataclass(frozen=True)
class Stage:
    """One state of an iterative fit, for showing how it got there."""

    name: str
    score: Callable[[np.ndarray], np.ndarray]
    threshold: float
    # Indices of the training rows that play each named role, such as "Support vector".
    roles: dict[str, np.ndarray] = field(default_factory=dict)


class Estimator(BaseEstimator):
    """Input checks and size limits.

    Attributes
    ----------
    approximation_ : str or None
        A sentence for the user when the fit used a sample or another shortcut.
    """

    max_rows: ClassVar[int] = 5_000_000
    max_columns: ClassVar[int] = 10_000

    @classmethod
    def check_size(cls, rows: int, columns: int) -> None:
        """Refuse a table past this method's limits."""
        if rows > cls.max_rows:
            raise DataError(
                f"This method takes up to {cls.max_rows:,} rows and the data has {rows:,}. Fit on "
                "a sample (Data Sampler) and score all rows with Outlier Score, or use a method "
                "for large tables: Automatic, Robust OCSVM or Eta OCSVM."
            )
        if columns > cls.max_columns:
            raise DataError(
                f"This method takes up to {cls.max_columns:,} columns and the data has "
                f"{columns:,}. Reduce them with Select Columns or PCA."
            )

    def _checked(self, X: ArrayLike, *, training: bool) -> np.ndarray:
        rows = validate_data(
            self,
            X,
            reset=training,
            dtype=np.float64,
            order="C",
            ensure_min_samples=MIN_ROWS if training else 1,
        )
        if training:
            self.check_size(*rows.shape)
            self.approximation_: str | None = None
        if max(rows.max(), -rows.min()) > LARGEST_VALUE:
            return np.clip(rows, -LARGEST_VALUE, LARGEST_VALUE)
        return rows


class Scorer(Estimator):
    """An estimator with an outlier score and a cut on it.

    Attributes
    ----------
    threshold_ : float
        Rows that score above it are anomalies.
    """

    threshold_: float
    # Fitted attributes that describe the training rows and that scoring does not need.
    _training_only: ClassVar[tuple[str, ...]] = ()

    def _score(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def outlier_score(self, X: ArrayLike) -> np.ndarray:
        """Higher is more anomalous. A score depends on the row and the model alone."""
        check_is_fitted(self)
        return self._score(self._checked(X, training=False))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """+1 for a normal row, -1 for an anomaly."""
        return np.where(self.outlier_score(X) > self.threshold_, -1, 1)

    def _stages(self) -> list[Stage]:
        """The states that the fit went through; the last is the model itself."""
        return [Stage("Fitted", self._score, self.threshold_)]

    def _for_scoring(self) -> Self:
        """A copy that holds only what scoring needs, for saved models."""
        slim = copy.copy(self)
        for name in self._training_only:
            slim.__dict__.pop(name, None)
        return slim


class Detector(OutlierMixin, Scorer):
    """A scikit-learn outlier detector that needs no labels.

    Attributes
    ----------
    training_scores_ : ndarray
        The outlier scores of the training rows.
    """

    contamination: Any
    _training_only: ClassVar[tuple[str, ...]] = ("training_scores_",)

    def _fit(self, X: np.ndarray) -> np.ndarray | None:
        """Fit; return `_score(X)` if fitting has produced it anyway."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fit to the rows of X. `y` is ignored."""
        self._check_contamination()
        rows = self._checked(X, training=True)
        with portion(0, 0.6):
            scores = self._fit(rows)
        with portion(0.6, 1):
            self.training_scores_ = self._score(rows) if scores is None else scores
        self.threshold_ = self._threshold(self.training_scores_)
        return self

    def _check_contamination(self) -> None:
        check_number("contamination", self.contamination, 0, 1)

    def _threshold(self, scores: np.ndarray) -> float:
        return threshold_for_share(scores, self.contamination)

    @property
    def offset_(self) -> float:
        return -self.threshold_

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """scikit-learn's convention: lower is more anomalous."""
        return -self.outlier_score(X)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Negative for anomalies."""
        return self.score_samples(X) - self.offset_
