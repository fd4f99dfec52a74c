"""The score contract. The bases validate; subclasses compute."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils import validation

from .blocks import RowFunction, single_threaded_blas
from .checks import DataError
from .progress import progress_range
from .projection import NOTE, Projected, Projection, is_wide
from .stage import Stage
from .threshold import Cut

MIN_ROWS = 3
# Larger values are clipped, so that their squares stay finite in single precision.
LARGEST_VALUE = 1e15
# It was a method until scikit-learn 1.6.
validate_data = getattr(validation, "validate_data", None) or BaseEstimator._validate_data

# A score function, and its scores for the training rows if fitting has produced them anyway.
FitResult = tuple[RowFunction, np.ndarray | None]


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
        return clipped(rows)

    def _approximated(self, note: str | None) -> None:
        self.approximation_ = " ".join(filter(None, [self.approximation_, note])) or None


def clipped(X: np.ndarray) -> np.ndarray:
    if max(X.max(initial=0), -X.min(initial=0)) > LARGEST_VALUE:
        return np.clip(X, -LARGEST_VALUE, LARGEST_VALUE)
    return X


def apply_function(function: RowFunction, X: np.ndarray) -> np.ndarray:
    """The scores that a fitted score function gives to finite rows."""
    with single_threaded_blas():
        return function(clipped(X))


class OutlierEstimator(Estimator):
    """An estimator with an outlier score and a cut on it.

    Attributes
    ----------
    threshold_ : float
        Rows that score above it are anomalies.
    training_scores_ : ndarray
        The outlier scores of the training rows.
    """

    threshold_: float
    training_scores_: np.ndarray
    # All that scoring needs, and all that a saved model keeps: see `storage.tags`.
    score_function_: RowFunction
    # The score that far rows crowd under, if there is one.
    saturation_: float | None = None

    def outlier_score(self, X: ArrayLike) -> np.ndarray:
        """Higher is more anomalous. A score depends on the row and the model alone."""
        validation.check_is_fitted(self)
        return apply_function(self.score_function_, self._checked(X, training=False))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """+1 for a normal row, -1 for an anomaly."""
        return np.where(self.outlier_score(X) > self.threshold_, -1, 1)

    def cut(self, scores: np.ndarray) -> float:
        """The threshold, if the training rows had these scores."""
        return self.threshold_

    def stages(self, X: np.ndarray) -> list[Stage]:
        """The states that the fit to X went through; the last is the model itself."""
        return [Stage("Fitted", self.score_function_, self.threshold_)]


class Detector(OutlierMixin, OutlierEstimator):
    """A scikit-learn outlier detector that needs no labels.

    `contamination` is the share of training rows to flag, or "break" for those beyond the place
    where the scores break off.
    """

    contamination: Any

    def _fit(self, X: np.ndarray) -> FitResult:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fit to the rows of X. `y` is ignored."""
        self._check_contamination()
        rows = self._checked(X, training=True)
        with single_threaded_blas():
            projection = self._projection(rows) if is_wide(rows) else None
        return self._fit_with(self._fit, rows, projection)

    def _fit_with(
        self,
        fit: Callable[[np.ndarray], FitResult],
        rows: np.ndarray,
        projection: Projection | None,
    ) -> Self:
        with single_threaded_blas():
            if projection:
                with progress_range(0, 0):
                    rows = projection(rows)
            with progress_range(0, 0.6):
                function, scores = fit(rows)
            with progress_range(0.6, 1):
                self.training_scores_ = function(rows) if scores is None else scores
        self.score_function_ = Projected(projection, function) if projection else function
        self._approximated(NOTE if projection else None)
        self.threshold_ = self.cut(self.training_scores_)
        return self

    def _projection(self, X: np.ndarray) -> Projection | None:
        """The projection for a wide table, if the method would be slow on all its columns."""
        return None

    def _check_contamination(self) -> None:
        Cut.of(self.contamination)

    def cut(self, scores: np.ndarray) -> float:
        return Cut.of(self.contamination).threshold(scores, self.saturation_)

    @property
    def offset_(self) -> float:
        return -self.threshold_

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """scikit-learn's convention: lower is more anomalous."""
        return -self.outlier_score(X)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Negative for anomalies."""
        return self.score_samples(X) - self.offset_
