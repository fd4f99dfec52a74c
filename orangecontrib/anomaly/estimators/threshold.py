"""Where to cut a ranking: at a share of the rows, or where the scores break off."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .limits import check_setting

# Scores this close, relative to their size, differ only by rounding and count as tied.
TIE = 1e-12
SHARE, TOP, BREAK, VALUE = "share", "top", "break", "value"
FENCE = 3.5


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
    """The cut."""
    ranked = np.sort(scores)[::-1]
    if saturation:
        ranked = np.sqrt(-np.log(np.clip(1 - ranked / saturation, 1e-8, 1)))
    middle, high = np.quantile(ranked, [0.5, 0.8])
    count = np.count_nonzero(ranked > high + FENCE * (high - middle))
    return threshold_for_share(scores, count / len(ranked))
