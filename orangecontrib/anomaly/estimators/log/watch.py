"""What has been learnt of one machine, and what it makes of that machine's readings."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..progress import checkpoint, portion
from .course import Course
from .relations import Relation, relations
from .series import Series
from .stalls import Stalls
from .views import Fences

FEWEST_READINGS = 10
# A meter falls in at most this share of its steps, and rises in at least this share.
MOST_FALLS, FEWEST_RISES = 0.01, 0.3
# A fault goes on for as long as its readings stay above this share of the threshold.
RECOVERED = 0.6


@dataclass(frozen=True)
class ColumnWatch:
    # For a cumulative meter, the time for which its rise is given; else 0.
    meter_pace: float
    course: Course
    fences: Fences
    stalls: Stalls
    # The first and last time, and the ordinary values, of the training readings.
    period: tuple[float, float]
    usual: tuple[float, float]

    @classmethod
    def fitted(cls, series: Series, is_vouched: bool) -> tuple[Self, np.ndarray]:
        """With the residuals."""
        rises = np.diff(series.values)
        is_meter = np.mean(rises < 0) <= MOST_FALLS and np.mean(rises > 0) >= FEWEST_RISES
        meter_pace = series.pace * bool(is_meter)
        series = _as_judged(series, meter_pace)
        course, residuals = Course.fitted(series)
        fences = Fences.fitted(residuals, series.span, least_step(series.values), is_vouched)
        period, usual = series.times[[0, -1]].tolist(), np.quantile(series.values, [0.01, 0.99])
        stalls = Stalls.fitted(series, is_vouched)
        return cls(meter_pace, course, fences, stalls, (*period,), (*usual.tolist(),)), residuals

    def away(self, times: np.ndarray) -> np.ndarray:
        return np.abs(times - np.clip(times, *self.period))


def least_step(values: np.ndarray) -> float:
    """Any change of a constant is a step, but for rounding."""
    steps, size = np.abs(np.diff(values)), float(np.median(np.abs(values)))
    steps = steps[steps > 1e-9 * size]
    is_coarse = len(steps) >= FEWEST_READINGS
    return float(steps.min()) if is_coarse else 1e-6 * (size or float(steps.max(initial=0)) or 1)


def _as_judged(series: Series, meter_pace: float) -> Series:
    """A meter's readings become its rises. One that starts again has made none that is known."""
    if not meter_pace or len(series) < 2:
        return series
    steps, before = np.diff(series.times), series.values[:-1]
    rises = np.diff(series.values) * meter_pace / np.maximum(steps, meter_pace / 2)
    is_known = (steps > 0) & (series.values[1:] >= before / 2)
    rises = (
        np.interp(series.times, series.times[1:][is_known], rises[is_known])
        if any(is_known)
        else np.zeros(len(series))
    )
    return replace(series, values=rises)


@dataclass(frozen=True)
class Evidence:
    """One row a reading, and one column a column of the log. A ratio above 1 is past its fence."""

    # The readings, or a meter's rises; and what their course, or the other columns, make them.
    values: np.ndarray
    expected: np.ndarray
    departure: np.ndarray
    stuck: np.ndarray
    # For the time before a reading.
    gap: np.ndarray
    # Marks the departures from what the other columns suggest.
    is_out_of_step: np.ndarray

    @property
    def faults(self) -> np.ndarray:
        return np.maximum(self.departure, self.stuck)


@dataclass(frozen=True)
class Watch:
    # None for a column with too few readings.
    columns: tuple[ColumnWatch | None, ...]
    relations: tuple[Relation, ...]

    @classmethod
    def fitted(cls, series: Series, is_vouched: bool = False) -> Self:
        """No reading that `is_vouched` for, nor any like it, is a fault."""
        columns: list[ColumnWatch | None] = []
        residuals, width = np.full_like(series.values, np.nan), series.values.shape[1]
        for index in range(width):
            (readings, places), column = series.column(index), None
            if len(readings) >= FEWEST_READINGS:
                with portion(index / (width + 1), (index + 1) / (width + 1)):
                    column, residuals[places, index] = ColumnWatch.fitted(readings, is_vouched)
            columns.append(column)
        return cls(tuple(columns), relations(residuals, series.span, is_vouched))

    def evidence(self, series: Series) -> Evidence:
        shape = len(series), len(self.columns)
        values, expected = (np.full(shape, np.nan, order="F") for _ in range(2))
        departure, stuck, gap = (np.zeros(shape, order="F") for _ in range(3))
        for index, column in enumerate(self.columns):
            checkpoint(index / (len(self.columns) + 1))
            readings, places = series.column(index)
            if column is None or not len(readings):
                continue
            readings, at = _as_judged(readings, column.meter_pace), (places, index)
            values[at], expected[at] = readings.values, column.course(readings)
            away = column.away(readings.times)
            departure[at] = column.fences.ratios(values[at] - expected[at], away)
            stuck[at] = column.stalls.stuck_ratios(readings)
            gap[at] = column.stalls.gap_ratios(readings)
            # A column may also fall silent for good, while the log goes on.
            ends = replace(series[np.r_[places[-1], -1]], values=np.zeros(2))
            gap[-1, index] = max(gap[-1, index], column.stalls.gap_ratios(ends)[1])
        is_out_of_step, residuals = np.zeros(shape, bool), values - expected
        for relation in self.relations:
            column, index = self.columns[relation.column], relation.column
            assert column is not None
            suggested, ratios = relation.judge(residuals, column.away(series.times))
            chosen = is_out_of_step[:, index] = ratios > departure[:, index]
            expected[chosen, index] += suggested[chosen]
            departure[chosen, index] = ratios[chosen]
        for index in range(shape[1]):
            places = np.flatnonzero(~np.isnan(values[:, index]))
            departure[places, index] = until_recovered(departure[places, index])
        return Evidence(values, expected, departure, stuck, gap, is_out_of_step)


def until_recovered(ratios: np.ndarray) -> np.ndarray:
    """Carries each peak both ways, but no higher than a multiple of the lowest ratio on the way.

    So at any threshold, a fault ends where its readings fall to RECOVERED of it.
    """
    carried = ratios.copy()
    for way in (slice(None), slice(None, None, -1)):
        peaks, ceilings, reach = ratios[way].copy(), ratios[way] / RECOVERED, 1
        # Each round doubles the reach: a reading takes over what the one `reach` before it has.
        while reach < len(ratios):
            checkpoint()
            reached = np.minimum(peaks[:-reach], ceilings[reach:])
            if not (reached > peaks[reach:]).any():
                break
            peaks[reach:] = np.maximum(peaks[reach:], reached)
            ceilings[reach:] = np.minimum(ceilings[reach:], ceilings[:-reach])
            reach *= 2
        np.maximum(carried, peaks[way], out=carried)
    # The peak itself stays the highest.
    return carried - 1e-3 * (carried - ratios)
