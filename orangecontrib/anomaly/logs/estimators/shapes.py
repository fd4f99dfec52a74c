"""Discords: windows of residuals whose shape is unlike any other in the log (a matrix profile).

Windows are compared within the log that is scored, so a model need not hold any readings.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ...estimators.progress import checkpoint
from .control_limits import LIMIT_FACTOR, LONG_WINDOW, SURROUNDINGS, usual_peak
from .series import SAMPLE

# One window in this many is checked, since it hardly differs from the next.
STRIDE = 4


def nearest_window(values: np.ndarray) -> np.ndarray:
    """The mean squared difference of each reading's window from the nearest separate one.

    The nearest is sought among evenly spread windows, which keeps the time linear.
    """
    windows = sliding_window_view(values.astype(np.float32), LONG_WINDOW)
    places = np.arange(0, len(windows), STRIDE)
    chosen = np.linspace(0, len(windows) - 1, min(SURROUNDINGS, len(windows))).astype(int)
    others, found = windows[chosen], []
    squares, doubled = (others**2).sum(axis=1), -2 * others.T
    for part in np.array_split(places, len(places) // SURROUNDINGS + 1):
        checkpoint()
        own = windows[part]
        distances = own @ doubled
        distances += squares
        near = slice(*chosen.searchsorted([part[0] - LONG_WINDOW, part[-1] + LONG_WINDOW]))
        distances[:, near][np.abs(part[:, None] - chosen[near]) < LONG_WINDOW] = np.inf
        found.append(distances.min(axis=1) + (own**2).sum(axis=1))
    nearest = np.maximum(np.concatenate(found), 0) / LONG_WINDOW
    return np.interp(np.arange(len(values)), places + LONG_WINDOW // 2, nearest)


def shape_limit(units: np.ndarray, least: float, is_known_normal: bool) -> float:
    """The limit for `nearest_window`; 0 if the log is too short to have shown its shapes.

    `units` are the residuals as shares of their own limit, and `least` is their resolution.
    """
    if len(units) < 2 * SURROUNDINGS:
        return 0.0
    distances = nearest_window(units[: None if is_known_normal else SAMPLE].clip(-1, 1))
    usual = LIMIT_FACTOR * max(usual_peak(distances), least**2)
    return max(usual, float(distances.max()) * is_known_normal)


def shape_ratios(units: np.ndarray, least_limit: float, margin: float) -> np.ndarray:
    """Each reading's ratio to the limit, which the log's own ordinary windows may raise.

    `margin` is half the width of the expected band, in the same unit.
    """
    if not least_limit or len(units) < SURROUNDINGS:
        return np.zeros(len(units))
    distances, sizes = nearest_window(units.clip(-1, 1)), np.abs(units)
    limit = max(LIMIT_FACTOR * usual_peak(distances), least_limit)
    # A reading is to blame if all its windows are odd, and it passes its nearest and the band.
    shared = minimum_filter1d(distances, LONG_WINDOW - STRIDE)
    largest = maximum_filter1d(sizes, 2 * STRIDE + 1)
    return np.sqrt(shared / limit) * sizes / np.maximum(largest, margin)
