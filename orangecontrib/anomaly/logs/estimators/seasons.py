"""The seasons of the year and its recurring dates, as medians of nearby years."""

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from .control_limits import usual_peak
from .series import DAY, FEWEST_REPEATS, WEEK, YEAR, Series

MONTHS, WEEKS, DATES = 12, 52, 366
# The day of a leap year on which each month starts, so that a date keeps its slot in every year.
MONTH_STARTS = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])


def years_covered(series: Series) -> float:
    """To a tenth. Unlike the span, it is not lengthened by a gap or a mistyped year."""
    steps, interval = np.diff(series.times), series.interval
    return round(float(steps[steps < max(YEAR / 2, 2 * interval)].sum() + interval) / YEAR, 1)


def _slots(series: Series, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each reading's year, and its month, week or date within it."""
    days = (series.clock // DAY).astype(np.int64).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    years, month = np.divmod(months.astype(np.int64), MONTHS)
    date = MONTH_STARTS[month] + (days - months).astype(np.int64)
    # Weeks are counted back from the year's end, where a day matters most.
    week = np.maximum(WEEKS - 1 - (DATES - 1 - date) // 7, 0)
    return years, {MONTHS: month, WEEKS: week, DATES: date}[count]


def yearly_levels(profile: np.ndarray, first_year: int, series: Series) -> np.ndarray:
    """The profile at each reading. Later years get that of the last."""
    years, slots = _slots(series, profile.shape[1])
    return profile[np.clip(years - first_year, 0, len(profile) - 1), slots]


def yearly_profile(series: Series, is_held_out: bool = False) -> tuple[np.ndarray, int]:
    """A row for each year, and the first year. Seasons change, so only nearby years count.

    If `is_held_out`, a year's own readings have no say in its row.
    """
    interval = series.interval
    count = DATES if interval < WEEK / 2 else WEEKS if interval < 2 * WEEK else MONTHS
    years, slots = _slots(series, count)
    present, rows = np.unique(years, return_inverse=True)
    medians = pd.Series(series.values).groupby(rows * count + slots).median()
    table = medians.reindex(range(len(present) * count)).to_numpy().reshape(-1, count)
    width = min(2 * FEWEST_REPEATS + 1, len(table))
    own = np.arange(len(table))[:, None]
    nearby = np.clip(own - FEWEST_REPEATS, 0, len(table) - width) + np.arange(width)
    chosen = np.where((is_held_out & (nearby == own))[..., None], np.nan, table[nearby])
    levels = np.ma.median(np.ma.masked_invalid(chosen), axis=1).filled(np.nan)
    # One year alone cannot show that something recurs.
    levels[np.isfinite(chosen).sum(axis=1) < 2 - is_held_out] = np.nan
    profile = np.array([_completed(row) for row in levels])
    every_year = np.arange(present[0], present[-1] + 1)
    return profile[present.searchsorted(every_year)], int(present[0])


def _completed(levels: np.ndarray) -> np.ndarray:
    """Fills the empty slots. Dates are smoothed over a week, but for those that stand out."""
    if not len(known := np.flatnonzero(~np.isnan(levels))):
        return np.zeros(len(levels))
    values = levels[known]
    if len(levels) == DATES:
        smooth = median_filter(values, WEEK // DAY, mode="wrap")
        sizes = np.abs(values - smooth)
        values = np.where(sizes > usual_peak(sizes), values, smooth)
    return np.interp(np.arange(len(levels)), known, values, period=len(levels))
