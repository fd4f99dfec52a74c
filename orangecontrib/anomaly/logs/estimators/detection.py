"""Finds one machine's incidents in the evidence on its readings, and tells their kinds."""

from collections.abc import Sequence

import numpy as np

from ...estimators.progress import checkpoint
from .baseline import ColumnBaseline, Evidence, MachineBaseline
from .control_limits import LIMIT_FACTOR, NEIGHBOURS, local_level
from .incident import DRIFT, GAP, LIMIT, NEAR, RHYTHM, SHIFT, SPIKE, STUCK, Incident, merged_runs
from .series import FEWEST_READINGS, Series, runs
from .silences import Silence
from .stalls import FLATTENING

# An incident's weight rises by this share of its score for each doubling of its length.
DOUBLING = 0.2
# In readings.
LONGEST_SPIKE = 5


def find_incidents(
    baseline: MachineBaseline,
    series: Series,
    evidence: Evidence,
    silences: Sequence[Silence],
    threshold: float,
) -> list[Incident]:
    """The gaps, and then the merged runs of readings that score above the threshold."""
    faults, found = evidence.faults(), list[Incident]()
    scores = faults.max(axis=1, initial=0)
    for start, stop in merged_runs(runs(scores > threshold), NEAR, bridges_pauses=True).tolist():
        checkpoint()
        excess = np.maximum(faults[start:stop] - threshold, 0).sum(axis=0)
        columns = np.argsort(-excess, kind="stable")[: np.count_nonzero(excess)].tolist()
        places = start + np.flatnonzero(faults[start:stop, columns[0]] > threshold)
        column = baseline.columns[columns[0]]
        assert column is not None
        kind = _kind(column, series, evidence, places, columns[0])
        if kind in (SHIFT, RHYTHM) and (places[0], places[-1]) == (start, stop - 1):
            start, stop = _changed_span(evidence, places, columns[0])
        elif kind == DRIFT:
            start = min(start, _departure(evidence, places, columns[0]))
            # On its way out, a slow climb crosses its limit many times.
            while (
                found
                and found[-1].places.stop > start
                and _is_part(found[-1], columns, scores[places].max())
            ):
                start = min(start, found.pop().places.start)
        found.append(_incident(kind, columns, series, scores, slice(start, stop), threshold))
    return _gaps(series, evidence, silences, threshold) + found


def limit_incidents(series: Series, is_beyond: np.ndarray, evidence: Evidence) -> list[Incident]:
    """The runs of readings that are beyond the user's limits, whatever the threshold."""
    found = []
    for index in np.flatnonzero(is_beyond.any(axis=0)).tolist():
        scores = np.maximum(evidence.departure[:, index], LIMIT_FACTOR) * is_beyond[:, index]
        spans = merged_runs(runs(is_beyond[:, index]), NEAR).tolist()
        found += [_incident(LIMIT, [index], series, scores, slice(*span), 0) for span in spans]
    return found


def _incident(
    kind: str, columns: list[int], series: Series, scores: np.ndarray, span: slice, threshold: float
) -> Incident:
    peak = span.start + scores[span].argmax()
    score, count = float(scores[peak]), int(np.count_nonzero(scores[span] > threshold))
    first, last, highest = series.times[[span.start, span.stop - 1, peak]].tolist()
    weight = _weight(score, count)
    return Incident(first, last, highest, score, count, weight, kind, (*columns,), span)


def _weight(score: float, readings: float) -> float:
    return score * (1 + DOUBLING * float(np.log2(max(readings, 1))))


def _is_part(earlier: Incident, columns: list[int], peak_score: float) -> bool:
    return earlier.columns[0] == columns[0] and earlier.peak_score <= peak_score


def _changed_span(evidence: Evidence, places: np.ndarray, index: int) -> tuple[int, int]:
    """From the first to the last flag that has left the level outside. Windows flag more."""
    residuals, first, last = evidence.residuals(index, places), places[0], places[-1]
    outsides = slice(max(first - NEIGHBOURS, 0), first), slice(last + 1, last + 1 + NEIGHBOURS)
    ends = []
    for way, outside in zip((1, -1), outsides, strict=True):
        calm = evidence.residuals(index, outside)
        calm = calm[~np.isnan(calm)]
        sizes = np.abs(residuals[::way] - (np.median(calm) if len(calm) else 0))
        ends.append(
            int(places[::way][np.argmax(sizes >= np.quantile(sizes[: NEIGHBOURS * 2], 0.75) / 2)])
        )
    return ends[0], max(ends) + 1


def _departure(evidence: Evidence, places: np.ndarray, index: int) -> int:
    """Where a drift's level last was at what is expected."""
    residuals = evidence.residuals(index, slice(places[0] + 1))
    known = np.flatnonzero(~np.isnan(residuals))
    level = local_level(residuals[known]) * np.sign(np.median(evidence.residuals(index, places)))
    return int(known[np.flatnonzero(level <= 0).max(initial=0)])


def _kind(
    column: ColumnBaseline, series: Series, evidence: Evidence, places: np.ndarray, index: int
) -> str:
    """The kind of an incident, from the flagged `places` of its main column."""
    if np.mean(evidence.stuck[places, index] > 0) > 0.5:
        return STUCK
    values, first, last = evidence.values[places, index], places[0], places[-1]
    sizes = np.abs(evidence.residuals(index, places))
    if np.count_nonzero(sizes >= sizes.max() / 2) <= LONGEST_SPIKE >= len(places) / NEAR:
        return SPIKE
    low, middle, high = np.quantile(sizes, [0.1, 0.5, 0.9])
    around = slice(max(first - NEAR, 0), last + NEAR + 1)
    level = local_level(np.nan_to_num(evidence.residuals(index, around)))
    # A shift starts or ends with a step of half its size, and keeps that size to within half.
    steps = np.abs(level[NEAR:] - level[:-NEAR])
    is_abrupt = steps.max(initial=0) > middle / 2
    is_even = high - low < middle / 2 + 2 * column.limits.margin
    thirds = [np.median(part) for part in np.array_split(sizes, 3)]
    is_climbing = np.diff(thirds).min() > column.limits.margin / 2
    is_overdue = series.times[last] > column.seasonal_trend.horizon[1]
    goes_on = is_overdue and np.median(level) * column.direction > 0
    if (is_climbing or goes_on) and steps[:NEAR].max(initial=0) <= thirds[-1] / 2:
        return DRIFT
    is_ordinary = column.usual_range[0] <= np.median(values) <= column.usual_range[1]
    if not (column.seasonal_trend.is_seasonal and is_ordinary):
        return SHIFT
    return SHIFT if is_even and (is_abrupt or first == 0) else RHYTHM


def _gaps(
    series: Series, evidence: Evidence, silences: Sequence[Silence], threshold: float
) -> list[Incident]:
    """The incidents of missing readings. Columns that fall silent together share one."""
    times, interval = series.times, series.interval
    at_end = {one.column: one for one in silences if one.is_at_end}
    scores_of: dict[tuple[int, float], dict[int, float]] = {}
    for index in np.flatnonzero((evidence.gap > threshold).any(axis=0)).tolist():
        places = np.flatnonzero(~np.isnan(evidence.values[:, index]))
        for marked in np.flatnonzero(evidence.gap[:, index] > threshold).tolist():
            end, score = times[-1], evidence.gap[marked, index]
            if marked <= places[-1]:
                end = times[places[places.searchsorted(marked)]]
            elif lasting := at_end.pop(index, None):
                # The column's blank rows run on into its silence.
                end, score = lasting.end, max(score, lasting.ratio)
            scores_of.setdefault((marked, float(end)), {})[index] = float(score)
    found = []
    for (marked, end), scores in scores_of.items():
        (start, peak), score = times[marked - 1 : marked + 1].tolist(), max(scores.values())
        weight = _weight(score, (end - start) / interval)
        found.append(Incident(start, end, peak, score, 1, weight, GAP, (*scores,)))
    at_start = [one for one in silences if not one.is_at_end]
    return found + _silent([*at_start, *at_end.values()], threshold)


def _silent(silences: Sequence[Silence], threshold: float) -> list[Incident]:
    """At most one gap each for the log's start, its end and all of it. These flag no row."""
    groups: dict[tuple[bool, bool], list[Silence]] = {}
    for one in silences:
        if one.ratio > threshold and not one.is_before_first:
            groups.setdefault((one.is_at_start, one.is_at_end), []).append(one)
    found = []
    for group in groups.values():
        start, end = max(one.start for one in group), min(one.end for one in group)
        score, columns = max(one.ratio for one in group), tuple(one.column for one in group)
        # An absent machine has no sampling interval, but the ratio tells how much is missing.
        weight = _weight(score, FEWEST_READINGS * score ** (1 / FLATTENING))
        found.append(Incident(start, end, start, score, 0, weight, GAP, columns))
    return found
