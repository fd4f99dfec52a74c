"""What the three SVMs share: the kernel, the decision function and the outlier score."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ..base import DataError, Detector, Stage, check_choice, check_number
from ..blocks import single_threaded_blas
from ..progress import portion
from ..sampling import spread_sample
from .gamma import MULTIPLES, scale_gamma, tuned_gamma
from .kernels import KERNELS, Kernel, squared_norms

BOUNDARY = "boundary"
# Far from every support vector an RBF score is flat. This much of the distance orders such rows.
TIE_BREAK = 1e-9
OVERFLOW = (
    "The kernel's values are too large to compute with. Lower the degree or gamma, or use RBF."
)
TOO_NARROW = (
    "Gamma is so large that each support vector resembles only itself, so the scores say little. "
    "Lower gamma, or leave it automatic."
)
# Fewer isolated support vectors than this may just be as many tight clusters.
MANY_VECTORS = 50


@dataclass(frozen=True)
class Expansion:
    """g(x) = Σ αᵢ k(xᵢ, x) − ρ, with the xᵢ given as row indices."""

    support: np.ndarray
    alpha: np.ndarray
    rho: float


@dataclass(frozen=True)
class ScoreFunction:
    """(g_max − g(x)) / g_max, which is 1 on the boundary."""

    kernel: Kernel
    origin: np.ndarray
    vectors: np.ndarray
    alpha: np.ndarray
    # The largest Σ αᵢ k(xᵢ, x) among the training rows, and its height above ρ.
    peak: float
    g_max: float

    @classmethod
    def fitted(
        cls, kernel: Kernel, origin: np.ndarray, X: np.ndarray, expansion: Expansion
    ) -> tuple[Self, np.ndarray]:
        """The function, and its scores for the training rows X."""
        vectors, alpha = X[expansion.support] - origin, expansion.alpha
        values = kernel.product(X - origin, vectors, alpha)
        squared_w, diagonal = alpha @ values[expansion.support], alpha @ kernel.diagonal(vectors)
        if squared_w <= 1e-9 * diagonal:
            # The rows surround the origin, so w = 0 and all else is rounding noise.
            alpha, values = np.zeros_like(alpha), np.zeros_like(values)
        peak = float(values.max())
        g_max = peak - expansion.rho
        if g_max <= 1e-6 * abs(peak) or not alpha.any():
            # The boundary encloses nothing, as with one support vector. Use the mean instead.
            g_max = peak - float(np.sort(values).mean())
            if g_max <= 1e-6 * (diagonal - squared_w) + 1e-13 * abs(peak):
                # Every row is on the boundary. Dividing by their differences would score noise.
                g_max = abs(peak) / 2 or 1.0
        function = cls(kernel, origin, vectors, alpha, peak, g_max)
        return function, function._from_values(X - origin, values)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        X = X - self.origin
        return self._from_values(X, self.kernel.product(X, self.vectors, self.alpha))

    def _from_values(self, X: np.ndarray, values: np.ndarray) -> np.ndarray:
        scores = (self.peak - values) / self.g_max
        if self.kernel.name == "rbf":
            scores += TIE_BREAK * np.log1p(self.kernel.gamma * squared_norms(X))
        return scores


class OneClassSVM(Detector):
    """Base of the one-class SVMs.

    Parameters
    ----------
    kernel : {"rbf", "linear", "poly"}
        As in scikit-learn, with `degree` and `coef0` for "poly".
    gamma : float, "auto" or "published"
        "published" is the authors' search; "auto" is the same search, capped.
    contamination : float or "boundary"
        The share of training rows to flag, or "boundary" for scores above 1.

    Attributes
    ----------
    gamma_ : float
    support_, alpha_ : ndarray
        Row indices of the support vectors, and their weights, which sum to 1.
    cautions_ : list of str
        Reasons to distrust the fit, for the user.
    """

    kernel: str
    gamma: Any
    degree: int
    coef0: float
    # Larger tables are fitted on a sample of this many rows.
    fit_rows: ClassVar[int] = 100_000
    _training_only: ClassVar[tuple[str, ...]] = ("training_scores_", "support_", "alpha_")

    def _expand(self, kernel: Kernel, X: np.ndarray, rows: np.ndarray) -> Expansion:
        """Solve on X, which holds the training rows `rows`. The result indexes training rows."""
        raise NotImplementedError

    def _fit(self, X: np.ndarray) -> np.ndarray:
        rows = spread_sample(X, self.fit_rows)
        if len(rows) < len(X):
            self._approximated(
                f"Fitted on a sample of {len(rows):,} of the {len(X):,} rows; every row is scored."
            )
        sample = X[rows]
        kernel = self._kernel(sample)
        self.gamma_ = kernel.gamma
        with np.errstate(over="ignore"):
            if kernel.diagonal(X).max() > 1e150:
                raise DataError(OVERFLOW)
        # RBF ignores a shift, and distances keep more digits near the origin.
        origin = np.median(sample, axis=0) if kernel.name == "rbf" else np.zeros(X.shape[1])
        with single_threaded_blas(), portion(0, 0.7):
            expansion = self._expand(kernel, sample - origin, rows)
        self.support_, self.alpha_ = expansion.support, expansion.alpha
        # With an RBF kernel, Σα² is the part of ρ that support vectors owe to themselves.
        isolated = kernel.name == "rbf" and self.alpha_ @ self.alpha_ > 0.99 * expansion.rho
        self.cautions_ = [TOO_NARROW] if isolated and len(self.alpha_) > MANY_VECTORS else []
        with portion(0.7, 1):
            self.function_, scores = ScoreFunction.fitted(kernel, origin, X, expansion)
        return scores

    def _approximated(self, note: str) -> None:
        self.approximation_ = f"{self.approximation_ or ''} {note}".strip()

    def _kernel(self, X: np.ndarray) -> Kernel:
        check_choice("kernel", self.kernel, KERNELS)
        check_number("degree", self.degree, 1, 8, whole=True)
        check_number("coef0", self.coef0, 0, 1e6)
        if isinstance(self.gamma, str):
            check_choice("gamma", self.gamma, tuple(MULTIPLES))
            gamma = tuned_gamma(X, self.gamma) if self.kernel == "rbf" else scale_gamma(X)
        else:
            check_number("gamma", self.gamma, 1e-30, 1e30)
            gamma = float(self.gamma)
        return Kernel(self.kernel, gamma, self.degree, self.coef0)

    def _score(self, X: np.ndarray) -> np.ndarray:
        return self.function_(X)

    def _check_contamination(self) -> None:
        if self.contamination != BOUNDARY:
            super()._check_contamination()

    def _threshold(self, scores: np.ndarray) -> float:
        # The margin keeps the rows that lie on the boundary, give or take rounding, inside.
        return 1 + 1e-5 if self.contamination == BOUNDARY else super()._threshold(scores)

    def _stages(self) -> list[Stage]:
        return [Stage("Fitted", self._score, self.threshold_, {"Support vector": self.support_})]


def distinct_rows(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first index and the length of each run of equal rows; X is in canonical order."""
    firsts = np.flatnonzero(np.r_[True, (X[1:] != X[:-1]).any(axis=1)])
    return firsts, np.diff(firsts, append=len(X))
