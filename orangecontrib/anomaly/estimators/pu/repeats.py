"""Telling rows that were pasted again from rows that are equal because the columns are coarse.

A pasted row's copy has its label, and would give it away. In coarse data equal rows are separate
cases with labels of their own, and are the best evidence about each other.
"""

import numpy as np

from ..copies import equal_runs


def separate_cases(
    X: np.ndarray, order: np.ndarray, known: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to keep of the canonical `order`, and how many rows each stands for.

    Of each set of equal rows, one is kept, and the others as far as the table looks coarse. That
    shows in how often a known row has an unlabeled copy, which pasting never gives.
    """
    firsts, counts = equal_runs(X[order])
    place = np.repeat(np.arange(len(counts)), counts)
    marked = np.bincount(place, known[order])
    telling = (counts > 1) & (marked > 0)
    coarse = np.mean(marked[telling] < counts[telling]) if telling.any() else 0.0
    kept = 1 + ((counts - 1) * coarse).astype(int)
    # Evenly spaced from a random start, so that each set keeps its share of known rows.
    start = np.random.default_rng(seed).random(len(counts))
    sets = np.repeat(np.arange(len(counts)), kept)
    turn = np.arange(len(sets)) - (np.cumsum(kept) - kept)[sets]
    offsets = ((turn + start[sets]) * (counts / kept)[sets]).astype(int)
    rows = order[np.lexsort((known[order], place))[firsts[sets] + offsets]]
    return rows, (counts / kept)[sets]
