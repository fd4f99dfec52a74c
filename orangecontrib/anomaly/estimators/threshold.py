"""Where to cut a ranking: at a share of the rows, or where the scores break off."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .limits import check_setting

# Scores this close, relative to their size, differ only by rounding and count as tied.
TIE = 1e-12
SHARE, TOP, BREAK, VALUE = "share", "top", "break", "value"
# Logarithms are taken from this far below the lowest scores, in their distance from the median.
OFFSET = 0.3
# In interquartile ranges of those: Tukey's fence, and a gap times the number of rows above it.
FENCE, WIDE_GAP = 1.5, 5.0
MOST_BEYOND_A_GAP = 0.2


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

    def threshold(self, scores: np.ndarray) -> float:
        if self.rule == VALUE:
            return self.value
        if self.rule == BREAK:
            return threshold_at_break(scores)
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


def threshold_at_break(scores: np.ndarray) -> float:
    """The cut at a wide gap among the high scores or, without one, at Tukey's fence.

    Ordinary scores have a long tail, which logarithms shorten. In such a tail the gaps shrink as
    one over the number of rows above them, so that product tells a real gap from a chance one.
    """
    ranked = np.sort(scores)[::-1]
    low, middle = np.quantile(ranked, [0.02, 0.5])
    unit = max(middle - low, TIE * abs(middle), TIE)
    logs = np.log(np.maximum(ranked - low, 0) + OFFSET * unit)
    first, third = np.quantile(logs, [0.25, 0.75])
    spread, most = third - first or 1.0, int(MOST_BEYOND_A_GAP * len(ranked))
    gaps = np.arange(1, most + 1) * -np.diff(logs[: most + 1])
    count = int(np.count_nonzero(logs > third + FENCE * spread))
    if gaps.max(initial=0) > WIDE_GAP * spread:
        count = int(gaps.argmax()) + 1
    return threshold_for_share(ranked, count / len(ranked))
