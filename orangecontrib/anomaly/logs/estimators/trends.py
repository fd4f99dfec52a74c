"""A column's level over time: a straight line, a stiff curve, and lasting steps."""

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from .control_limits import LIMIT_FACTOR, NEIGHBOURS, usual_peak
from .series import DAY, FEWEST_REPEATS, YEAR, Series, runs

BLOCKS = 16
# A line must bring the spread of the blocks' levels down to this share.
STEADY = 0.35


def steady_slope(series: Series) -> float:
    """The Theil–Sen slope, from nearby blocks alone, so that one level shift makes no trend."""
    if len(series) < 2 * BLOCKS or not series.span:
        return 0.0
    length = series.span / BLOCKS
    if series.has_clock and series.span >= FEWEST_REPEATS * DAY:
        length = DAY * np.ceil(length / DAY)
    blocks = (series.times - series.times[0]) // length
    frame = pd.DataFrame({"time": series.times, "level": series.values}).groupby(blocks)
    whole = frame.median()[frame.size() >= 0.8 * frame.size().median()]
    if len(whole) < FEWEST_REPEATS:
        return 0.0
    times, levels = whole.to_numpy().T
    lags = range(1, len(whole) // 4 + 2)
    slopes = [(levels[lag:] - levels[:-lag]) / (times[lag:] - times[:-lag]) for lag in lags]
    slope = float(np.median(np.concatenate(slopes)))
    is_steady = _median_deviation(levels - slope * times) < STEADY * _median_deviation(levels)
    is_evident = abs(slope) * series.span > _median_deviation(np.diff(series.values))
    return slope if is_steady and is_evident else 0.0


def _median_deviation(values: np.ndarray) -> float:
    return float(np.median(np.abs(values - np.median(values))))


def bend_length(series: Series) -> int:
    """The readings from one bend of a curve to the next: four months', and at least three."""
    return max(round(YEAR / FEWEST_REPEATS / series.interval), FEWEST_REPEATS)


def robust_curve(series: Series) -> np.ndarray:
    """The times and levels of a penalised linear spline (P-spline), with Tukey's biweights."""
    times, values, length = series.times, series.values, bend_length(series)
    places = np.linspace(0, len(times) - 1, min(len(times) // length, 500) + 2).round().astype(int)
    knots = np.unique(times[places])
    left = np.clip(knots.searchsorted(times, "right") - 1, 0, len(knots) - 2)
    share, size = (times - knots[left]) / np.diff(knots)[left], len(knots)
    slopes = np.diff(np.eye(size), axis=0) / (np.diff(knots) / np.median(np.diff(knots)))[:, None]
    bends = np.diff(slopes, axis=0)
    penalty = length * bends.T @ bends + 1e-9 * np.eye(size)
    centre = np.median(values)
    errors = values - median_filter(values, min(length, len(values)) | 1, mode="mirror")
    for _ in range(FEWEST_REPEATS + 1):
        sizes = np.abs(errors)
        limit = LIMIT_FACTOR * usual_peak(sizes) or sizes.max() or 1.0
        weights = np.maximum(1 - (sizes / limit) ** 2, 1e-3) ** 2
        system, sums = penalty.copy(), np.zeros(size)
        for row, part in ((left, 1 - share), (left + 1, share)):
            sums += np.bincount(row, weights * part * (values - centre), size)
            for column, other in ((left, 1 - share), (left + 1, share)):
                np.add.at(system, (row, column), weights * part * other)
        levels = centre + np.linalg.solve(system, sums)
        errors = values - np.interp(times, knots, levels)
    return np.array([knots, levels])


def step_sizes(values: np.ndarray, lasting: int) -> np.ndarray:
    """For each reading, the step that the level takes there and keeps for `lasting` readings."""
    half, found = NEIGHBOURS // 2, np.zeros(len(values))
    if len(values) <= 2 * NEIGHBOURS:
        return found
    medians = median_filter(values, half, mode="mirror")[half // 2 : -(half // 2)]
    changes = medians[half:] - medians[:-half]
    slope = np.median(changes) / half
    level, sizes = values - slope * np.arange(len(values)), np.abs(changes - slope * half)
    # In a short log a step reaches most blocks, so four times the median also bounds their peak.
    peak = min(usual_peak(sizes), 4 * np.median(sizes))
    limit = LIMIT_FACTOR * max(peak, usual_peak(np.abs(np.diff(level))) / 2)
    candidates = runs(sizes > limit) + half
    # A level that steps again and again is one that wanders.
    for start, stop in candidates.tolist() if len(candidates) <= BLOCKS else ():
        near = level[start - half : stop + half - 1]
        at = start - half + 1 + int(np.abs(np.cumsum(near - near.mean())[:-1]).argmax())
        size, kept = (
            np.median(level[at : at + reach]) - np.median(level[max(at - reach, 0) : at])
            for reach in (NEIGHBOURS, max(2 * lasting, NEIGHBOURS))
        )
        if abs(size) > limit and kept / size > 0.5 and not found[max(at - half, 0) : at].any():
            found[at] = size
    return found
