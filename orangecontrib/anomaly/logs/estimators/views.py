"""Five views of a column's residuals, and how far each may go before it is an incident."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from ...estimators.progress import checkpoint

# In readings: the neighbours of one, a stretch, and a long stretch with its surroundings.
NEIGHBOURS, STRETCH, LONG_STRETCH, SURROUNDINGS = 15, 10, 48, 720
# A fence stands this many times as far out as the worst reading of an ordinary block.
FENCE = 2.3
# A column wanders if it changes little in this share of the log.
LAG, MOST_WANDER = 1 / 200, 1_000
# Up to this wander, the log has shown a column's range of levels.
SETTLED = 5.0


def local_level(residuals: np.ndarray) -> np.ndarray:
    return median_filter(residuals, NEIGHBOURS, mode="mirror")


def _wide_level(residuals: np.ndarray) -> np.ndarray:
    """Nearly the running median of the surroundings, at the cost of a short one."""
    size = SURROUNDINGS // NEIGHBOURS
    blocks = np.pad(residuals, (0, -len(residuals) % size), "reflect").reshape(-1, size)
    middles = size * (np.arange(len(blocks)) + 0.5)
    levels = median_filter(np.median(blocks, axis=1), NEIGHBOURS, mode="nearest")
    return np.interp(np.arange(len(residuals)), middles, levels)


def _means(values: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """Of the readings up to each one, and from it on."""
    means = uniform_filter1d(np.pad(values, window - 1, "reflect"), window, origin=-(window // 2))
    return means[: len(values)], means[window - 1 : window - 1 + len(values)]


def lasting_level(residuals: np.ndarray, window: int) -> np.ndarray:
    """What the means before and after a reading agree on, so that a shift has sharp ends."""
    before, after = _means(residuals, window)
    return np.clip(before, np.minimum(after, 0), np.maximum(after, 0))


def _stretch_views(residuals: np.ndarray, limit: np.ndarray, in_full: bool) -> Iterator[np.ndarray]:
    """The level of a stretch, the step between two, and a long one against its surroundings.

    Residuals are clipped, or a far spike would lift its neighbours. Unless `in_full`, a view
    keeps to the readings that take part in what it sees.
    """

    def level(values: np.ndarray, window: int) -> np.ndarray:
        return np.abs(_means(values, window)[0] if in_full else lasting_level(values, window))

    clipped = np.clip(residuals, -limit, limit)
    yield level(clipped, STRETCH)
    before, after = _means(clipped, NEIGHBOURS)
    calmer = np.where(np.abs(before) < np.abs(after), before, after)
    yield np.minimum(np.abs(after - before), np.inf if in_full else np.abs(clipped - calmer))
    yield level(np.clip(residuals - _wide_level(residuals), -limit, limit), LONG_STRETCH)


def usual_peak(sizes: np.ndarray) -> float:
    """The worst of an ordinary block. Faults in under half of the blocks do not move it."""
    starts = np.arange(0, len(sizes), 2 * round(len(sizes) ** 0.5))
    return float(np.median(np.maximum.reduceat(sizes, starts)))


def wander(residuals: np.ndarray) -> float:
    """1 / (1 − autocorrelation): 1 for noise, and large for a level that has yet to come back."""
    peak, lag = usual_peak(np.abs(residuals)), max(round(LAG * len(residuals)), 1)
    clipped = np.clip(residuals, -peak, peak)
    changes = float(np.mean((clipped[lag:] - clipped[:-lag]) ** 2))
    return float(np.clip(2 * clipped.var() / changes, 1, MOST_WANDER)) if changes else 1.0


@dataclass(frozen=True)
class ControlLimits:
    # For a reading against its neighbours, and against the course.
    jump: float
    single: float
    # For as many of the stretch views as the training log was long enough for.
    stretches: tuple[float, ...]
    # It widens all fences but the jump's, and most outside the training period.
    wander: float
    # How far ordinary readings lie from their neighbours, and from the course.
    margin: float
    wide_margin: float

    @classmethod
    def fitted(cls, residuals: np.ndarray, step: float, is_known_normal: bool) -> Self:
        """`step` is a small change of the column, below which it cannot tell."""

        def fence(sizes: np.ndarray, least: float) -> float:
            checkpoint()
            return max(FENCE * max(usual_peak(sizes), least), 1.01 * sizes.max() * is_known_normal)

        def margin(sizes: np.ndarray, limit: float, share: float) -> float:
            return max(float(np.quantile(sizes[sizes <= limit], share)), step)

        jumps, sizes = np.abs(residuals - local_level(residuals)), np.abs(residuals)
        jump, single = fence(jumps, step), fence(sizes, step)
        count = sum(len(residuals) >= n for n in (6 * STRETCH, 12 * NEIGHBOURS, 2 * SURROUNDINGS))
        views = zip(range(count), _stretch_views(residuals, np.array(single), True), strict=False)
        stretches = tuple(fence(view, step / 8) for _, view in views)
        margins = margin(jumps, jump, 0.99), margin(sizes, single / FENCE * 1.5, 0.95)
        return cls(jump, single, stretches, wander(residuals), *margins)

    def ratios(
        self, residuals: np.ndarray, is_outside: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """To the fences: the highest of all views, and that of the views of the level alone."""
        widening = np.where(is_outside, self.wander, max(self.wander / SETTLED, 1))
        single = self.single * widening
        level = np.abs(residuals) / single
        highest = np.abs(residuals - local_level(residuals)) / self.jump
        # The first and last readings have neighbours on one side, which say half as much.
        highest[: NEIGHBOURS // 2] /= 2
        highest[-(NEIGHBOURS // 2) :] /= 2
        views = zip(self.stretches, _stretch_views(residuals, single, False), strict=False)
        for at, (fence, view) in enumerate(views):
            checkpoint()
            ratios = view / (fence * widening)
            if at:
                np.maximum(highest, ratios, out=highest)
            else:
                # The onset of a long fault is news, and ranks above the rest of it.
                np.maximum(level, np.minimum(ratios, np.sqrt(ratios)), out=level)
        return np.maximum(highest, level), level
