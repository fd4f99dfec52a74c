"""Readings that are missing at either end of a log, where no row is there to be flagged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .baseline import MachineBaseline
from .series import FEWEST_REPEATS, Series
from .stalls import StallLimits


@dataclass(frozen=True)
class Silence:
    """A time without readings of one column: before its first, after its last, or throughout."""

    column: int
    start: float
    end: float
    # Its score: its length against the column's limit for a gap.
    ratio: float
    is_at_start: bool
    is_at_end: bool
    # Whether the column had yet to give its very first reading, as a new machine has. No fault.
    is_before_first: bool


def silences(
    baseline: MachineBaseline,
    series: Series,
    ends: Series,
    normal_stretches: Sequence[tuple[float, float]],
) -> list[Silence]:
    """`ends` has the first and the last time of the whole log, whichever machines they are of."""
    found, (first, last) = [], ends.times.tolist()
    for index, column in enumerate(baseline.columns):
        readings = series.column(index)[0]
        if column:
            stalls, since = column.stalls, column.training_period[0]
        elif not any(baseline.columns) and len(readings) >= FEWEST_REPEATS:
            stalls, since = StallLimits.fitted(readings, False), readings.times[0]
        else:
            continue
        spans = [(first, last, True, True)]
        if len(readings):
            spans = [
                (first, readings.times[0], True, False),
                (readings.times[-1], last, False, True),
            ]
        for start, end, is_at_start, is_at_end in spans:
            is_before_first = bool(not is_at_end and end <= since)
            start, end = _outside_stretches(start, end, normal_stretches)
            if start < end:
                times = np.array([start, end])
                clock = times + np.interp(times, ends.times, ends.clock - ends.times)
                ratio = float(stalls.gap_ratios(Series(times, clock, times))[0])
                where = is_at_start, is_at_end, is_before_first
                found.append(Silence(index, float(start), float(end), ratio, *where))
    return found


def _outside_stretches(
    start: float, end: float, normal_stretches: Sequence[tuple[float, float]]
) -> tuple[float, float]:
    """The span, cut short where a normal stretch covers its start or its end."""
    for low, high in sorted(normal_stretches):
        start = high if low <= start < high else start
    for low, high in sorted(normal_stretches, reverse=True):
        end = low if low < end <= high else end
    return start, end
