"""What is expected of a column at any time: a linear trend plus daily or weekly seasonality."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ...estimators.progress import checkpoint
from .control_limits import STATIONARY, persistence, usual_peak
from .series import DAY, FIRST_MONDAY, WEEK, Series

# Weekdays with the same number share a profile: all do, working days and weekends do, or none.
DAY_GROUPS = (0, 0, 0, 0, 0, 0, 0), (0, 0, 0, 0, 0, 1, 1), (0, 1, 2, 3, 4, 5, 6)
SLOTS_A_DAY = 1, 24, 96, 288
FEWEST_DAYS = 3
# A seasonality must bring the held-out error down to this share of that of a simpler one.
WORTHWHILE = 0.97
SAMPLE = 60_000
BLOCKS = 16
# A trend must bring the spread of the blocks' levels down to this share.
STEADY = 0.35


@dataclass(frozen=True)
class SeasonalTrend:
    """A linear trend plus a weekly profile. Called with a series, it gives the expected values."""

    # The time at which the trend adds nothing.
    origin: float
    slope: float
    # The levels in equal slots of the week, from Monday on. A single one means no seasonality.
    weekly_profile: np.ndarray

    @classmethod
    def fitted(cls, series: Series) -> tuple[Self, np.ndarray]:
        """Returns the model and the residuals, each from a profile fitted without its own day."""
        seasonal_trend, residuals = cls._with_slope(series, _slope(series))
        # If the residuals are not stationary, the slope may be that of a random walk.
        if seasonal_trend.slope and persistence(residuals) > STATIONARY / 2:
            return cls._with_slope(series, 0.0)
        return seasonal_trend, residuals

    @classmethod
    def _with_slope(cls, series: Series, slope: float) -> tuple[Self, np.ndarray]:
        origin = float(np.median(series.times))
        level = replace(series, values=series.values - slope * (series.times - origin))
        if not (seasonality := _best_seasonality(_sample(level))):
            flat = np.array([_centre(level.values)])
            return cls(origin, slope, flat), level.values - flat
        return cls(origin, slope, _profile(level, *seasonality)), _held_out_errors(
            level, *seasonality
        )

    @property
    def is_seasonal(self) -> bool:
        return len(self.weekly_profile) > 1

    def __call__(self, series: Series) -> np.ndarray:
        level = _levels(self.weekly_profile, series) if self.is_seasonal else self.weekly_profile[0]
        return level + self.slope * (series.times - self.origin)


def _centre(values: np.ndarray) -> float:
    """The mean of the ordinary values. The median of a coarse column would lie off it."""
    sizes = np.abs(values - np.median(values))
    limit = max(usual_peak(sizes), np.median(sizes), np.min(sizes[sizes > 0], initial=np.inf))
    return float(values[sizes <= 1.01 * limit].mean())


def _slope(series: Series) -> float:
    """The Theil–Sen slope, from nearby blocks alone, so that one level shift makes no trend."""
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
    is_steady = _median_deviation(levels - slope * times) < STEADY * _median_deviation(levels)
    return (
        slope
        if is_steady and abs(slope) * series.span > _median_deviation(np.diff(series.values))
        else 0.0
    )


def _median_deviation(values: np.ndarray) -> float:
    return float(np.median(np.abs(values - np.median(values))))


def _sample(series: Series) -> Series:
    if len(series) <= SAMPLE:
        return series
    return series[np.sort(np.random.default_rng(0).choice(len(series), SAMPLE, replace=False))]


def _best_seasonality(series: Series) -> tuple[tuple[int, ...], int] | None:
    """The day groups and the slots a day that predict best; None if a constant does."""
    if not series.has_clock or series.span < FEWEST_DAYS * DAY:
        return None
    best, least = None, float(np.abs(series.values - np.median(series.values)).mean())
    fitting = [slots for slots in SLOTS_A_DAY if slots == 1 or DAY / slots >= series.interval / 2]

    def consider(day_groups: tuple[int, ...], slots: int) -> None:
        nonlocal best, least
        checkpoint()
        if (
            error := np.abs(_held_out_errors(series, day_groups, slots)).mean()
        ) < WORTHWHILE * least:
            best, least = (day_groups, slots), error

    for slots in fitting[1:]:
        consider(DAY_GROUPS[0], slots)
    slots = best[1] if best else fitting[:2][-1]
    # Each profile needs a few days behind it.
    for day_groups, weeks in zip(DAY_GROUPS[1:], (1.9, 3.9), strict=True):
        if series.span >= weeks * WEEK:
            consider(day_groups, slots)
    return best


def _held_out_errors(series: Series, day_groups: tuple[int, ...], slots: int) -> np.ndarray:
    """Two-fold cross-validation by alternate days, which puts each weekday in both folds."""
    is_odd, errors = (series.clock - FIRST_MONDAY) // DAY % 2 == 1, series.values.copy()
    for half in (is_odd, ~is_odd):
        others = series[~half] if not half.all() else series
        errors[half] -= _levels(_profile(others, day_groups, slots), series[half])
    return errors


def _profile(series: Series, day_groups: tuple[int, ...], slots: int) -> np.ndarray:
    """The median in each slot of the week. Empty slots are interpolated."""
    days, slot = np.divmod((series.time_of_week() * slots // DAY).astype(int), slots)
    kinds = np.array(day_groups)
    medians = pd.Series(series.values).groupby(kinds[days] * slots + slot).median()
    wanted = (kinds[:, None] * slots + np.arange(slots)).ravel()
    weekly_profile = medians.reindex(wanted).to_numpy()
    known = np.flatnonzero(~np.isnan(weekly_profile))
    return np.interp(
        np.arange(len(weekly_profile)), known, weekly_profile[known], period=len(weekly_profile)
    )


def _levels(weekly_profile: np.ndarray, series: Series) -> np.ndarray:
    """The profile at each reading, interpolated if a slot holds several readings a day."""
    slot = WEEK / len(weekly_profile)
    places = series.time_of_week() / slot
    if len(series) < 2 or series.interval > slot / 2:
        return weekly_profile[places.astype(int)]
    return np.interp(
        places - 0.5, np.arange(len(weekly_profile)), weekly_profile, period=len(weekly_profile)
    )
