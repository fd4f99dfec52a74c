"""Rows that an empty stretch sets apart from all known-normal rows."""

import numpy as np

TAIL_SHARE = 0.2
MIN_TAIL = 4
# In units of the known-normal rows' mean log excess. A narrower gap is not one that a person sees.
MIN_WIDTH = 0.5
# Chance alone gives a gap this strong with probability exp(−10).
MIN_STRENGTH = 10


def rows_apart(distances: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The rows beyond the strongest gap in `distances` past the last known row, if there is one.

    In a power-law tail, k times the log spacing below the k-th largest value is exponential
    (Rényi), with a mean that the known rows' tail gives (Hill).
    """
    normal = np.sort(distances[known & (distances > 0)])[::-1]
    tail = np.log(normal[: round(TAIL_SHARE * len(normal))])
    if len(tail) < MIN_TAIL or tail[0] == tail[-1]:
        return np.zeros(len(known), bool)
    beyond = np.sort(distances[distances > normal[0]])[::-1]
    widths = -np.diff(np.log(np.r_[beyond, normal[0]])) / np.mean(tail[:-1] - tail[-1])
    strengths = np.where(widths >= MIN_WIDTH, widths * np.arange(1, len(widths) + 1), 0)
    if strengths.max(initial=0) < MIN_STRENGTH:
        return np.zeros(len(known), bool)
    return distances >= beyond[strengths.argmax()]
