"""The course that a column keeps to: a steady trend, and a daily or weekly rhythm."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ...estimators.progress import checkpoint
from .series import DAY, FIRST_MONDAY, WEEK, Series
from .views import SETTLED, usual_peak, wander

# The weekdays that share a profile: all, working days and weekends, or none.
LAYOUTS = (0, 0, 0, 0, 0, 0, 0), (0, 0, 0, 0, 0, 1, 1), (0, 1, 2, 3, 4, 5, 6)
SLOTS_A_DAY = 1, 24, 96, 288
FEWEST_DAYS = 3
# A rhythm must bring the error on other days down to this share of that of a simpler one.
WORTHWHILE = 0.97
SAMPLE = 60_000
BLOCKS = 16
# A trend must bring the spread of the blocks' levels down to this share.
STEADY = 0.35


@dataclass(frozen=True)
class SeasonalTrend:
    origin: float
    slope: float
    # The levels in equal slots of the week, from Monday on. A single one means no rhythm.
    week: np.ndarray

    @classmethod
    def fitted(cls, series: Series) -> tuple[Self, np.ndarray]:
        """With each reading's residual, for which its own day had no say in the rhythm."""
        course, residuals = cls._with_slope(series, _slope(series))
        # What is left beside a trend must not wander, or the trend may be a wander too.
        if course.slope and wander(residuals) > SETTLED / 2:
            return cls._with_slope(series, 0.0)
        return course, residuals

    @classmethod
    def _with_slope(cls, series: Series, slope: float) -> tuple[Self, np.ndarray]:
        origin = float(np.median(series.times))
        level = replace(series, values=series.values - slope * (series.times - origin))
        if not (shape := _best_shape(_sample(level))):
            flat = np.array([_centre(level.values)])
            return cls(origin, slope, flat), level.values - flat
        return cls(origin, slope, _profile(level, *shape)), _errors(level, *shape)

    @property
    def has_rhythm(self) -> bool:
        return len(self.week) > 1

    def __call__(self, series: Series) -> np.ndarray:
        level = _levels(self.week, series) if self.has_rhythm else self.week[0]
        return level + self.slope * (series.times - self.origin)


def _centre(values: np.ndarray) -> float:
    """The mean of the ordinary values. The median of a coarse column would lie off it."""
    sizes = np.abs(values - np.median(values))
    limit = max(usual_peak(sizes), np.median(sizes), np.min(sizes[sizes > 0], initial=np.inf))
    return float(values[sizes <= 1.01 * limit].mean())


def _slope(series: Series) -> float:
    """Theil and Sen's, from nearby blocks alone, so that one step makes no trend."""
    if len(series) < 2 * BLOCKS or not series.span:
        return 0.0
    length = series.span / BLOCKS
    if series.has_clock and series.span >= FEWEST_DAYS * DAY:
        length = DAY * np.ceil(length / DAY)
    blocks = (series.times - series.times[0]) // length
    frame = pd.DataFrame({"time": series.times, "level": series.values}).groupby(blocks)
    whole = frame.median()[frame.size() >= 0.8 * frame.size().median()]
    if len(whole) < FEWEST_DAYS:
        return 0.0
    times, levels = whole.to_numpy().T
    lags = range(1, len(whole) // 4 + 2)
    slopes = [(levels[lag:] - levels[:-lag]) / (times[lag:] - times[:-lag]) for lag in lags]
    slope = float(np.median(np.concatenate(slopes)))
    is_steady = _spread(levels - slope * times) < STEADY * _spread(levels)
    return (
        slope if is_steady and abs(slope) * series.span > _spread(np.diff(series.values)) else 0.0
    )


def _spread(values: np.ndarray) -> float:
    return float(np.median(np.abs(values - np.median(values))))


def _sample(series: Series) -> Series:
    if len(series) <= SAMPLE:
        return series
    return series[np.sort(np.random.default_rng(0).choice(len(series), SAMPLE, replace=False))]


def _best_shape(series: Series) -> tuple[tuple[int, ...], int] | None:
    """The number of slots is chosen first, and then the layout."""
    if not series.has_clock or series.span < FEWEST_DAYS * DAY:
        return None
    best, least = None, float(np.abs(series.values - np.median(series.values)).mean())
    fitting = [slots for slots in SLOTS_A_DAY if slots == 1 or DAY / slots >= series.pace / 2]

    def consider(layout: tuple[int, ...], slots: int) -> None:
        nonlocal best, least
        checkpoint()
        if (error := np.abs(_errors(series, layout, slots)).mean()) < WORTHWHILE * least:
            best, least = (layout, slots), error

    for slots in fitting[1:]:
        consider(LAYOUTS[0], slots)
    slots = best[1] if best else fitting[:2][-1]
    # Each profile needs a few days behind it.
    for layout, weeks in zip(LAYOUTS[1:], (1.9, 3.9), strict=True):
        if series.span >= weeks * WEEK:
            consider(layout, slots)
    return best


def _errors(series: Series, layout: tuple[int, ...], slots: int) -> np.ndarray:
    """Alternate days are judged by each other's profile; a week has an odd number of them."""
    is_odd, errors = (series.clock - FIRST_MONDAY) // DAY % 2 == 1, series.values.copy()
    for half in (is_odd, ~is_odd):
        others = series[~half] if not half.all() else series
        errors[half] -= _levels(_profile(others, layout, slots), series[half])
    return errors


def _profile(series: Series, layout: tuple[int, ...], slots: int) -> np.ndarray:
    days, slot = np.divmod((series.time_of_week() * slots // DAY).astype(int), slots)
    kinds = np.array(layout)
    medians = pd.Series(series.values).groupby(kinds[days] * slots + slot).median()
    wanted = (kinds[:, None] * slots + np.arange(slots)).ravel()
    week = medians.reindex(wanted).to_numpy()
    known = np.flatnonzero(~np.isnan(week))
    return np.interp(np.arange(len(week)), known, week[known], period=len(week))


def _levels(week: np.ndarray, series: Series) -> np.ndarray:
    """Between the middles of the slots, unless a slot holds just one reading a day."""
    slot = WEEK / len(week)
    places = series.time_of_week() / slot
    if len(series) < 2 or series.pace > slot / 2:
        return week[places.astype(int)]
    return np.interp(places - 0.5, np.arange(len(week)), week, period=len(week))
