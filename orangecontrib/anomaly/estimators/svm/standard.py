"""Schölkopf's one-class SVM, solved by LIBSVM on a kernel matrix from BLAS."""

import warnings
from typing import ClassVar

import numpy as np
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning

from ..blocks import map_blocks
from ..checks import DataError
from ..limits import check_setting
from ..progress import progress_range
from .boundary import Expansion
from .kernels import Kernel
from .one_class import OVERFLOW, OneClassSVM
from .solver import CROWDED_TOLERANCE

# Iterations times rows. LIBSVM cannot be cancelled, and on a near-singular kernel may never end.
MOST_WORK = 60_000_000
STOPPED_EARLY = "The solver stopped short of the optimum; another gamma or kernel may converge."


class StandardOCSVM(OneClassSVM):
    """The ordinary one-class SVM; about the share `nu` (ν) of rows lies outside its boundary.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> StandardOCSVM(nu=0.1).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    # It has about νn support vectors, so a working set would not stay small.
    fit_rows: ClassVar[int] = 4_000

    def __init__(
        self,
        nu: float = 0.5,
        *,
        kernel: str = "rbf",
        gamma: float | str = "auto",
        degree: int = 3,
        coef0: float = 0.0,
        contamination: float | str = "break",
    ) -> None:
        self.nu = nu
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.contamination = contamination

    def _expand(self, kernel: Kernel, X: np.ndarray, rows: np.ndarray) -> Expansion:
        check_setting("nu", self.nu)
        K = np.empty((len(X), len(X)))

        def fill(block: np.ndarray) -> np.ndarray:
            K[block] = kernel.matrix(X[block], X)
            return block

        with progress_range(0, 0.5):
            map_blocks(fill, np.arange(len(X)), 128)
        # LIBSVM's tolerance is absolute, its weights sum to νn, and it fails at ν = 1.
        scale = max(float(np.median(K.diagonal())), 1e-100)
        K /= scale
        # It keeps kernel values in single precision.
        if K.diagonal().max() > np.finfo(np.float32).max:
            raise DataError(OVERFLOW)
        # Every ν below 1/n gives the same boundary; at 1/n itself ρ may be ambiguous.
        nu = min(max(self.nu, 0.5 / len(X)), 1 - 1e-9)
        limits = {"tol": 1e-7 * nu * len(X), "max_iter": MOST_WORK // max(len(X), 200)}
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            solved = svm.OneClassSVM(kernel="precomputed", nu=nu, cache_size=64, **limits).fit(K)
        weights = solved.dual_coef_[0]
        if solved.fit_status_ and not _nearly_optimal(K, solved.support_, weights):
            self._approximated(STOPPED_EARLY)
        rho = float(solved.offset_[0] * scale / weights.sum())
        return Expansion(rows[solved.support_], weights / weights.sum(), rho)


def _nearly_optimal(K: np.ndarray, support: np.ndarray, weights: np.ndarray) -> bool:
    """No row below LIBSVM's bound of 1 has a much lower value than a support vector."""
    alpha = np.bincount(support, weights, len(K))
    values = K @ alpha
    highest = values[support].max()
    return highest - values[alpha < 1].min(initial=highest) <= CROWDED_TOLERANCE * abs(highest)
