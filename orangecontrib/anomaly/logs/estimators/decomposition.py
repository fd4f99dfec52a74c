"""Fits a column's `SeasonalTrend`, and gives the residuals that its limits are learnt from.

A sensor's level is expected to stay or to follow a line. Daily and slower figures, such as sales,
may bend, have seasons, and vary in proportion to their level.
"""

from dataclasses import replace

import numpy as np

from ...estimators.progress import checkpoint
from .assumptions import AUTOMATIC, YEARLY
from .control_limits import STATIONARY, persistence, usual_peak
from .seasonal_trend import SeasonalTrend
from .seasons import yearly_levels, yearly_profile, years_covered
from .series import DAY, FEWEST_REPEATS, HOUR, YEAR, Series
from .trends import bend_length, robust_curve, steady_slope, step_sizes
from .weekly import WORTHWHILE, best_layout, held_out_errors, weekly_levels, weekly_profile

# The model, and the readings' residuals in the unit of its `spread`. Each comes from a profile that
# was fitted without its own day or year. They may end early, at a step.
Decomposition = tuple[SeasonalTrend, np.ndarray]


def decomposed(series: Series, rhythm: str) -> Decomposition:
    if not _has_seasons(series, rhythm):
        return _as_sensor(series, rhythm)
    fits = [_as_figures(series, rhythm, 0.0)]
    if series.values.min() >= 0 and np.median(series.values) > 0:
        floor = float(np.quantile(series.values[series.values > 0], 0.01))
        fits.append(_as_figures(series, rhythm, floor))
    return min(fits, key=lambda fit: _error(fit, series) / (WORTHWHILE if fit[0].floor else 1))


def has_too_few_years(series: Series, rhythm: str) -> bool:
    """Whether the seasons were to be learnt, and could not be."""
    is_wanted = rhythm in (AUTOMATIC, YEARLY) and _has_seasons(series, rhythm)
    is_wanted &= series.interval < YEAR * 2 / 3
    return is_wanted and years_covered(series) < FEWEST_REPEATS - (rhythm == YEARLY)


def _has_seasons(series: Series, rhythm: str) -> bool:
    """Whether the seasons may matter. A day has 23 hours when summer time starts."""
    is_slow = series.interval >= DAY - HOUR or rhythm == YEARLY
    return series.has_clock and series.span > 0 and is_slow


def _error(fit: Decomposition, series: Series) -> float:
    """The typical residual in the readings' unit, which ranks fits as Laplace's likelihood does."""
    model, sizes = fit[0], np.abs(fit[1])
    unit = np.exp(np.log(model.spread(series.times, model(series))).mean())
    return float(np.minimum(sizes, usual_peak(sizes)).mean() * unit)


def _as_sensor(series: Series, rhythm: str) -> Decomposition:
    model, residuals = _with_slope(series, rhythm, steady_slope(series))
    # If the residuals are not stationary, the slope may be that of a random walk.
    if model.slope and persistence(residuals) > STATIONARY / 2:
        model, residuals = _with_slope(series, rhythm, 0.0)
    # A level may only seem to wander, because it steps. Then the time before shows what is normal.
    if persistence(residuals) > STATIONARY:
        before = series[: int((step_sizes(residuals, 0) != 0).argmax())]
        if len(before) >= len(series) / 4:
            earlier, errors = _with_slope(before, rhythm, steady_slope(before))
            if persistence(errors) < STATIONARY / 2:
                return earlier, errors
    return model, residuals


def _with_slope(series: Series, rhythm: str, slope: float) -> Decomposition:
    origin = float(np.median(series.times))
    level = replace(series, values=series.values - slope * (series.times - origin))
    if layout := best_layout(level, rhythm):
        profile, residuals = weekly_profile(level, layout), held_out_errors(level, layout)
        return SeasonalTrend(origin, slope, profile), residuals
    flat = np.array([_centre(level.values)])
    return SeasonalTrend(origin, slope, flat), level.values - flat


def _centre(values: np.ndarray) -> float:
    """The mean of the ordinary values. The median of a coarse column would lie off it."""
    sizes = np.abs(values - np.median(values))
    limit = max(usual_peak(sizes), np.median(sizes), np.min(sizes[sizes > 0], initial=np.inf))
    return float(values[sizes <= 1.01 * limit].mean())


def _as_figures(series: Series, rhythm: str, floor: float) -> Decomposition:
    """Backfitting, as in STL: each part is fitted in turn to what the others leave."""
    # A day without sales gets a logarithm that is far below all others.
    values = np.log(np.maximum(series.values, 1e-6 * floor)) if floor else series.values
    times, lasting = series.times, 2 * bend_length(series)
    may_have_seasons = rhythm in (AUTOMATIC, YEARLY) and not has_too_few_years(series, rhythm)
    may_have_seasons &= series.interval < YEAR * 2 / 3

    def rest(*parts: np.ndarray) -> Series:
        return replace(series, values=values - sum(parts))

    week = year = held_out = steps = np.zeros(len(series))
    for turn in range(FEWEST_REPEATS):
        checkpoint()
        if turn:
            steps = step_sizes(rest(week, year).values, lasting)
        curve = robust_curve(rest(week, year, steps.cumsum()))
        trend = np.interp(times, *curve) + steps.cumsum()
        layout = best_layout(rest(trend, year), rhythm)
        profile = weekly_profile(rest(trend, year), layout) if layout else np.zeros(1)
        week, seasons = weekly_levels(profile, series), (np.empty((2, 0)), 0)
        if may_have_seasons:
            left = rest(trend, week)
            held_out = yearly_levels(*yearly_profile(left, is_held_out=True), series)
            gain = np.abs(left.values - held_out).sum() < WORTHWHILE * np.abs(left.values).sum()
            if gain or rhythm == YEARLY:
                seasons = yearly_profile(left)
                year = yearly_levels(*seasons, series)
            else:
                year = held_out = np.zeros(len(series))
    # Of few years, a faulty one spoils the others' held-out seasons, and would widen the limits.
    reach = np.quantile(np.abs(held_out - year), 0.9)
    left = rest(trend, held_out.clip(year - reach, year + reach))
    errors = held_out_errors(left, layout) if layout else left.values
    # A step is an incident at first, and in time becomes the normal level.
    places = np.flatnonzero(steps[: max(len(steps) - lasting, 0)])
    adopted = np.array([times[places + lasting - 1], steps[places]])
    slope = _recent_slope(curve, usual_peak(np.abs(errors)))
    curve[1] -= slope * (curve[0] - times[-1])
    model = SeasonalTrend(float(times[-1]), slope, profile, curve, adopted, *seasons, floor)
    if not floor:
        return model, errors
    expected = np.exp(np.minimum(values - errors, np.log(1e100)))
    return model, (series.values - expected) / np.maximum(expected, floor)


def _recent_slope(curve: np.ndarray, noise: float) -> float:
    """That of the last three years, to carry the curve on; 0 if the noise is as large."""
    times, levels = curve
    since = max(times[-1] - FEWEST_REPEATS * YEAR, times[0])
    change = levels[-1] - np.interp(since, times, levels)
    return float(change / (times[-1] - since)) if abs(change) > noise else 0.0
