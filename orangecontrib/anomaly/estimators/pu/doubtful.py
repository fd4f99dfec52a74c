"""Known-normal rows that may be wrongly marked."""

import numpy as np
from sklearn.metrics import pairwise_distances

from ..blocks import map_blocks
from ..copies import row_keys
from ..sampling import evenly_spaced
from .sample import Sample

REFERENCES = 300
# Wrongly marked rows may lie together, so a row is compared with this share of the known ones.
SHARE = 0.2
# In robust standard deviations of the known rows' log distances.
FAR = 3.5
FEWEST = 10


def oddness(sample: Sample) -> np.ndarray:
    """Above 1 for a row that is far from most known-normal rows, whatever its label."""
    references = evenly_spaced(sample.X[sample.known], REFERENCES)
    size = max(int(SHARE * len(references)), 1)

    def distance(block: np.ndarray) -> np.ndarray:
        return np.partition(pairwise_distances(block, references), size, axis=1)[:, size]

    distances = map_blocks(distance, sample.X, 2048)
    logs = np.log(distances + (distances.mean() / 100 or 1))
    middle, high = np.quantile(logs[sample.known], [0.5, 0.84])
    return (logs - middle) / (FAR * (high - middle) or np.inf)


def doubtful_rows(sample: Sample, X: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The known-normal rows that are far from most others, or would be flagged if unlabeled.

    The oddest come first, and at least `FEWEST` are listed.
    """
    doubt = np.maximum(oddness(sample), 2 * sample.chance)[sample.known]
    order = np.lexsort((-sample.evidence[sample.known], -doubt))
    chosen = sample.rows[sample.known][order[: max(FEWEST, np.count_nonzero(doubt > 1))]]
    # Add their copies, which the sample lacks.
    places = {key: place for place, key in reversed(list(enumerate(row_keys(X[chosen]).tolist())))}
    rows = np.flatnonzero(known & np.isin(X[:, 0], X[chosen, 0]))
    place = np.array([places.get(key, -1) for key in row_keys(X[rows]).tolist()])
    return rows[place >= 0][np.argsort(place[place >= 0], kind="stable")]
