"""Schölkopf's one-class SVM, solved by LIBSVM on a kernel matrix from BLAS."""

from typing import ClassVar

import numpy as np
from sklearn import svm

from ..base import check_number
from ..blocks import map_blocks
from ..progress import portion
from .base import Expansion, OneClassSVM
from .kernels import Kernel


class StandardOCSVM(OneClassSVM):
    """The ordinary one-class SVM; about the share `nu` (ν) of rows lies outside its boundary."""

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
        contamination: float | str = 0.05,
    ) -> None:
        self.nu = nu
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.contamination = contamination

    def _expand(self, kernel: Kernel, X: np.ndarray, rows: np.ndarray) -> Expansion:
        check_number("nu", self.nu, 1e-9, 1)
        K = np.empty((len(X), len(X)))

        def fill(block: np.ndarray) -> np.ndarray:
            K[block] = kernel.matrix(X[block], X)
            return block

        with portion(0, 0.5):
            map_blocks(fill, np.arange(len(X)), 128)
        # LIBSVM's tolerance is absolute, its weights sum to νn, and it fails at ν = 1.
        scale = max(float(np.median(K.diagonal())), 1e-100)
        K /= scale
        nu = min(max(self.nu, 1 / len(X)), 1 - 1e-9)
        solved = svm.OneClassSVM(
            kernel="precomputed", nu=nu, tol=1e-7 * nu * len(X), cache_size=64
        ).fit(K)
        weights = solved.dual_coef_[0]
        rho = float(solved.offset_[0] * scale / weights.sum())
        return Expansion(rows[solved.support_], weights / weights.sum(), rho)
