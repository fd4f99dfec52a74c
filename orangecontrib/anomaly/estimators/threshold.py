"""Where to cut a ranking: at a share of the rows, or where the scores break off."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .limits import check_setting

# Scores this close, relative to their size, differ only by rounding and count as tied.
TIE = 1e-12
SHARE, TOP, BREAK, VALUE = "share", "top", "break", "value"
# Beyond the ordinary scores' 80th percentile: where rows stand out, in their upper spread widened
# by its skew; and, in the plain spread, from where a gap alone can set them off.
FENCE, INNER_FENCE = 2.4, 2.0
# The highest of n ordinary scores lies about ln n times this far out. No gap hides a row beyond it.
OUTER_FENCE = 0.85
# A gap between logarithms is wide from this size on, times the number of rows above it.
WIDE_GAP = 1.5
MOST_FLAGGED, MOST_SKEW = 0.2, 3.0
# The skew of this many scores is half chance.
ROWS_FOR_SKEW = 175


@dataclass(frozen=True)
class Cut:
    """A rule for the threshold, with the share, the count or the score that it takes."""

    rule: str
    value: float = 0.0

    @classmethod
    def of(cls, contamination: float | str) -> Self:
        if contamination == BREAK:
            return cls(BREAK)
        check_setting("contamination", contamination)
        return cls(SHARE, float(contamination))

    def threshold(self, scores: np.ndarray, saturation: float | None = None) -> float:
        """`saturation` is the score that an SVM's far rows crowd under."""
        if self.rule == VALUE:
            return self.value
        if self.rule == BREAK:
            return threshold_at_break(scores, saturation)
        if self.rule == SHARE:
            return threshold_for_share(scores, self.value)
        if self.value >= len(scores):
            return float(scores.min() - 1)
        return threshold_for_share(scores, self.value / len(scores))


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


def threshold_at_break(scores: np.ndarray, saturation: float | None = None) -> float:
    """The cut at a fence beyond the ordinary scores, or at a wide gap near it."""
    ranked = np.sort(scores)[::-1]
    if saturation:
        # What is left of an RBF kernel's sum falls as exp(−distance²). This scale has no skew.
        ranked = np.sqrt(-np.log(np.clip(1 - ranked / saturation, 1e-8, 1)))
    return threshold_for_share(
        scores, _standing_clear(ranked, 1 if saturation else MOST_SKEW) / len(ranked)
    )


def _standing_clear(descending: np.ndarray, most_skew: float) -> int:
    low, middle, high = np.quantile(descending, [0.2, 0.5, 0.8])
    spread = max(high - middle, TIE * abs(middle), TIE)
    # Scores that lean to the right already among ordinary rows have a longer tail too.
    skew = np.clip(spread / max(middle - low, spread / most_skew), 1, most_skew)
    trust = len(descending) / (len(descending) + ROWS_FOR_SKEW)
    unit, most = spread * skew**trust, max(int(MOST_FLAGGED * len(descending)), 1)

    def beyond(distance: float) -> int:
        return min(int(np.count_nonzero(descending > high + distance)), most)

    fenced = beyond(FENCE * unit)
    candidates = descending[: (fenced or beyond(INNER_FENCE * spread)) + 1]
    gaps = -np.diff(np.log(np.maximum(candidates - middle, 0) + spread))
    # In an ordinary tail the gaps shrink as one over the number of rows above them.
    above = np.arange(1, len(gaps) + 1)
    certain = beyond(max(OUTER_FENCE * np.log(len(descending)), FENCE) * unit)
    if not (is_wide := gaps * above > WIDE_GAP).any():
        # Many a clean table has one row past the fence.
        return fenced if fenced > 1 else certain
    return max(int(np.argmax(is_wide * gaps * np.sqrt(above))) + 1, certain)
