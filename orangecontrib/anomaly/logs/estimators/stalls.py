"""Readings that stop coming, or stop changing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .series import DAY, FIRST_MONDAY, HOUR, WEEK, Series
from .views import usual_peak

# A stall counts from this many readings on, and this many times an ordinary block's longest.
FEWEST, TIMES_USUAL = 10, 4.0
# An hour is idle if this share of its readings repeat the one before.
IDLE = 0.9
HOURS = WEEK // HOUR
# The ratio of a length to its fence is flattened by this power: length alone is little news.
FLATTENING = 0.1


@dataclass(frozen=True)
class Stalls:
    # For each hour of the week: whether readings come, and whether they change. Else one for all.
    is_open: np.ndarray
    is_busy: np.ndarray
    # In time while open, and in readings while busy.
    longest_gap: float
    longest_repeat: float

    @classmethod
    def fitted(cls, series: Series, is_known_normal: bool) -> Self:
        draft = cls(*_timetable(series), 1.0, 1.0)
        gaps, repeats = draft._gaps(series), draft._repeats(series)
        pace = float(np.median(gaps[gaps > 0])) if gaps.any() else series.pace
        limits = (
            max(TIMES_USUAL * usual_peak(lengths), least, is_known_normal * lengths.max())
            for lengths, least in ((gaps, FEWEST * pace), (repeats, FEWEST))
        )
        return cls(draft.is_open, draft.is_busy, *map(float, limits))

    def gap_ratios(self, series: Series) -> np.ndarray:
        """For the time after each reading but the last."""
        return (self._gaps(series)[1:] / self.longest_gap) ** FLATTENING

    def stuck_ratios(self, series: Series) -> np.ndarray:
        ratios = self._repeats(series) / self.longest_repeat
        return np.where(ratios > 1, ratios**FLATTENING, 0)

    def _gaps(self, series: Series) -> np.ndarray:
        steps = np.diff(series.times, prepend=series.times[0])
        if self.is_open.all():
            return steps
        so_far = HOUR * np.r_[0, np.cumsum(self.is_open)]
        weeks, rest = np.divmod(series.clock - FIRST_MONDAY, WEEK)
        open_time = weeks * so_far[-1] + np.interp(rest / HOUR, np.arange(HOURS + 1), so_far)
        return np.clip(np.diff(open_time, prepend=open_time[0]), 0, steps)

    def _repeats(self, series: Series) -> np.ndarray:
        """For each reading, the length of its run of equal values."""
        run = np.cumsum(np.diff(series.values, prepend=series.values[0]) != 0)
        hours = (series.time_of_week() // HOUR).astype(int) if len(self.is_busy) > 1 else 0 * run
        is_busy = self.is_busy[hours]
        return np.bincount(run, is_busy)[run] * is_busy


def _timetable(series: Series) -> tuple[np.ndarray, np.ndarray]:
    """Nights and weekends without readings, or without change, are no faults."""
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
