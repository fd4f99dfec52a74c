"""A log whose rows are events, as the series of their number in each period."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .assumptions import Assumptions
from .baseline import Evidence, MachineBaseline
from .series import DAY, FEWEST_READINGS, FIRST_MONDAY, HOUR, WEEK, Series

PERIODS = 1, 10, 60, 600, HOUR, DAY, WEEK


@dataclass(frozen=True)
class CountBaseline:
    """The normal number of one machine's rows in a period."""

    period: float
    baseline: MachineBaseline

    @classmethod
    def fitted(cls, series: Series, ends: Series, assumptions: Assumptions) -> Self | None:
        """`ends` has the log's first and last time. None if it is too short to count in."""
        if len(series) < FEWEST_READINGS or not ends.span:
            return None
        period = min(FEWEST_READINGS * ends.span / len(series), ends.span / FEWEST_READINGS)
        if series.has_clock:
            # Rows that only have a date cannot be counted by the hour.
            finest = np.diff(np.unique(series.clock)).min(initial=WEEK)
            fitting = [one for one in PERIODS if finest <= one <= ends.span / FEWEST_READINGS]
            if not fitting:
                return None
            period = min(fitting, key=lambda one: abs(np.log(one / period)))
        counts = counted(series, ends, period)
        return cls(float(period), MachineBaseline.fitted(counts, False, assumptions))

    def evidence(self, counts: Series) -> Evidence:
        evidence = self.baseline.evidence(counts)
        # Counts often repeat, and the log covers only a part of its first and last period.
        evidence.stuck[:] = 0
        evidence.departure[[0, -1]] *= (evidence.values > evidence.expected)[[0, -1]]
        return evidence


def counted(series: Series, ends: Series, period: float) -> Series:
    """The number of rows in each period between the `ends`, at the period's start."""
    has_clock = ends.has_clock
    times, limits = (one.clock if has_clock else one.times for one in (series, ends))
    first, last = (limits - FIRST_MONDAY) // period
    # A model of seconds, given years of rows, must not fill the memory.
    starts = FIRST_MONDAY + period * np.arange(first, min(last, first + 5e6) + 1)
    places = ((times - FIRST_MONDAY) // period - first).astype(int)
    counts = np.bincount(places[(places >= 0) & (places < len(starts))], minlength=len(starts))
    if not has_clock:
        return Series(starts, np.full(len(starts), np.nan), counts[:, None].astype(float))
    zoned = series if len(series) else ends
    offsets = (zoned.clock - zoned.times)[zoned.clock.searchsorted(starts).clip(0, len(zoned) - 1)]
    return Series(np.maximum.accumulate(starts - offsets), starts, counts[:, None].astype(float))
