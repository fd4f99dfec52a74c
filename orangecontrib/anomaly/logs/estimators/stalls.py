"""Stalls: gaps, in which readings stop coming, and flat lines, in which they stop changing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .control_limits import usual_peak
from .series import DAY, FEWEST_READINGS, FIRST_MONDAY, HOUR, WEEK, Series

# A stall counts from this many times an ordinary block's longest.
TIMES_USUAL = 4.0
# An hour is idle if this share of its readings repeat the one before.
IDLE = 0.9
HOURS = WEEK // HOUR
# The ratio of a length to its limit is raised to this power, or long stalls would outrank all else.
FLATTENING = 0.1


@dataclass(frozen=True)
class StallLimits:
    """The hours in which a column is active, and how long a gap or a flat line may last in them."""

    # By hour of the week, or one value for all: whether readings come, and whether they change.
    is_open: np.ndarray
    is_busy: np.ndarray
    # The limits. A gap counts the time in open hours, and a flat line the readings in busy hours.
    longest_gap: float
    longest_repeat: float

    @classmethod
    def fitted(cls, series: Series, is_known_normal: bool) -> Self:
        is_open, is_busy = _timetable(series)
        gaps, repeats = _gap_lengths(series, is_open), _repeat_lengths(series, is_busy)
        interval = float(np.median(gaps[gaps > 0])) if gaps.any() else series.interval
        limits = (
            max(TIMES_USUAL * usual_peak(lengths), least, is_known_normal * lengths.max())
            for lengths, least in ((gaps, FEWEST_READINGS * interval), (repeats, FEWEST_READINGS))
        )
        return cls(is_open, is_busy, *map(float, limits))

    def gap_ratios(self, series: Series) -> np.ndarray:
        """The score of the time after each reading but the last."""
        return (_gap_lengths(series, self.is_open)[1:] / self.longest_gap) ** FLATTENING

    def stuck_ratios(self, series: Series) -> np.ndarray:
        ratios = _repeat_lengths(series, self.is_busy) / self.longest_repeat
        return np.where(ratios > 1, ratios**FLATTENING, 0)


def _gap_lengths(series: Series, is_open: np.ndarray) -> np.ndarray:
    """For each reading, the time in open hours since the one before."""
    steps = np.diff(series.times, prepend=series.times[0])
    if is_open.all():
        return steps
    so_far = HOUR * np.r_[0, np.cumsum(is_open)]
    weeks, rest = np.divmod(series.clock - FIRST_MONDAY, WEEK)
    open_time = weeks * so_far[-1] + np.interp(rest / HOUR, np.arange(HOURS + 1), so_far)
    return np.clip(np.diff(open_time, prepend=open_time[0]), 0, steps)


def _repeat_lengths(series: Series, is_busy: np.ndarray) -> np.ndarray:
    """For each reading, the length of its run of equal values."""
    run = np.cumsum(np.diff(series.values, prepend=series.values[0]) != 0)
    hours = (series.time_of_week() // HOUR).astype(int) if len(is_busy) > 1 else 0 * run
    is_counted = is_busy[hours]
    return np.bincount(run, is_counted)[run] * is_counted


def _timetable(series: Series) -> tuple[np.ndarray, np.ndarray]:
    """The open and the busy hours, so that idle nights and weekends are no faults."""
    repeats, always = np.diff(series.values, prepend=np.nan) == 0, np.ones(1, bool)
    if not series.has_clock or series.span < 2.5 * DAY:
        return always, always & (repeats.mean() < IDLE)
    period = HOURS if series.span >= 1.5 * WEEK else 24
    hours = ((series.clock - FIRST_MONDAY) // HOUR).astype(int)
    slots, passed = hours % period, np.arange(hours.min(), hours.max() + 1)[: 10_000 * HOURS]
    chances = np.bincount(passed % period, minlength=period)
    is_open = 2 * np.bincount(np.unique(hours) % period, minlength=period) >= np.maximum(chances, 1)
    counts = np.bincount(slots, minlength=period)
    is_busy = np.bincount(slots, repeats, period) < IDLE * np.maximum(counts, 1)
    is_kept = is_open[slots].mean() >= IDLE
    return np.resize(is_open, HOURS) if is_kept else always, np.resize(is_busy, HOURS)
