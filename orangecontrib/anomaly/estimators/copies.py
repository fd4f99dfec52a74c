"""Finding the rows that are equal."""

import numpy as np


def row_keys(X: np.ndarray) -> np.ndarray:
    """Each row's bytes as one sortable value, which is many times faster than np.unique(axis=0)."""
    rows = np.ascontiguousarray(X + 0.0)  # turns -0.0 into 0.0
    return rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1]))).ravel()


def distinct_rows(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct rows in an order set by their values, each row's place there, and counts."""
    _, first, place, counts = np.unique(
        row_keys(X), return_index=True, return_inverse=True, return_counts=True
    )
    return X[first] + 0.0, place, counts


def equal_runs(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first index and the length of each run of equal rows; X is in canonical order."""
    firsts = np.flatnonzero(np.r_[True, (X[1:] != X[:-1]).any(axis=1)])
    return firsts, np.diff(firsts, append=len(X))


def without_copies(X: np.ndarray, order: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """The row indices `order`, without copies of an earlier row or of a row in `taken`."""
    rows = np.concatenate([taken, order])
    # Equal rows have equal projections, and unequal ones all but never do.
    direction = np.random.default_rng(0).normal(size=X.shape[1])
    keys = np.einsum("ij,j->i", X - X[0], direction)[rows]
    first = np.sort(np.unique(keys, return_index=True)[1])
    return rows[first[first >= len(taken)]]


def majority(keys: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """For each answer, how many more of those with its key agree with it than disagree."""
    groups, signs = np.unique(keys, return_inverse=True)[1], np.where(answers, 1, -1)
    return signs * np.bincount(groups, signs)[groups]
