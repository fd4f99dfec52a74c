"""What can truly be said of an incident's readings, as they are plotted in their band.

A claim is data. `incident_text.py` makes its sentence.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from .estimators.incident import DRIFT, RHYTHM, SPIKE
from .estimators.series import runs

# A drift runs from the median of this share of its first readings to that of its last.
END_SHARE = 0.1


class Form(Enum):
    """What a claim says of its `values`."""

    # One reading lies outside the band, and got there by moving that way from the one before.
    MOVED = auto()
    # One reading has this value.
    WAS = auto()
    # All readings lie between the two values, on one side of the band.
    STAYED = auto()
    # The readings have this mean.
    AVERAGED = auto()
    # `count` readings lie on one side of the band, and this is the farthest.
    AT_TIMES = auto()
    # The level went from the first value to the second, which is outside the band.
    DRIFTED = auto()
    # `count` readings are beyond the user's limit, and this is the farthest.
    PASSED = auto()
    # `count` readings in a row have this value.
    REPEATED = auto()


@dataclass(frozen=True)
class Claim:
    """A statement about some of a column's readings."""

    form: Form
    # The positions of those readings among the machine's.
    places: np.ndarray
    values: tuple[float, ...]
    # 1 above the band or the limit, −1 below it, and 0 inside.
    side: int = 0
    # The band's ends at those readings, or the limit twice. None if the values lie inside.
    usual: tuple[float, float] | None = None
    count: int = 0


@dataclass(frozen=True)
class Excerpt:
    """A column's readings during an incident, without its blanks."""

    places: np.ndarray
    values: np.ndarray
    # The band's low and high end, as two rows.
    band: np.ndarray
    # The last reading before these; NaN at the start of the log.
    before: float

    @property
    def excess(self) -> np.ndarray:
        """How far each reading lies above the band, or below it if negative; 0 inside."""
        return self.values - self.values.clip(*self.band)

    @property
    def departures(self) -> np.ndarray:
        return self.values - self.band.mean(axis=0)


def claim_about(excerpt: Excerpt, kind: str) -> Claim:
    """The plainest claim that holds of readings that have left what was expected."""
    excess = excerpt.excess
    is_single = max(np.count_nonzero(excess > 0), np.count_nonzero(excess < 0)) <= 1
    if kind == RHYTHM or (kind == SPIKE and is_single) or len(excess) == 1:
        return _farthest(excerpt)
    return (_drift(excerpt) if kind == DRIFT else None) or _level(excerpt, kind)


def stuck_claim(excerpt: Excerpt) -> Claim:
    """Of the longest run of equal readings."""
    run = np.cumsum(np.diff(excerpt.values, prepend=np.nan) != 0)
    is_in = run == np.bincount(run).argmax()
    value = float(excerpt.values[is_in][0])
    return Claim(Form.REPEATED, excerpt.places[is_in], (value,), count=int(is_in.sum()))


def limit_claim(excerpt: Excerpt, limits: tuple[float, float]) -> Claim:
    excess = excerpt.values - excerpt.values.clip(*limits)
    at = int(np.abs(excess).argmax())
    side, value = int(np.sign(excess[at])), float(excerpt.values[at])
    count, limit = np.count_nonzero(excess * side > 0), limits[side > 0]
    return Claim(Form.PASSED, excerpt.places, (value,), side, (limit, limit), int(count))


def _against(form: Form, places: np.ndarray, value: float, ends: np.ndarray) -> Claim:
    low, high = ends.tolist()
    side = int(value > high) - int(value < low)
    return Claim(form, places, (float(value),), side, (low, high) if side else None)


def _farthest(excerpt: Excerpt) -> Claim:
    excess = excerpt.excess
    at = int(np.abs(excess if excess.any() else excerpt.departures).argmax())
    value, side, form = excerpt.values[at], np.sign(excess[at]), Form.WAS
    if side:
        # A Saturday that is too low for a Saturday may still have risen from Friday.
        starts = runs(excess * side > 0)[:, 0]
        earlier = np.r_[excerpt.before, excerpt.values][[starts[starts <= at][-1], at]]
        form = Form.MOVED if ((value - earlier) * side > 0).all() else Form.WAS
    return _against(form, excerpt.places[[at]], value, excerpt.band[:, at])


def _drift(excerpt: Excerpt) -> Claim | None:
    count = max(round(END_SHARE * len(excerpt.values)), 1)
    first, last = float(np.median(excerpt.values[:count])), np.median(excerpt.values[-count:])
    ends = np.median(excerpt.band[:, -count:], axis=1)
    end = _against(Form.DRIFTED, excerpt.places, last, ends)
    if (last - first) * end.side <= np.ptp(ends) / 2:
        return None
    return Claim(Form.DRIFTED, excerpt.places, (first, float(last)), end.side, end.usual)


def _level(excerpt: Excerpt, kind: str) -> Claim:
    places, values, band, excess = excerpt.places, excerpt.values, excerpt.band, excerpt.excess
    low, high, least, most = map(float, (values.min(), values.max(), band.min(), band.max()))
    if side := int(low > most) - int(high < least):
        return Claim(Form.STAYED, places, (low, high), side, (least, most))
    mean = _against(Form.AVERAGED, places, values.mean(), band.mean(axis=1))
    # A mean would hide how far a spike went.
    if (mean.side and kind != SPIKE) or not excess.any():
        return mean
    at = int(np.abs(excess).argmax())
    peak = _against(Form.AT_TIMES, places, values[at], band[:, at])
    count = int(np.count_nonzero(excess * peak.side > 0))
    return Claim(Form.AT_TIMES, places, peak.values, peak.side, peak.usual, count)
