"""From a long series to the few points that a screen can show."""

from dataclasses import dataclass
from typing import Self

import numpy as np

BINS = 1_000
# A line breaks at a step this many times as long as nearly all others.
GAP_STEPS, NEARLY_ALL = 2.5, 0.9
# Qt cannot draw near the largest floats.
LARGEST = 1e30


@dataclass(frozen=True)
class TimeCurve:
    """A series that is ready to draw. A NaN stands in each gap, where the line breaks."""

    name: str
    x: np.ndarray
    y: np.ndarray
    # The low and the high ends of what is expected.
    band: np.ndarray | None
    # The heights of the dashed lines.
    lines: tuple[float, ...]

    @classmethod
    def of(
        cls,
        name: str,
        x: np.ndarray,
        y: np.ndarray,
        band: np.ndarray | None = None,
        lines: tuple[float, ...] = (),
    ) -> Self:
        """`x` is sorted. A column may be logged less often than others, so blanks are no gaps."""
        is_filled = ~np.isnan(y)
        x, steps = x[is_filled], np.diff(x[is_filled])
        usual = np.quantile(steps[steps > 0], NEARLY_ALL) if steps.any() else np.inf
        gaps = np.flatnonzero(steps > GAP_STEPS * usual)

        def broken(values: np.ndarray) -> np.ndarray:
            return np.insert(values[..., is_filled].clip(-LARGEST, LARGEST), gaps + 1, np.nan, -1)

        x = np.insert(x, gaps + 1, x[gaps] + steps[gaps] / 2)
        return cls(name, x, broken(y), None if band is None else broken(band), lines)


def _bins(x: np.ndarray, low: float, high: float) -> tuple[slice, np.ndarray | None]:
    """The points in view and, if they are too many, where each bin begins among them."""
    span = slice(max(x.searchsorted(low) - 1, 0), x.searchsorted(high, "right") + 1)
    if (count := len(x[span])) <= 2 * BINS:
        return span, None
    edges = x[span].searchsorted(np.linspace(low, high, BINS))
    return span, np.unique(np.r_[0, edges, count - 1].clip(max=count - 1))


def envelope(
    x: np.ndarray, y: np.ndarray, low: float, high: float
) -> tuple[np.ndarray, np.ndarray]:
    """The points in view or, of too many, each bin's lowest and highest, so no spike is lost."""
    span, starts = _bins(x, low, high)
    x, y = x[span], y[span]
    if starts is None:
        return x, y
    ends = np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)
    return np.repeat(x[starts], 2), np.column_stack(ends).ravel()


def band_outline(
    x: np.ndarray, band: np.ndarray, low: float, high: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The corners of one polygon between each two gaps, and whether each joins the next."""
    span, starts = _bins(x, low, high)
    x, (lows, highs) = x[span], band[:, span]
    if starts is not None:
        x, lows, highs = x[starts], np.fmin.reduceat(lows, starts), np.fmax.reduceat(highs, starts)
    known = np.flatnonzero(~np.isnan(lows + highs))
    corners = [np.empty((3, 0))]
    for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(known) else ():
        is_joined = np.arange(2 * len(run), 0, -1) > 1
        back = run[::-1]
        corners.append(np.array([x[np.r_[run, back]], np.r_[lows[run], highs[back]], is_joined]))
    across, up, joins = np.concatenate(corners, axis=1)
    return across, up, joins.astype(bool)


def lone_points(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A mask of the points to which no line leads, and which need a dot to be seen."""
    is_known = ~np.isnan(y)
    is_line = is_known[:-1] & is_known[1:] & ((np.diff(x) != 0) | (np.diff(y) != 0))
    return is_known & ~(np.r_[False, is_line] | np.r_[is_line, False])
