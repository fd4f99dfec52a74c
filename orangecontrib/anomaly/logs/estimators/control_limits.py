"""Five statistics of a column's residuals, and the control limit of each.

Two are of one reading: its residual, and its jump from its neighbours. Three are of moving windows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from ...estimators.progress import checkpoint

# The lengths of the moving windows, in readings.
NEIGHBOURS, SHORT_WINDOW, LONG_WINDOW, SURROUNDINGS = 15, 10, 48, 720
# A control limit is this many times the `usual_peak` of its statistic.
LIMIT_FACTOR = 2.3
# Persistence is measured at a lag of this share of the log's length, and is capped.
LAG_SHARE, MOST_PERSISTENCE = 1 / 200, 1_000
# Up to this persistence a column counts as stationary: the log has shown its range of levels.
STATIONARY = 5.0


def local_level(residuals: np.ndarray) -> np.ndarray:
    """The moving median."""
    return median_filter(residuals, NEIGHBOURS, mode="mirror")


def _wide_level(residuals: np.ndarray) -> np.ndarray:
    """Nearly the running median of the surroundings, at the cost of a short one."""
    size = SURROUNDINGS // NEIGHBOURS
    blocks = np.pad(residuals, (0, -len(residuals) % size), "reflect").reshape(-1, size)
    middles = size * (np.arange(len(blocks)) + 0.5)
    levels = median_filter(np.median(blocks, axis=1), NEIGHBOURS, mode="nearest")
    return np.interp(np.arange(len(residuals)), middles, levels)


def _means(values: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """The trailing and the leading moving average at each reading."""
    means = uniform_filter1d(np.pad(values, window - 1, "reflect"), window, origin=-(window // 2))
    return means[: len(values)], means[window - 1 : window - 1 + len(values)]


def lasting_level(residuals: np.ndarray, window: int) -> np.ndarray:
    """What the means before and after a reading agree on, so that a shift has sharp ends."""
    before, after = _means(residuals, window)
    return np.clip(before, np.minimum(after, 0), np.maximum(after, 0))


def _window_statistics(
    residuals: np.ndarray, limit: np.ndarray, in_full: bool
) -> Iterator[np.ndarray]:
    """Yields a short window's mean, the step between two windows, and a long one's local mean.

    The last is measured from the level of its surroundings. Residuals are clipped at `limit`, or a
    far spike would lift its neighbours. Unless `in_full`, a statistic is high only at the readings
    that take part in the change, and not at all those whose window reaches it.
    """

    def level(values: np.ndarray, window: int) -> np.ndarray:
        return np.abs(_means(values, window)[0] if in_full else lasting_level(values, window))

    clipped = np.clip(residuals, -limit, limit)
    yield level(clipped, SHORT_WINDOW)
    before, after = _means(clipped, NEIGHBOURS)
    calmer = np.where(np.abs(before) < np.abs(after), before, after)
    yield np.minimum(np.abs(after - before), np.inf if in_full else np.abs(clipped - calmer))
    yield level(np.clip(residuals - _wide_level(residuals), -limit, limit), LONG_WINDOW)


def usual_peak(sizes: np.ndarray) -> float:
    """The median of the block maxima. Faults in under half of the blocks do not move it."""
    starts = np.arange(0, len(sizes), 2 * round(len(sizes) ** 0.5))
    return float(np.median(np.maximum.reduceat(sizes, starts)))


def persistence(residuals: np.ndarray) -> float:
    """1 / (1 − autocorrelation): 1 for white noise, and large for a random walk."""
    peak, lag = usual_peak(np.abs(residuals)), max(round(LAG_SHARE * len(residuals)), 1)
    clipped = np.clip(residuals, -peak, peak)
    changes = float(np.mean((clipped[lag:] - clipped[:-lag]) ** 2))
    return float(np.clip(2 * clipped.var() / changes, 1, MOST_PERSISTENCE)) if changes else 1.0


@dataclass(frozen=True)
class ControlLimits:
    """How far each statistic of the residuals may go before a reading is out of control."""

    # For a reading's distance from its neighbours' level, and for its residual.
    jump: float
    individual: float
    # For as many of the window statistics as the training log was long enough for.
    windows: tuple[float, ...]
    # It widens all limits but `jump`, and does so most outside the training period.
    persistence: float
    # Half the width of the expected band: around the local level, and around the seasonal trend.
    margin: float
    wide_margin: float
    # If the level stepped in training, later data may have either. It is then at least this wide.
    least_widening: float = 1.0

    @classmethod
    def fitted(cls, residuals: np.ndarray, step: float, is_known_normal: bool) -> Self:
        """`step` is the column's resolution, which keeps the limits from being too narrow."""

        def control_limit(sizes: np.ndarray, least: float) -> float:
            checkpoint()
            return max(
                LIMIT_FACTOR * max(usual_peak(sizes), least), 1.01 * sizes.max() * is_known_normal
            )

        def margin(sizes: np.ndarray, limit: float, share: float) -> float:
            return max(float(np.quantile(sizes[sizes <= limit], share)), step)

        jumps, sizes = np.abs(residuals - local_level(residuals)), np.abs(residuals)
        jump, individual = control_limit(jumps, step), control_limit(sizes, step)
        count = sum(
            len(residuals) >= n for n in (6 * SHORT_WINDOW, 12 * NEIGHBOURS, 2 * SURROUNDINGS)
        )
        statistics = zip(
            range(count), _window_statistics(residuals, np.array(individual), True), strict=False
        )
        windows = tuple(control_limit(statistic, step / 8) for _, statistic in statistics)
        margins = margin(jumps, jump, 0.99), margin(sizes, individual / LIMIT_FACTOR * 1.5, 0.95)
        return cls(jump, individual, windows, persistence(residuals), *margins)

    def widening(self, is_outside: np.ndarray) -> np.ndarray:
        outside = max(self.persistence, self.least_widening)
        return np.where(is_outside, outside, max(self.persistence / STATIONARY, 1))

    def ratios(
        self, residuals: np.ndarray, is_outside: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each reading's highest ratio to a limit: of all statistics, and of the level's alone."""
        widening = self.widening(is_outside)
        individual = self.individual * widening
        level = np.abs(residuals) / individual
        highest = np.abs(residuals - local_level(residuals)) / self.jump
        # The first and last readings have neighbours on one side, which say half as much.
        highest[: NEIGHBOURS // 2] /= 2
        highest[-(NEIGHBOURS // 2) :] /= 2
        statistics = zip(
            self.windows, _window_statistics(residuals, individual, False), strict=False
        )
        for at, (control_limit, statistic) in enumerate(statistics):
            checkpoint()
            ratios = statistic / (control_limit * widening)
            if at:
                np.maximum(highest, ratios, out=highest)
            else:
                # The onset of a long fault is news, and ranks above the rest of it.
                np.maximum(level, np.minimum(ratios, np.sqrt(ratios)), out=level)
        return np.maximum(highest, level), level
