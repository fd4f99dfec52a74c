"""A machine's baseline, which is its normal behaviour, and the check of readings against it.

A column's expected values come from its `SeasonalTrend`. What is left, the residuals, is checked
against `ControlLimits`: alone, and given the other columns' residuals (`Relation`).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...estimators.progress import checkpoint, progress_range
from .assumptions import DAILY, EXPECTED, NONE, WEEKLY, YEARLY, Assumptions, Traits
from .control_limits import STATIONARY, ControlLimits, persistence
from .decomposition import decomposed, has_too_few_years
from .noise import Noise
from .relations import Relation, relations
from .seasonal_trend import SeasonalTrend
from .series import FEWEST_READINGS, Series
from .shapes import shape_limit, shape_ratios
from .stalls import StallLimits

# A meter falls in at most this share of its steps, and rises in at least this share.
MOST_FALLS, FEWEST_RISES = 0.01, 0.3


@dataclass(frozen=True)
class ColumnBaseline:
    """The normal behaviour of one column of one machine."""

    # A cumulative meter is differenced, to its rise in this much time. 0 for any other column.
    meter_interval: float
    seasonal_trend: SeasonalTrend
    limits: ControlLimits
    stalls: StallLimits
    # The first and the last time of the training readings, and their 1st and 99th percentile.
    training_period: tuple[float, float]
    usual_range: tuple[float, float]
    # None if the noise is even.
    noise: Noise | None = None
    has_too_few_years: bool = False
    # The least limit for the shape of a window; 0 if shapes are not judged.
    shape_limit: float = 0.0

    @classmethod
    def fitted(
        cls, series: Series, is_known_normal: bool, assumptions: Assumptions
    ) -> tuple[Self, np.ndarray]:
        """Returns the baseline and the residuals of the training readings."""
        rises = np.diff(series.values)
        is_meter = np.mean(rises < 0) <= MOST_FALLS and np.mean(rises > 0) >= FEWEST_RISES
        meter_interval = series.interval * bool(is_meter)
        series = _differenced(series, meter_interval)
        model, residuals = decomposed(series, assumptions.rhythm)
        first, last = series.times[[0, -1]].tolist()
        if assumptions.trend != EXPECTED:
            # A trend is trusted to go on for as long as it was seen, and not for ever.
            model = replace(model, horizon=(first - series.span, last + series.span))
        learnt = series[: len(residuals)]
        expected = model(learnt)
        step = least_step(series.values)
        if model.yearly_profile.size and len(gaps := np.diff(np.unique(series.values))):
            # From one season to the next, even a small step is far more than the resolution.
            step = min(step, float(np.median(gaps)))
        step /= float(np.median(model.spread(learnt.times, expected)))
        if noise := Noise.fitted(learnt, expected, residuals, step):
            residuals = residuals / noise(learnt, expected)
        low, high = np.quantile(series.values, [0.01, 0.99]).tolist()
        limits = ControlLimits.fitted(residuals, step, is_known_normal)
        if len(learnt) < len(series) and not model.slope:
            whole = series.values - model(series)
            limits = replace(limits, least_widening=persistence(whole - np.median(whole)))
        baseline = cls(
            meter_interval,
            model,
            limits,
            StallLimits.fitted(series, is_known_normal),
            (first, last),
            (low, high),
            noise,
            has_too_few_years(series, assumptions.rhythm),
            shape_limit(residuals / limits.individual, step / limits.individual, is_known_normal),
        )
        residuals = np.r_[residuals, np.full(len(series) - len(learnt), np.nan)]
        return baseline.without_trend() if assumptions.trend == NONE else baseline, residuals

    def without_trend(self) -> Self:
        """A baseline that expects the level at which training began, so that a trend is a Drift."""
        if not self.direction:
            return self
        start = self.training_period[0]
        return replace(self, seasonal_trend=replace(self.seasonal_trend, horizon=(start, start)))

    def spread(self, series: Series, expected: np.ndarray) -> np.ndarray:
        """For each reading, the unit in which its residual meets the limits."""
        spread = self.seasonal_trend.spread(series.times, expected)
        return spread * self.noise(series, expected) if self.noise else spread

    def check(
        self, series: Series, expected: np.ndarray, spread: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each reading's highest ratio to a limit, and a mask of those whose level is off."""
        limits, is_outside = self.limits, self.is_outside(series.times)
        residuals, unit = (series.values - expected) / spread, limits.individual
        ratios, level = limits.ratios(residuals, is_outside)
        shapes = shape_ratios(residuals / unit, self.shape_limit, limits.wide_margin / unit)
        ratios = np.maximum(ratios, shapes / limits.widening(is_outside))
        return self.noise.ranked(ratios, series, expected) if self.noise else ratios, level > 1

    @property
    def direction(self) -> int:
        """1 if the trend rises and −1 if it falls; 0 for none, or a curve within the band."""
        model = self.seasonal_trend
        first, last = model.trend(np.array(self.training_period))
        least = self.limits.wide_margin if model.curve.size else 0
        return int(np.sign(last - first)) * bool(abs(last - first) > least)

    @property
    def traits(self) -> Traits:
        model, profile = self.seasonal_trend, self.seasonal_trend.weekly_profile
        days = profile.reshape(7 if len(profile) > 1 else 1, -1)
        rhythms = {
            DAILY: days.shape[1] > 1,
            WEEKLY: (days != days[0]).any(),
            YEARLY: model.yearly_profile.size,
        }
        first, last = model.levels(np.array(self.training_period)).tolist()
        return Traits(
            tuple(name for name, is_there in rhythms.items() if is_there),
            (first, last) if self.direction else None,
            model.horizon[0] == model.horizon[1],
            self.has_too_few_years,
        )

    def is_outside(self, times: np.ndarray) -> np.ndarray:
        """A mask of the times outside the training period, where the trend is extrapolated."""
        return (times < self.training_period[0]) | (times > self.training_period[1])


def least_step(values: np.ndarray) -> float:
    """The column's resolution: a small step between readings. For a constant, nearly 0."""
    steps, size = np.abs(np.diff(values)), float(np.median(np.abs(values)))
    steps = steps[steps > 1e-9 * size]
    if len(steps) >= FEWEST_READINGS:
        return float(np.quantile(steps, 0.25))
    return 1e-6 * (size or float(steps.max(initial=0)) or 1)


def _differenced(series: Series, meter_interval: float) -> Series:
    """Turns a meter's readings into its rises. Those across a gap or a reset are interpolated."""
    if not meter_interval or len(series) < 2:
        return series
    steps, before = np.diff(series.times), series.values[:-1]
    rises = np.diff(series.values) * meter_interval / np.maximum(steps, meter_interval / 2)
    is_known = (steps > 0) & (steps < 5 * meter_interval) & (series.values[1:] >= before / 2)
    rises = (
        np.interp(series.times, series.times[1:][is_known], rises[is_known])
        if any(is_known)
        else np.zeros(len(series))
    )
    return replace(series, values=rises)


@dataclass(frozen=True)
class Evidence:
    """How a machine's readings compare with its baseline, as arrays of readings by columns.

    `departure`, `stuck` and `gap` are ratios to a control limit, so above 1 is out of control.
    """

    # The readings or a meter's rises, and what the seasonal trend or a relation predicts.
    values: np.ndarray
    expected: np.ndarray
    # The unit of each residual, which follows the noise.
    spread: np.ndarray
    departure: np.ndarray
    stuck: np.ndarray
    # On the row after a column's last reading before a gap, whether that row is blank or not.
    gap: np.ndarray
    # Masks of the departures from the seasonal trend, and from what the other columns predict.
    is_off_trend: np.ndarray
    breaks_relation: np.ndarray

    def residuals(self, index: int, chosen: slice | np.ndarray = slice(None)) -> np.ndarray:
        return (self.values[chosen, index] - self.expected[chosen, index]) / self.spread[
            chosen, index
        ]

    def faults(self, chosen: slice = slice(None)) -> np.ndarray:
        """The ratios of the readings that are there, which leaves out the gaps."""
        return np.maximum(self.departure[chosen], self.stuck[chosen])

    def reordered(self, order: np.ndarray) -> Self:
        return type(self)(*(part[order] for part in vars(self).values()))


@dataclass(frozen=True)
class MachineBaseline:
    """The normal behaviour of one machine: that of each column, and the relations between them."""

    # None for a column with too few readings.
    columns: tuple[ColumnBaseline | None, ...]
    relations: tuple[Relation, ...]

    @classmethod
    def fitted(cls, series: Series, is_known_normal: bool, assumptions: Assumptions) -> Self:
        """If the series `is_known_normal`, the limits lie beyond all of its readings."""
        columns: list[ColumnBaseline | None] = []
        residuals, width = np.full_like(series.values, np.nan), series.values.shape[1]
        for index in range(width):
            (readings, places), column = series.column(index), None
            if len(readings) >= FEWEST_READINGS:
                with progress_range(index / (width + 1), (index + 1) / (width + 1)):
                    column, residuals[places, index] = ColumnBaseline.fitted(
                        readings, is_known_normal, assumptions
                    )
            columns.append(column)
        # Non-stationary columns correlate by chance (spurious regression), so they are left out.
        residuals[:, [bool(c and c.limits.persistence > STATIONARY) for c in columns]] = np.nan
        return cls(tuple(columns), relations(residuals, is_known_normal))

    def evidence(self, series: Series) -> Evidence:
        shape = len(series), len(self.columns)
        values, expected, spread = (np.full(shape, np.nan, order="F") for _ in range(3))
        departure, stuck, gap = (np.zeros(shape, order="F") for _ in range(3))
        is_off_trend, breaks_relation = (np.zeros(shape, bool, order="F") for _ in range(2))
        for index, column in enumerate(self.columns):
            checkpoint(index / (len(self.columns) + 1))
            readings, places = series.column(index)
            if column is None or not len(readings):
                continue
            readings, at = _differenced(readings, column.meter_interval), (places, index)
            values[at], expected[at] = readings.values, column.seasonal_trend(readings)
            spread[at], stuck[at] = (
                column.spread(readings, expected[at]),
                column.stalls.stuck_ratios(readings),
            )
            departure[at], is_off_trend[at] = column.check(readings, expected[at], spread[at])
            gap[:, index] = _gaps(column.stalls, series, places)
        residuals = (values - expected) / spread
        for relation in self.relations:
            column, index = self.columns[relation.column], relation.column
            assert column is not None
            suggested, ratios = relation.check(residuals, column.is_outside(series.times))
            chosen = breaks_relation[:, index] = ratios > np.maximum(departure[:, index], 1)
            expected[chosen, index] += suggested[chosen] * spread[chosen, index]
            np.maximum(departure[:, index], ratios, out=departure[:, index])
        return Evidence(
            values, expected, spread, departure, stuck, gap, is_off_trend, breaks_relation
        )


def _gaps(stalls: StallLimits, series: Series, places: np.ndarray) -> np.ndarray:
    """A column's gap ratios, up to the last row. One within its limit needs a blank row."""
    ends, found = np.union1d(places[-1], len(series) - 1), np.zeros(len(series))
    ends = np.r_[places[:-1], ends]
    ratios = stalls.gap_ratios(Series(series.times[ends], series.clock[ends], ends))
    found[ends[:-1] + 1] = ratios * ((ratios > 1) | (np.diff(ends) > 1))
    return found
