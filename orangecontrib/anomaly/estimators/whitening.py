"""Shrinking the directions in which rows vary most, so that a broken relation stands out."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

MAX_COMPONENTS = 64


def main_directions(
    deviations: np.ndarray, ridge: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The directions, and the share by which to shrink each for Mahalanobis distances.

    `ridge`, a share of the mean variance, keeps an exact relation finite. Directions past the
    first `MAX_COMPONENTS` share their mean variance, as in probabilistic PCA.
    """
    rows = deviations / np.sqrt(len(deviations))
    count = min(MAX_COMPONENTS, *rows.shape)
    _, spreads, directions = randomized_svd(rows, count, n_iter=2, random_state=seed)
    variances, total, columns = spreads**2, np.square(rows).sum(), rows.shape[1]
    others = (total - variances.sum()) / (columns - count) if columns > count else variances[-1]
    floor = max(ridge * total / columns, 1e-24)
    kept = np.sqrt((max(others, 0) + floor) / (variances + floor))
    return directions, 1 - np.minimum(kept, 1)


def shrunk(X: np.ndarray, directions: np.ndarray, shrinkage: np.ndarray) -> np.ndarray:
    return X - (X @ directions.T * shrinkage) @ directions
