"""Turning a share of rows into a cut on their scores."""

import numpy as np

# Scores this close, relative to their size, differ only by rounding and count as tied.
TIE = 1e-12


def threshold_for_share(scores: np.ndarray, share: float) -> float:
    """The cut above which about `share` of the scores lie.

    It sits midway between two distinct scores, so ties share a flag and rounding flips none.
    The lowest scores are never flagged, so equal scores flag nothing.
    """
    ranked = np.sort(scores)[::-1]
    rounding = TIE * np.maximum(np.abs(ranked), np.median(np.abs(ranked)))
    counts = np.flatnonzero(ranked[:-1] - ranked[1:] > rounding[1:]) + 1
    if share > 0 and len(counts):
        wanted = max(share * len(ranked), 1)
        count = counts[np.argmin(np.abs(counts - wanted))]
        # A large tie at the top is the bulk of the table, not a set of anomalies.
        if count <= max(2 * wanted, len(ranked) / 2):
            return float(ranked[count - 1] / 2 + ranked[count] / 2)
    return float(ranked[0] + max(rounding[0], TIE))
