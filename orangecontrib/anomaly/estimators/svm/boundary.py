"""The decision function of a one-class SVM, and the outlier score made of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .kernels import Kernel, squared_norms

# Far from every support vector an RBF score is flat. This much of the distance orders such rows.
TIE_BREAK = 1e-9


@dataclass(frozen=True)
class Expansion:
    """g(x) = Σ αᵢ k(xᵢ, x) − ρ, with the xᵢ given as row indices."""

    support: np.ndarray
    alpha: np.ndarray
    rho: float


@dataclass(frozen=True)
class KernelBoundary:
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
        X = X - origin
        vectors, alpha = X[expansion.support], expansion.alpha
        values = kernel.product(X, vectors, alpha)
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
        return function, function._from_values(X, values)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        X = X - self.origin
        return self._from_values(X, self.kernel.product(X, self.vectors, self.alpha))

    def _from_values(self, X: np.ndarray, values: np.ndarray) -> np.ndarray:
        scores = (self.peak - values) / self.g_max
        if self.kernel.name == "rbf":
            scores += TIE_BREAK * np.log1p(self.kernel.gamma * squared_norms(X))
        return scores
