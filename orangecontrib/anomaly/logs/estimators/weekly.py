"""The rhythm of the day and the week, as medians in the slots of a week."""

import numpy as np
import pandas as pd

from ...estimators.progress import checkpoint
from .assumptions import DAILY, NONE, WEEKLY
from .series import DAY, FEWEST_REPEATS, FIRST_MONDAY, SAMPLE, WEEK, Series

# Weekdays with the same number share a profile: all do, working days and weekends do, or none.
DAY_GROUPS = (0, 0, 0, 0, 0, 0, 0), (0, 0, 0, 0, 0, 1, 1), (0, 1, 2, 3, 4, 5, 6)
SLOTS_A_DAY = 1, 24, 96, 288
# A richer model must bring the held-out error down to this share of that of a simpler one.
WORTHWHILE = 0.97
# The day groups, and the slots a day.
Layout = tuple[tuple[int, ...], int]


def best_layout(series: Series, rhythm: str) -> Layout | None:
    """The layout that predicts best, of those that the user's `rhythm` allows; None for a level."""
    is_set = rhythm in (DAILY, WEEKLY)
    if rhythm == NONE or not series.has_clock or series.interval >= WEEK:
        return None
    if series.span < (FEWEST_REPEATS - is_set) * DAY:
        return None
    if len(series) > SAMPLE:
        series = series[np.sort(np.random.default_rng(0).choice(len(series), SAMPLE, False))]
    best, least = None, float(np.abs(series.values - np.median(series.values)).mean())
    fitting = [slots for slots in SLOTS_A_DAY if slots == 1 or DAY / slots >= series.interval / 2]
    least = np.inf if rhythm == DAILY else least

    def consider(layout: Layout) -> None:
        nonlocal best, least
        checkpoint()
        if (error := np.abs(held_out_errors(series, layout)).mean()) < WORTHWHILE * least:
            best, least = layout, error

    for slots in fitting[1:]:
        consider((DAY_GROUPS[0], slots))
    if rhythm == DAILY:
        return best
    slots, least = best[1] if best else fitting[:2][-1], np.inf if is_set else least
    # Each profile needs a few days behind it.
    for day_groups, weeks in zip(DAY_GROUPS[1:], (1.9, 3.9), strict=True):
        if series.span >= (weeks - is_set) * WEEK:
            consider((day_groups, slots))
    return best


def held_out_errors(series: Series, layout: Layout) -> np.ndarray:
    """Two-fold cross-validation by alternate days, which puts each weekday in both folds."""
    is_odd, errors = (series.clock - FIRST_MONDAY) // DAY % 2 == 1, series.values.copy()
    for half in (is_odd, ~is_odd):
        others = series[~half] if not half.all() else series
        errors[half] -= weekly_levels(weekly_profile(others, layout), series[half])
    return errors


def weekly_profile(series: Series, layout: Layout) -> np.ndarray:
    """The median in each slot of the week. Empty slots are interpolated."""
    kinds, slots = np.array(layout[0]), layout[1]
    days, slot = np.divmod((series.time_of_week() * slots // DAY).astype(int), slots)
    medians = pd.Series(series.values).groupby(kinds[days] * slots + slot).median()
    profile = medians.reindex((kinds[:, None] * slots + np.arange(slots)).ravel()).to_numpy()
    known = np.flatnonzero(~np.isnan(profile))
    return np.interp(np.arange(len(profile)), known, profile[known], period=len(profile))


def weekly_levels(profile: np.ndarray, series: Series) -> np.ndarray:
    """The profile at each reading, interpolated if a slot holds several readings a day."""
    if len(profile) == 1:
        return np.full(len(series), profile[0])
    slot = WEEK / len(profile)
    places = series.time_of_week() / slot
    if len(series) < 2 or series.interval > slot / 2:
        return profile[places.astype(int)]
    return np.interp(places - 0.5, np.arange(len(profile)), profile, period=len(profile))
