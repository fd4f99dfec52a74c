"""One machine's readings, in the order of time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

HOUR, DAY, WEEK = 3_600, 86_400, 604_800
YEAR = 365.25 * DAY
# 1970 began on a Thursday.
FIRST_MONDAY = 4 * DAY
# With fewer readings nothing is judged, and fewer missing or equal ones are no stall.
FEWEST_READINGS = 10
# The fewest days, years or readings that show a pattern: a median of three outvotes one fault.
FEWEST_REPEATS = 3
# Choices between models are made on at most this many readings.
SAMPLE = 60_000


@dataclass(frozen=True)
class Series:
    """A time series of one column or of several, sorted by time."""

    times: np.ndarray
    # The local times, as written in the file, in seconds. NaN where the times are plain numbers.
    clock: np.ndarray
    # A value for each time, or a row of them.
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, chosen: np.ndarray | slice) -> Self:
        return type(self)(self.times[chosen], self.clock[chosen], self.values[chosen])

    def column(self, index: int) -> tuple[Self, np.ndarray]:
        """One column without its blanks, and the positions of those readings in this series."""
        places = np.flatnonzero(~np.isnan(self.values[:, index]))
        values = self.values[places, index]
        return type(self)(self.times[places], self.clock[places], values), places

    def joined(self, other: Self) -> Self:
        parts = zip(vars(self).values(), vars(other).values(), strict=True)
        both = type(self)(*map(np.concatenate, parts))
        return both[np.argsort(both.times, kind="stable")]

    @property
    def has_clock(self) -> bool:
        return len(self) > 0 and not np.isnan(self.clock[0])

    @property
    def span(self) -> float:
        return float(self.times[-1] - self.times[0])

    @property
    def interval(self) -> float:
        """The sampling interval: the median time between two readings."""
        steps = np.diff(self.times)
        return float(np.median(steps[steps > 0])) if steps.any() else 1.0

    def time_of_week(self) -> np.ndarray:
        return (self.clock - FIRST_MONDAY) % WEEK


def runs(marked: np.ndarray) -> np.ndarray:
    """The start and the stop of each run of True in a mask, one run a row."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)
