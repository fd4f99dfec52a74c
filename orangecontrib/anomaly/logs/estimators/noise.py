"""Noise that follows a column's level, or the hour of the day."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from .control_limits import LIMIT_FACTOR, LONG_WINDOW, usual_peak
from .series import DAY, HOUR, SAMPLE, Series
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
        sample = slice(None, None, len(series) // SAMPLE + 1)
        series, expected, residuals = series[sample], expected[sample], residuals[sample]
        count = min(BLOCKS, len(series) // (2 * LONG_WINDOW))
        edges = np.quantile(expected, np.linspace(0, 1, count + 1)[1:-1])
        groupings = [(False, expected, np.unique(edges).searchsorted(expected))]
        if series.has_clock and series.span >= BLOCKS * DAY:
            groupings.append((True, _hours(series), _hours(series)))
        for is_by_hour, places, groups in groupings:
            large = np.flatnonzero(np.bincount(groups) >= BLOCKS)
            members = [np.flatnonzero(groups == group) for group in large]
            if len(members) < 2:
                continue
            # An hour has too few readings to tell its peaks from faults, so its bulk stands in.
            size = partial(np.quantile, q=0.75) if is_by_hour else usual_peak
            peaks = np.array([max(size(np.abs(residuals[rows])), least) for rows in members])
            # Some groups are quiet or loud by chance. Ties make others large, so readings count.
            sizes = np.bincount(groups)[large]
            weights = np.rint(sizes / sizes.min()).astype(int)
            low, middle, high = np.quantile(np.repeat(peaks, weights), [0.2, 0.5, 0.8])
            if high > LIMIT_FACTOR * low:
                points = np.array([np.median(places[rows]) for rows in members], float)
                return cls(is_by_hour, points, np.maximum(peaks, low) / middle)
        return None

    def __call__(self, series: Series, expected: np.ndarray) -> np.ndarray:
        return np.interp(_hours(series) if self.is_by_hour else expected, self.points, self.factors)

    def ranked(self, ratios: np.ndarray, series: Series, expected: np.ndarray) -> np.ndarray:
        """The noise decides what is past its limit. Of those, a larger departure ranks higher."""
        factors = self(series, expected).clip(1 / LIMIT_FACTOR, LIMIT_FACTOR)
        return np.where(ratios > 1, 1 + (ratios - 1) * factors, ratios)


def _hours(series: Series) -> np.ndarray:
    return (series.clock % DAY // HOUR).astype(int)
