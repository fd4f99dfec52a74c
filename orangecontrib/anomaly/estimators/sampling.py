"""Samples that depend on the rows' values, not on their order."""

import numpy as np


def canonical_order(X: np.ndarray, seed: int | None = 0) -> np.ndarray:
    """Order the rows along a random direction; shuffling X gives the same sequence of rows."""
    return np.argsort(_positions(X, seed), kind="stable")


def spread_sample(X: np.ndarray, size: int, seed: int | None = 0) -> np.ndarray:
    """Indices of at most `size` rows, evenly spaced in the canonical order."""
    positions, ranks = _positions(X, seed), evenly_spaced(np.arange(len(X)), size)
    span = np.ptp(positions) if len(X) > size else 0
    if not 0 < span < np.inf:
        return np.argsort(positions, kind="stable")[ranks]
    # A bucket sort, in which only the buckets that hold a wanted rank are put in order.
    buckets = ((positions - positions.min()) / span * len(X)).astype(int)
    counts = np.bincount(buckets)
    holding = np.searchsorted(counts.cumsum(), ranks, "right")
    is_wanted = np.bincount(holding, minlength=len(counts)) > 0
    rows = np.flatnonzero(is_wanted[buckets])
    passed_over = (counts * ~is_wanted).cumsum()[holding]
    return rows[np.argsort(positions[rows], kind="stable")[ranks - passed_over]]


def _positions(X: np.ndarray, seed: int | None) -> np.ndarray:
    direction = np.random.default_rng(seed).normal(size=X.shape[1])
    # einsum rounds every row alike, which a BLAS product does not promise.
    return np.einsum("ij,j->i", X, direction)


def evenly_spaced(items: np.ndarray, size: int) -> np.ndarray:
    if len(items) <= size:
        return items
    return items[((np.arange(size) + 0.5) * len(items) / size).astype(int)]
