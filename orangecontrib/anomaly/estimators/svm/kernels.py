"""Kernel values, and kernel-times-vector products that never hold the whole matrix."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..blocks import map_blocks

KERNELS = ("rbf", "linear", "poly")
# Kernel values computed at a time: few enough to stay in the processor's cache.
TILE_CELLS = 100_000
TILES_A_BLOCK = 16
# Between two rows with γ‖x‖² above this, ‖a‖² + ‖b‖² − 2a·b loses too many digits.
FAR = 1e3
# exp() is many times slower where its result is subnormal.
LOWEST_EXPONENT = {np.dtype(np.float64): -600.0, np.dtype(np.float32): -60.0}


def squared_norms(X: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", X, X)


@dataclass(frozen=True)
class Kernel:
    """An RBF, linear or polynomial kernel, with scikit-learn's parameters."""

    name: str
    gamma: float
    degree: int = 3
    coef0: float = 0.0

    def diagonal(self, X: np.ndarray) -> np.ndarray:
        return np.ones(len(X)) if self.name == "rbf" else self._from_products(squared_norms(X))

    def matrix(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return self._values(A, B, self._right_factor(B))

    def product(
        self, X: np.ndarray, B: np.ndarray, weights: np.ndarray, dtype: type = np.float64
    ) -> np.ndarray:
        """Σⱼ weightsⱼ k(x, Bⱼ) for each row x of X."""
        right: np.ndarray = self._right_factor(B).astype(dtype)
        weights = weights.astype(dtype)
        tile_rows = int(np.clip(TILE_CELLS // max(len(B), X.shape[1]) // 32 * 32, 32, 1024))

        def block_product(block: np.ndarray) -> np.ndarray:
            # BLAS rounds by the shape of its input. Tiles of one shape, the last one padded,
            # keep a row's result the same in any batch.
            padded = np.zeros((-(-len(block) // tile_rows) * tile_rows, X.shape[1]))
            padded[: len(block)] = block
            tiles = padded.reshape(-1, tile_rows, X.shape[1])
            sums = [np.einsum("ij,j->i", self._values(tile, B, right), weights) for tile in tiles]
            return np.concatenate(sums, dtype=np.float64)[: len(block)]

        return map_blocks(block_product, X, tile_rows * TILES_A_BLOCK)

    def _right_factor(self, B: np.ndarray) -> np.ndarray:
        """For RBF, two extra rows let one matrix product give all of −γ‖a − b‖²."""
        if self.name != "rbf":
            return B.T
        return self.gamma * np.vstack([2 * B.T, -squared_norms(B), -np.ones(len(B))])

    def _values(self, A: np.ndarray, B: np.ndarray, right: np.ndarray) -> np.ndarray:
        if self.name != "rbf":
            return self._from_products(A @ right)
        norms = squared_norms(A)
        left = np.empty((len(A), len(right)), right.dtype)
        left[:, :-2], left[:, -2], left[:, -1] = A, 1, norms
        exponents = left @ right
        far_a = np.flatnonzero(norms > FAR / self.gamma)
        if len(far_a):
            far_b = np.flatnonzero(right[-2] < -FAR)
            exponents[np.ix_(far_a, far_b)] = -self.gamma * cdist(A[far_a], B[far_b], "sqeuclidean")
        np.clip(exponents, LOWEST_EXPONENT[exponents.dtype], 0, out=exponents)
        return np.exp(exponents, out=exponents)

    def _from_products(self, products: np.ndarray) -> np.ndarray:
        if self.name == "linear":
            return products
        return (self.gamma * products + self.coef0) ** self.degree
