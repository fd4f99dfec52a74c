"""Summer time in a log without a zone: an hour is skipped in spring, and repeated in autumn."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from .series import HOUR, Series

# One zone for each rule by which clocks change, or lately did.
ZONES = (
    *("Europe/London", "Europe/Berlin", "Europe/Helsinki", "Atlantic/Azores", "Asia/Jerusalem"),
    *("Asia/Beirut", "Africa/Cairo", "America/New_York", "America/Havana", "America/Mexico_City"),
    *("America/Santiago", "America/Sao_Paulo", "Australia/Sydney", "Pacific/Auckland"),
)
# The years for which every pandas knows the rules.
YEARS = range(1970, 2038)
# Across the skipped hour, hourly readings are two hours apart. A longer silence has another cause.
LONGEST_SKIP = 2.5 * HOUR


@dataclass(frozen=True)
class ElapsedSeries:
    """A series in the order in which it was taken, with the time that really passed."""

    series: Series
    # Each reading's position in the series as it was sorted by local time.
    order: np.ndarray
    # The starts of the hours that were skipped or repeated.
    changes: tuple[float, ...] = ()

    @classmethod
    def unchanged(cls, series: Series) -> Self:
        return cls(series, np.arange(len(series)))

    @classmethod
    def of(cls, series: Series) -> Self:
        """A change counts where some zone has one, and the readings show it."""
        if not series.has_clock or (interval := series.interval) > 1.1 * HOUR:
            return cls.unchanged(series)
        times, shifts, changes = series.times, np.zeros(len(series)), list[float]()
        years = times[[0, -1]].astype("datetime64[s]").astype("datetime64[Y]").astype(int) + 1970
        hours = (one for y in YEARS if years[0] <= y <= years[1] for one in _change_hours(y))
        for hour, is_skipped in hours:
            before, start, stop, after = times.searchsorted(hour + HOUR * np.arange(-1, 3))
            if not (start > 0 and stop < len(times)) or (changes and hour - changes[-1] < 3 * HOUR):
                continue
            if is_skipped and start == stop and times[stop] - times[start - 1] < LONGEST_SKIP:
                shifts[stop:] -= HOUR
                changes.append(hour)
            elif not is_skipped and stop - start > 1.5 * max(start - before, after - stop, 1):
                shifts[start:stop] += HOUR * _second_pass(series[start - 1 : stop + 1], interval)
                shifts[stop:] += HOUR
                changes.append(hour)
        if not changes:
            return cls.unchanged(series)
        order = np.argsort(times + shifts, kind="stable")
        return cls(Series(times + shifts, series.clock, series.values)[order], order, (*changes,))


@cache
def _change_hours(year: int) -> list[tuple[float, bool]]:
    """The start of each hour that some zone skips (True) or repeats (False)."""
    days = np.arange(f"{year}", f"{year + 1}", dtype="datetime64[D]").astype("datetime64[h]")
    hours = (days[:, None] + np.array([0, 1, 2, 3, 23])).ravel().astype("datetime64[s]")
    middles, found = pd.DatetimeIndex(hours) + pd.Timedelta(minutes=30), set()
    for zone in ZONES:
        is_odd = middles.tz_localize(zone, ambiguous="NaT", nonexistent="NaT").isna()
        odd = middles[is_odd].tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward")
        found |= set(zip(hours[is_odd].astype(float).tolist(), odd.notna().tolist(), strict=True))
    return sorted(found)


def _second_pass(around: Series, interval: float) -> np.ndarray:
    """Marks the later readings of a repeated hour, given with one more reading on either side.

    Sorting by time has mixed the two passes, so they are parted in the way that is smoothest.
    """
    values = pd.DataFrame(around.values).ffill().bfill().fillna(0).to_numpy()
    spread = values.std(axis=0)
    values = values / np.where(spread > 0, spread, 1)
    times, inner = around.times[1:-1], values[1:-1]
    slots = np.floor((times - times[0]) / interval + 0.25)
    firsts = np.flatnonzero(np.diff(slots) == 0)
    firsts = firsts[np.diff(firsts, prepend=-2) > 1]
    if not len(firsts):
        return np.arange(len(times)) % 2 == 1
    # Where the difference within a pair changes its sign, the two have swapped places.
    differences = inner[firsts + 1] - inner[firsts]
    agreement = np.r_[np.inf, (differences[1:] * differences[:-1]).sum(axis=1)]
    swapped = np.cumsum(agreement < 0) % 2 == 1
    # The passes may also cross, which they would where they are closest.
    crossed = swapped ^ (np.arange(len(firsts)) >= np.abs(agreement).argmin())

    def roughness(is_swapped: np.ndarray) -> float:
        path = np.r_[
            values[:1], inner[firsts + is_swapped], inner[firsts + ~is_swapped], values[-1:]
        ]
        return float((np.diff(path, axis=0) ** 2).sum())

    best = min((swapped, ~swapped, crossed, ~crossed), key=roughness)
    # A reading without a partner joins the pass that is more like it at that time.
    nearest = np.minimum(firsts.searchsorted(np.arange(len(times))), len(firsts) - 1)
    earlier, later = (((inner - inner[(firsts + b)[nearest]]) ** 2).sum(1) for b in (best, ~best))
    is_later = later < earlier
    is_later[firsts + best], is_later[firsts + ~best] = False, True
    return is_later
