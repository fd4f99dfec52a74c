"""Samples that depend on the rows' values, not on their order."""

import numpy as np


def canonical_order(X: np.ndarray, seed: int | None = 0) -> np.ndarray:
    """Order the rows along a random direction; shuffling X gives the same sequence of rows."""
    direction = np.random.default_rng(seed).normal(size=X.shape[1])
    # einsum rounds every row alike, which a BLAS product does not promise.
    return np.argsort(np.einsum("ij,j->i", X, direction), kind="stable")


def spread_sample(X: np.ndarray, size: int, seed: int | None = 0) -> np.ndarray:
    """Indices of at most `size` rows, evenly spaced in the canonical order."""
    return evenly_spaced(canonical_order(X, seed), size)


def evenly_spaced(items: np.ndarray, size: int) -> np.ndarray:
    if len(items) <= size:
        return items
    return items[((np.arange(size) + 0.5) * len(items) / size).astype(int)]
