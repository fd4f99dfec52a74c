"""Ways to look at a column's residuals, and how far each may go before it is an incident."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from ..progress import checkpoint

NEIGHBOURS = 15
WINDOWS = 1, 4, 16, 64, 256
# A fence stands this many times as far out as the worst reading of an ordinary block.
FENCE = 2.2
TAIL = 1.0
DRIFT = 3.0
LEVEL_POWER = 0.5


def local_level(residuals: np.ndarray) -> np.ndarray:
    return median_filter(residuals, NEIGHBOURS, mode="mirror")


def lasting_level(residuals: np.ndarray, window: int) -> np.ndarray:
    """What the means before and after a reading agree on, so a shift has sharp ends."""
    if window == 1:
        return residuals
    padded = np.pad(residuals, window - 1, "reflect")
    means = uniform_filter1d(padded, window, origin=-(window // 2))
    before, after = means[: len(residuals)], means[window - 1 : window - 1 + len(residuals)]
    return np.clip(before, np.minimum(after, 0), np.maximum(after, 0))


def block_peaks(sizes: np.ndarray) -> np.ndarray:
    return np.maximum.reduceat(sizes, np.arange(0, len(sizes), 2 * round(len(sizes) ** 0.5)))


def fence(sizes: np.ndarray, least: float, is_vouched: bool) -> float:
    """Faults in under half of the blocks do not move it. It allows for peaks that differ much."""
    low, middle = np.maximum(np.quantile(block_peaks(sizes), [0.25, 0.5]), least)
    return max(FENCE * middle * min(middle / low, 2) ** TAIL, 1.01 * sizes.max() * is_vouched)


@dataclass(frozen=True)
class Fences:
    jump: float
    # For the first of the WINDOWS.
    levels: tuple[float, ...]
    # How far the level of a wandering column may move in a unit of time, squared.
    drift: float
    # Half the width of the band that ordinary readings keep to.
    margin: float

    @classmethod
    def fitted(cls, residuals: np.ndarray, span: float, step: float, is_vouched: bool) -> Self:
        """`step` is the least difference that the column can show."""
        local = local_level(residuals)
        jumps = np.abs(residuals - local)
        levels = [fence(np.abs(residuals), step, is_vouched)]
        windows = [window for window in WINDOWS if 6 * window <= len(residuals)][1:]
        for window, sizes in zip(windows, _lasting(residuals, levels[0], windows), strict=True):
            levels.append(fence(sizes, step / window**0.5, is_vouched))
        jump = fence(jumps, step, is_vouched)
        margin = max(float(np.quantile(jumps[jumps <= jump], 0.99)), step)
        return cls(jump, tuple(levels), _drift(residuals, span), margin)

    def ratios(self, residuals: np.ndarray, away: np.ndarray) -> np.ndarray:
        """From 1 on, a reading is past a fence. `away` is its distance from the training period."""
        slack = DRIFT**2 * self.drift * away
        windows = WINDOWS[: len(self.levels)]
        level = np.abs(residuals) / np.sqrt(self.levels[0] ** 2 + slack)
        lasting = _lasting(residuals, self.levels[0] + np.sqrt(slack), windows[1:])
        for limit, sizes in zip(self.levels[1:], lasting, strict=True):
            np.maximum(level, sizes / np.sqrt(limit**2 + slack), out=level)
        jumps = np.abs(residuals - local_level(residuals)) / self.jump
        return np.maximum(jumps, np.minimum(level, level**LEVEL_POWER))


def _lasting(
    residuals: np.ndarray, limit: float | np.ndarray, windows: list[int] | tuple[int, ...]
) -> Iterator[np.ndarray]:
    """Clipped, or two far spikes would lift all the readings between them."""
    clipped = np.clip(residuals, -limit, limit)
    for window in windows:
        checkpoint()
        yield np.abs(lasting_level(clipped, window))


def _drift(residuals: np.ndarray, span: float) -> float:
    """0 for a level that comes back to where it was within the training period."""
    if len(residuals) < 32 or not span:
        return 0.0
    levels = np.array([np.median(block) for block in np.array_split(residuals, 16)])
    spread = np.median(np.abs(levels - np.median(levels)))
    noise = np.median(np.abs(np.diff(residuals)))
    return float(spread**2 / span) if spread > noise else 0.0
