"""Noise that follows a column's level, or the hour of the day."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .control_limits import LIMIT_FACTOR, LONG_WINDOW, usual_peak
from .series import DAY, HOUR, Series
from .trends import BLOCKS


@dataclass(frozen=True)
class Noise:
    """How the size of the residuals varies, as a factor that is 1 for the typical reading."""

    is_by_hour: bool
    # The hours or the expected levels, and the factor at each.
    points: np.ndarray
    factors: np.ndarray

    @classmethod
    def fitted(
        cls, series: Series, expected: np.ndarray, residuals: np.ndarray, least: float
    ) -> Self | None:
        """None if the noise is about even. No group counts as quieter than `least`."""
        edges = np.quantile(
            expected, np.linspace(0, 1, min(BLOCKS, len(series) // (2 * LONG_WINDOW)) + 1)[1:-1]
        )
        groupings = [(False, expected, np.unique(edges).searchsorted(expected))]
        if series.has_clock and series.span >= BLOCKS * DAY:
            groupings.append((True, _hours(series), _hours(series)))
        for is_by_hour, places, groups in groupings:
            large = np.flatnonzero(np.bincount(groups) >= BLOCKS)
            members = [np.flatnonzero(groups == group) for group in large]
            if len(members) < 2:
                continue
            peaks = np.array([max(usual_peak(np.abs(residuals[rows])), least) for rows in members])
            # Some groups are quiet or loud by chance.
            low, middle, high = np.quantile(peaks, [0.2, 0.5, 0.9])
            if high > LIMIT_FACTOR * low:
                points = np.array([np.median(places[rows]) for rows in members], float)
                return cls(is_by_hour, points, np.maximum(peaks, low) / middle)
        return None

    def __call__(self, series: Series, expected: np.ndarray) -> np.ndarray:
        return np.interp(_hours(series) if self.is_by_hour else expected, self.points, self.factors)


def _hours(series: Series) -> np.ndarray:
    return (series.clock % DAY // HOUR).astype(int)
