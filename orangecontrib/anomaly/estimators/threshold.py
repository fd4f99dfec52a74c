"""Where to cut a ranking: at a share of the rows, or at a stated rate of false alarms.

A rate needs the scores that normal rows get. Known-normal rows give those directly. Without them,
they are extrapolated from the bulk of the table.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .limits import check_setting

# Scores this close, relative to their size, differ only by rounding and count as tied.
TIE = 1e-12
SHARE, TOP, BREAK, VALUE = "share", "top", "break", "value"
# The default share of normal rows that may be flagged.
FALSE_ALARM_RATE = 0.02
# Anomalies are taken to lie within this share of the highest scores, so no fit looks at those.
TAIL = 0.2
# Over √n, the standard error of the logarithm of the skew that is measured there, in normal data.
SKEW_ERROR = 2.44


@dataclass(frozen=True)
class Cut:
    """A rule for the threshold, with the rate, the share, the count or the score that it takes."""

    rule: str
    value: float

    @classmethod
    def of(cls, contamination: float | str, false_alarm_rate: float = FALSE_ALARM_RATE) -> Self:
        if contamination == BREAK:
            check_setting("false_alarm_rate", false_alarm_rate)
            return cls(BREAK, false_alarm_rate)
        check_setting("contamination", contamination)
        return cls(SHARE, float(contamination))

    def threshold(self, scores: np.ndarray, saturation: float | None = None) -> float:
        """`saturation` is the score that an SVM's far rows crowd under."""
        if self.rule == VALUE:
            return self.value
        if self.rule == BREAK:
            return threshold_at_break(scores, saturation, self.value)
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
    return _cut_of_ranked(np.sort(scores)[::-1], share)


def _cut_of_ranked(ranked: np.ndarray, share: float) -> float:
    rounding = TIE * np.maximum(np.abs(ranked), np.median(np.abs(ranked)))
    counts = np.flatnonzero(ranked[:-1] - ranked[1:] > rounding[1:]) + 1
    if share > 0 and len(counts):
        wanted = max(share * len(ranked), 1)
        count = counts[np.argmin(np.abs(counts - wanted))]
        # A large tie at the top is the bulk of the table, not a set of anomalies.
        if count <= max(2 * wanted, len(ranked) / 2):
            return float(ranked[count - 1] / 2 + ranked[count] / 2)
    return float(ranked[0] + max(rounding[0], TIE))


def conformal_rate(count: int, rate: float) -> float:
    """The false-alarm rate that `count` normal rows can guarantee: `rate` or, if too few, more."""
    return max(int(rate * (count + 1) + TIE), 1) / (count + 1)


def conformal_threshold(normal: np.ndarray, rate: float) -> float:
    """The cut for a false-alarm rate, given the scores of normal rows that the model has not seen.

    One more such row is as likely to take any rank, so it passes the k-th highest of n with a
    chance of k / (n + 1), whatever the scores' distribution.
    """
    rank = round(conformal_rate(len(normal), rate) * (len(normal) + 1))
    score = float(np.sort(normal)[-rank])
    return score + TIE * max(abs(score), 1)


def threshold_at_break(
    scores: np.ndarray, saturation: float | None = None, rate: float = FALSE_ALARM_RATE
) -> float:
    """The cut above which at most about `rate` of the normal rows lie, given no labels."""
    ranked = heights = np.sort(scores)[::-1]
    if saturation:
        # What is left of an RBF kernel's sum falls as exp(−distance²). This scale has no skew.
        heights = np.sqrt(-np.log(np.clip(1 - ranked / saturation, 1e-8, 1)))
    surprise = _tail_surprise(heights, skewed=not saturation)
    beyond_rate = int(np.count_nonzero(surprise > -np.log(rate)))
    # Many a table without anomalies has one row beyond the rate.
    count = _above_gaps(surprise, rate) or beyond_rate * (beyond_rate > 1)
    # Nothing hides a row higher than any that a normal table of this size is expected to have.
    certain = int(np.count_nonzero(surprise[:beyond_rate] > np.log(len(scores))))
    return _cut_of_ranked(ranked, max(count, certain) / len(scores))


def _tail_surprise(scores: np.ndarray, skewed: bool) -> np.ndarray:
    """−ln of the share of normal rows that score as high, if their tail is exponential.

    It is fitted through the median and the start of the `TAIL`. If `skewed`, a bulk that leans to
    the right beyond chance stretches it, at most by an exponential distribution's own skew.
    """
    low, middle, high = np.quantile(scores, [TAIL, 0.5, 1 - TAIL])
    spread, decay = max(high - middle, TIE * abs(middle), TIE), np.log(0.5 / TAIL)
    most_skew = decay / np.log(2 * (1 - TAIL)) if skewed else 1
    beyond_chance = spread * np.exp(-SKEW_ERROR / np.sqrt(len(scores)))
    skew = max(beyond_chance / max(middle - low, beyond_chance / most_skew), 1)
    return (scores - high) / (spread * skew) * decay - np.log(TAIL)


def _above_gaps(surprise: np.ndarray, rate: float) -> int:
    """How many rows lie above the last gap that chance gives less often than `rate`.

    In an exponential tail, the k-th gap from the top times k is a standard exponential (Rényi
    1953). Real tails are often longer, so a gap counts relative to the height at which it lies.
    """
    heights = np.maximum(surprise[: np.count_nonzero(surprise > -np.log(rate)) + 1], 1)
    gaps, count = np.diff(np.log(heights)) * np.log(rate), 0
    while count < len(gaps):
        widths = gaps[count:] * np.arange(1, len(gaps) - count + 1)
        if widths.max() < np.log(len(widths) / rate):
            break
        # Without the rows above this gap, a second tier of anomalies is the top of the table.
        count += int(widths.argmax()) + 1
    return count
