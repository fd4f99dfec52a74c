"""Distance to the centroid in the kernel's feature space."""

import numpy as np

from ..sampling import spread_sample
from .kernels import Kernel

# This is the only quadratic step, so past this size the centroid comes from a sample.
EXACT_ROWS = 5_000
SAMPLE_ROWS = 1_000


def centroid_distance(
    kernel: Kernel, X: np.ndarray, counts: np.ndarray, sample_rows: int = SAMPLE_ROWS
) -> np.ndarray:
    """Dᵢ = k(xᵢ, xᵢ) − 2 meanⱼ k(xᵢ, xⱼ) + mean k, where row i of X stands for counts[i] rows."""
    shares = counts / counts.sum()
    if counts.sum() <= EXACT_ROWS:
        similarity = kernel.product(X, X, shares)
    else:
        repeated = np.repeat(X, counts, axis=0)
        sample = repeated[spread_sample(repeated, sample_rows)]
        # Sampling error dwarfs the rounding of RBF values in single precision.
        dtype = np.float32 if kernel.name == "rbf" and kernel.gamma < 1e6 else np.float64
        similarity = kernel.product(X, sample, np.full(sample_rows, 1 / sample_rows), dtype)
    return np.maximum(kernel.diagonal(X) - 2 * similarity + similarity @ shares, 0)
