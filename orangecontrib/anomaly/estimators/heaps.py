"""Heaps: small groups of rows that are equal, or nearly so, in a table of rows that are not.

A bot or a burst of fraud makes one. Its rows would widen their columns' scales and make each other
look normal, so only one of them is trained on.
"""

from functools import partial

import numpy as np
from sklearn.metrics import pairwise_distances

from .blocks import map_blocks
from .sampling import evenly_spaced, spread_sample

# A heap has over this many times the rows of a usual group, and at most this share of all rows.
HEAP, LARGEST_HEAP = 4, 0.05
# Rows are near copies if all others lie this many times as far away, and this many SD; and if
# they scatter less than this share of what the others do.
APART, NEAR = 2.0, 0.15
# Within one column, a small group this many SD out, beyond a gap, is stray however it scatters.
STRAY_SD, FEW_STRAYS = 6.0, 0.01
SAMPLE_ROWS, BLOCK_ROWS, MEDIAN_ROWS = 2_000, 128, 100_000


def surplus_rows(groups: np.ndarray) -> np.ndarray:
    """Marks all but one row of each heap. `groups` has, for each row, the first of its group."""
    counts = np.bincount(groups)[groups]
    is_heap = (counts > HEAP * np.quantile(counts, 0.8)) & (counts <= LARGEST_HEAP * len(groups))
    return is_heap & (groups != np.arange(len(groups)))


def near_copy_groups(X: np.ndarray) -> np.ndarray:
    """For each row of standardised measurements, the row that stands for its near copies."""
    groups = np.arange(len(X))
    sample = spread_sample(X, SAMPLE_ROWS)
    most = int(LARGEST_HEAP * len(sample))
    if most <= HEAP or not X.shape[1]:
        return groups
    radii = map_blocks(partial(_heap_radii, X[sample], most), X[sample], BLOCK_ROWS)
    is_free = np.ones(len(X), bool)
    for centre, radius in zip(sample[radii > 0], radii[radii > 0], strict=True):
        if is_free[centre]:
            members = is_free & (pairwise_distances(X, X[[centre]])[:, 0] <= radius)
            is_free[members] = False
            others = X[sample[~members[sample]]]
            if X[members].var(axis=0).sum() <= NEAR**2 * others.var(axis=0).sum():
                groups[members] = centre
    return groups


def _heap_radii(sample: np.ndarray, most: int, rows: np.ndarray) -> np.ndarray:
    """How far a heap of up to `most` rows of the sample reaches around each of these; or 0."""
    squared = rows @ (-2 * sample.T)
    squared += np.einsum("ij,ij->i", sample, sample)
    squared += np.einsum("ij,ij->i", rows, rows)[:, None]
    # Most rows have too many others within the least distance at which a gap could end.
    squared[np.arange(len(rows)), squared.argmin(axis=1)] = np.inf
    least = APART**2 * np.maximum(squared.min(axis=1, keepdims=True), 1)
    is_lonely, radii = (squared <= least).sum(axis=1) < most, np.zeros(len(rows))
    distances = np.sqrt(np.sort(squared[is_lonely], axis=1)[:, HEAP - 1 : most].clip(0))
    is_gap = distances[:, 1:] > APART * np.maximum(distances[:, :-1], 1)
    radii[is_lonely] = (distances[:, 1:] * is_gap).max(axis=1) / APART
    return radii


def without_strays(values: np.ndarray, share: float = FEW_STRAYS) -> np.ndarray:
    """Drop up to a `share` of the values, if they lie so far out that they hide all else."""
    distance = np.abs(values - np.median(evenly_spaced(values, MEDIAN_ROWS)))
    moved = evenly_spaced(distance[distance > 0], MEDIAN_ROWS)
    if len(moved):
        # Codes such as 9999999999 for "unknown" can be common.
        keep = distance <= 1e6 * np.median(moved)
        if not keep.all():
            values, distance = values[keep], distance[keep]
    most = min(max(3, int(share * len(values))), len(values) // 8)
    top = -np.sort(np.partition(-distance, most)[: most + 1])
    for count in np.flatnonzero(top[:-1] > 2 * top[1:])[::-1]:
        rest = values[distance < top[count]]
        if 0 < STRAY_SD * rest.std() < top[count]:
            return rest
    return values
