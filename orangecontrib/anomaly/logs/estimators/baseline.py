"""What has been learnt of one machine, and what it makes of that machine's readings."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...estimators.progress import checkpoint, progress_range
from .relations import Relation, relations
from .seasonal_trend import SeasonalTrend
from .series import Series
from .stalls import Stalls
from .views import SETTLED, ControlLimits

FEWEST_READINGS = 10
# A meter falls in at most this share of its steps, and rises in at least this share.
MOST_FALLS, FEWEST_RISES = 0.01, 0.3


@dataclass(frozen=True)
class ColumnBaseline:
    # For a cumulative meter, the time for which its rise is given; else 0.
    meter_pace: float
    course: SeasonalTrend
    fences: ControlLimits
    stalls: Stalls
    # The first and last time, and the ordinary values, of the training readings.
    period: tuple[float, float]
    usual: tuple[float, float]

    @classmethod
    def fitted(cls, series: Series, is_known_normal: bool) -> tuple[Self, np.ndarray]:
        """With the residuals."""
        rises = np.diff(series.values)
        is_meter = np.mean(rises < 0) <= MOST_FALLS and np.mean(rises > 0) >= FEWEST_RISES
        meter_pace = series.pace * bool(is_meter)
        series = _as_judged(series, meter_pace)
        course, residuals = SeasonalTrend.fitted(series)
        fences = ControlLimits.fitted(residuals, least_step(series.values), is_known_normal)
        period, usual = series.times[[0, -1]].tolist(), np.quantile(series.values, [0.01, 0.99])
        stalls = Stalls.fitted(series, is_known_normal)
        return cls(meter_pace, course, fences, stalls, (*period,), (*usual.tolist(),)), residuals

    def is_outside(self, times: np.ndarray) -> np.ndarray:
        return (times < self.period[0]) | (times > self.period[1])


def least_step(values: np.ndarray) -> float:
    """Any change of a constant is a step, but for rounding."""
    steps, size = np.abs(np.diff(values)), float(np.median(np.abs(values)))
    steps = steps[steps > 1e-9 * size]
    if len(steps) >= FEWEST_READINGS:
        return float(np.quantile(steps, 0.25))
    return 1e-6 * (size or float(steps.max(initial=0)) or 1)


def _as_judged(series: Series, meter_pace: float) -> Series:
    """A meter's readings become its rises, which a gap or a new start leaves unknown."""
    if not meter_pace or len(series) < 2:
        return series
    steps, before = np.diff(series.times), series.values[:-1]
    rises = np.diff(series.values) * meter_pace / np.maximum(steps, meter_pace / 2)
    is_known = (steps > 0) & (steps < 5 * meter_pace) & (series.values[1:] >= before / 2)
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
    # On the row after a column's last reading before a gap, whether that row is blank or not.
    gap: np.ndarray
    # Mark the departures from the course itself, and from what the other columns suggest.
    is_off_course: np.ndarray
    is_out_of_step: np.ndarray

    def faults(self, chosen: slice = slice(None)) -> np.ndarray:
        return np.maximum(self.departure[chosen], self.stuck[chosen])

    def reordered(self, order: np.ndarray) -> Self:
        return type(self)(*(part[order] for part in vars(self).values()))


@dataclass(frozen=True)
class MachineBaseline:
    # None for a column with too few readings.
    columns: tuple[ColumnBaseline | None, ...]
    relations: tuple[Relation, ...]

    @classmethod
    def fitted(cls, series: Series, is_known_normal: bool = False) -> Self:
        """No reading that `is_vouched` for, nor any like it, is a fault."""
        columns: list[ColumnBaseline | None] = []
        residuals, width = np.full_like(series.values, np.nan), series.values.shape[1]
        for index in range(width):
            (readings, places), column = series.column(index), None
            if len(readings) >= FEWEST_READINGS:
                with progress_range(index / (width + 1), (index + 1) / (width + 1)):
                    column, residuals[places, index] = ColumnBaseline.fitted(
                        readings, is_known_normal
                    )
            columns.append(column)
        # A column that wanders seems related to any other that does.
        residuals[:, [bool(c and c.fences.wander > SETTLED) for c in columns]] = np.nan
        return cls(tuple(columns), relations(residuals, is_known_normal))

    def evidence(self, series: Series) -> Evidence:
        shape = len(series), len(self.columns)
        values, expected = (np.full(shape, np.nan, order="F") for _ in range(2))
        departure, stuck, gap = (np.zeros(shape, order="F") for _ in range(3))
        is_off_course, is_out_of_step = (np.zeros(shape, bool, order="F") for _ in range(2))
        for index, column in enumerate(self.columns):
            checkpoint(index / (len(self.columns) + 1))
            readings, places = series.column(index)
            if column is None or not len(readings):
                continue
            readings, at = _as_judged(readings, column.meter_pace), (places, index)
            values[at], expected[at] = readings.values, column.course(readings)
            is_outside = column.is_outside(readings.times)
            departure[at], level = column.fences.ratios(values[at] - expected[at], is_outside)
            is_off_course[at], stuck[at] = level > 1, column.stalls.stuck_ratios(readings)
            gap[:, index] = _gaps(column.stalls, series, places)
        residuals = values - expected
        for relation in self.relations:
            column, index = self.columns[relation.column], relation.column
            assert column is not None
            suggested, ratios = relation.judge(residuals, column.is_outside(series.times))
            chosen = is_out_of_step[:, index] = ratios > np.maximum(departure[:, index], 1)
            expected[chosen, index] += suggested[chosen]
            np.maximum(departure[:, index], ratios, out=departure[:, index])
        return Evidence(values, expected, departure, stuck, gap, is_off_course, is_out_of_step)


def _gaps(stalls: Stalls, series: Series, places: np.ndarray) -> np.ndarray:
    """A column may also fall silent for good. A short gap counts only where a row is blank."""
    ends, found = np.union1d(places[-1], len(series) - 1), np.zeros(len(series))
    ends = np.r_[places[:-1], ends]
    ratios = stalls.gap_ratios(Series(series.times[ends], series.clock[ends], ends))
    found[ends[:-1] + 1] = ratios * ((ratios > 1) | (np.diff(ends) > 1))
    return found
