"""Choosing the RBF width from the data."""

import numpy as np
from scipy.spatial.distance import pdist

from ..sampling import spread_sample
from .kernels import squared_norms

SAMPLE_ROWS = 400
# Candidates, as multiples of 1 / total variance.
MULTIPLES = {"auto": 2.0 ** np.arange(-1, 2.1, 0.25), "published": 2.0 ** np.arange(-4, 10.1, 0.25)}


def scale_gamma(X: np.ndarray) -> float:
    """1 / total variance, leaving out the few rows that would make up nearly all of it."""
    distances = squared_norms(X - np.median(X, axis=0))
    spared = max(2, len(X) // 100)
    typical = np.partition(distances, -spared - 1)[: -spared or None].mean()
    bulk = X[distances <= typical * len(X)] if typical > 0 else X
    variance = bulk.var(axis=0).sum()
    return float(1 / variance) if variance > 1e-200 else 1.0


def tuned_gamma(X: np.ndarray, rule: str) -> float:
    """Maximise variance / mean of the off-diagonal kernel values (Evangelista et al. 2007)."""
    scale = scale_gamma(X)
    distances = scale * pdist(X[spread_sample(X, SAMPLE_ROWS)], "sqeuclidean")
    # Pairs of equal rows would reward an endlessly large gamma.
    distances = distances[distances > 0]
    if not len(distances):
        return scale

    def contrast(multiple: float) -> float:
        values = np.exp(-np.minimum(multiple * distances, 300))
        return values.var() / values.mean()

    return float(scale * max(MULTIPLES[rule], key=contrast))
