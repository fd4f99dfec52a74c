"""A distance in units of how known-normal rows differ from their neighbours.

In it, a gap between two modes or a pair of categories that never meet is far, although each value
is ordinary.
"""

from dataclasses import replace

import numpy as np
from sklearn.metrics import pairwise_distances

from ..neighbours.known import MAX_REFERENCES, NEIGHBOURS, DistanceToKnown
from ..progress import checkpoint
from ..sampling import evenly_spaced
from ..whitening import main_directions

FOLDS = 5
# A neighbourhood is this share of the known-normal rows, and at least so many of them.
SHARE, FEWEST = 0.1, 10
PAIRS_A_ROW = 4
RIDGE = 0.01


def local_distance(
    X: np.ndarray, known: np.ndarray, seed: int
) -> tuple[DistanceToKnown, np.ndarray]:
    """The measure, and each row's distance to the other folds: in that measure, and plain."""
    references = evenly_spaced(np.flatnonzero(known), MAX_REFERENCES)
    size = min(max(int(SHARE * len(references)), FEWEST), len(references) - 1)
    places = np.unique(np.linspace(1, size, PAIRS_A_ROW).astype(int))
    nearest = np.argsort(pairwise_distances(X[references]), axis=1, kind="stable")[:, places]
    pairs = np.column_stack([references.repeat(len(places)), references[nearest].ravel()])

    def measure(used: np.ndarray) -> DistanceToKnown:
        checkpoint()
        kept, (one, other) = references[used[references]], pairs[used[pairs].all(axis=1)].T
        # With few rows for the columns, chance alone leaves some directions empty.
        whitening = main_directions(X[one] - X[other], RIDGE + X.shape[1] / len(kept), seed)
        return DistanceToKnown(X[kept], min(NEIGHBOURS, len(kept) - 1), whitening=whitening)

    folds, distances = np.empty(len(X), int), np.empty((2, len(X)))
    shuffled = np.random.default_rng(seed).permutation(len(X))
    folds[shuffled[np.argsort(~known[shuffled], kind="stable")]] = np.arange(len(X)) % FOLDS
    for fold in range(FOLDS):
        held = folds == fold
        local = measure(~held)
        for lengths, distance in zip(distances, (local, replace(local, whitening=())), strict=True):
            lengths[held] = distance(X[held], ignore_copy=False)
    return measure(np.ones(len(X), bool)).calibrated(distances[0, known]), distances
