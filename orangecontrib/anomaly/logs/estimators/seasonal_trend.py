"""What is expected of a column at any time: a trend, the week's rhythm and the year's seasons."""

from dataclasses import dataclass, field

import numpy as np

from .seasons import yearly_levels
from .series import YEAR, Series
from .weekly import weekly_levels


def _no_points() -> np.ndarray:
    return np.empty((2, 0))


@dataclass(frozen=True)
class SeasonalTrend:
    """The sum of a trend and two profiles. Called with a series, it gives the expected values."""

    # The straight part of the trend, and the time at which it adds nothing.
    origin: float
    slope: float
    # The levels in equal slots of the week, from Monday on. A single one means no such rhythm.
    weekly_profile: np.ndarray
    # The trend's bends, as a row of times and one of levels; and likewise its lasting steps.
    curve: np.ndarray = field(default_factory=_no_points)
    steps: np.ndarray = field(default_factory=_no_points)
    # The levels in the slots of the year, a row for each year from `first_year` on; or empty.
    yearly_profile: np.ndarray = field(default_factory=_no_points)
    first_year: int = 0
    # If above 0, the parts are logarithms, so that they multiply, and noise grows with the level
    # from this one up.
    floor: float = 0.0
    # The trend stands still before and after these times.
    horizon: tuple[float, float] = (-np.inf, np.inf)

    @property
    def is_seasonal(self) -> bool:
        return len(self.weekly_profile) > 1 or bool(self.yearly_profile.size)

    def trend(self, times: np.ndarray) -> np.ndarray:
        """The smooth part, without the steps."""
        line = self.slope * (times - self.origin)
        return line + np.interp(times, *self.curve) if self.curve.size else line

    def levels(self, times: np.ndarray) -> np.ndarray:
        """The trend in the readings' unit."""
        return self._in_units(self.trend(times) + np.median(self.weekly_profile))

    def __call__(self, series: Series) -> np.ndarray:
        level = weekly_levels(self.weekly_profile, series)
        level = level + self.trend(np.clip(series.times, *self.horizon))
        if self.steps.size:
            level += np.r_[0, self.steps[1].cumsum()][self.steps[0].searchsorted(series.times)]
        if self.yearly_profile.size:
            level += yearly_levels(self.yearly_profile, self.first_year, series)
        return self._in_units(level)

    def spread(self, times: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """The unit in which departures are measured. A curve is less sure beyond its last bend."""
        spread = np.maximum(expected, self.floor) if self.floor else np.ones(len(times))
        if self.curve.size:
            beyond = np.clip(times, *self.horizon)
            spread *= 1 + np.abs(beyond - np.clip(beyond, *self.curve[0, [0, -1]])) / YEAR
        return spread

    def _in_units(self, level: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(level, np.log(1e100))) if self.floor else level
