"""What the three SVMs share: the kernel, the sample and the threshold."""

from typing import Any, ClassVar

import numpy as np

from ..checks import DataError, check_choice
from ..contract import Detector
from ..limits import check_setting
from ..progress import progress_range
from ..projection import Projection
from ..sampling import spread_sample
from ..stage import Stage
from .boundary import Expansion, KernelBoundary
from .gamma import MULTIPLES, scale_gamma, tuned_gamma
from .kernels import KERNELS, Kernel
from .stages import one_solve

BOUNDARY = "boundary"
# The margin keeps the rows that lie on the boundary, give or take rounding, inside.
BOUNDARY_SCORE = 1 + 1e-5
OVERFLOW = (
    "The kernel's values are too large to compute with. Lower the degree or gamma, or use RBF."
)
TOO_NARROW = (
    "Gamma is so large that each support vector resembles only itself, so the scores say little. "
    "Lower gamma, or leave it automatic."
)
# Fewer isolated support vectors than this may just be as many tight clusters.
MANY_VECTORS = 50


class OneClassSVM(Detector):
    """Base of the one-class SVMs.

    Parameters
    ----------
    kernel : {"rbf", "linear", "poly"}
        As in scikit-learn, with `degree` and `coef0` for "poly".
    gamma : float, "auto" or "published"
        "published" is the authors' search; "auto" is the same search, capped.
    contamination : float, "break" or "boundary"
        The share of training rows to flag; those that stand clear of the rest; or all above 1.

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

    def _expand(self, kernel: Kernel, X: np.ndarray, rows: np.ndarray) -> Expansion:
        """Solve on X, which holds the training rows `rows`. The result indexes training rows."""
        raise NotImplementedError

    def _fit(self, X: np.ndarray) -> tuple[KernelBoundary, np.ndarray]:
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
        with progress_range(0, 0.7):
            expansion = self._expand(kernel, sample - origin, rows)
        self.support_, self.alpha_ = expansion.support, expansion.alpha
        # With an RBF kernel, Σα² is the part of ρ that support vectors owe to themselves.
        isolated = kernel.name == "rbf" and self.alpha_ @ self.alpha_ > 0.99 * expansion.rho
        self.cautions_ = [TOO_NARROW] if isolated and len(self.alpha_) > MANY_VECTORS else []
        with progress_range(0.7, 1):
            function, scores = KernelBoundary.fitted(kernel, origin, X, expansion)
        self.saturation_ = function.peak / function.g_max if kernel.name == "rbf" else None
        return function, scores

    def _projection(self, X: np.ndarray) -> Projection | None:
        return Projection.of(X, np.ones(X.shape[1])) if self.kernel == "rbf" else None

    def _kernel(self, X: np.ndarray) -> Kernel:
        check_choice("kernel", self.kernel, KERNELS)
        check_setting("degree", self.degree)
        check_setting("coef0", self.coef0)
        if isinstance(self.gamma, str):
            check_choice("gamma", self.gamma, tuple(MULTIPLES))
            gamma = tuned_gamma(X, self.gamma) if self.kernel == "rbf" else scale_gamma(X)
        else:
            check_setting("gamma", self.gamma)
            gamma = float(self.gamma)
        return Kernel(self.kernel, gamma, self.degree, self.coef0)

    def _check_contamination(self) -> None:
        if self.contamination != BOUNDARY:
            super()._check_contamination()

    def cut(self, scores: np.ndarray) -> float:
        return BOUNDARY_SCORE if self.contamination == BOUNDARY else super().cut(scores)

    def stages(self, X: np.ndarray) -> list[Stage]:
        return one_solve(self)
