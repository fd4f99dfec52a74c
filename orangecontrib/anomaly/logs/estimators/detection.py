"""Finds one machine's incidents in the evidence on its readings, and tells their kinds."""

from collections.abc import Sequence

import numpy as np

from ...estimators.progress import checkpoint
from .baseline import ColumnBaseline, Evidence, MachineBaseline
from .control_limits import local_level
from .incident import GAP, NEAR, RHYTHM, SHIFT, SPIKE, STUCK, Incident, merged_runs
from .series import Series, runs
from .silences import Silence
from .stalls import FEWEST, FLATTENING

# An incident's weight rises by this share of its score for each doubling of its length.
DOUBLING = 0.2
# In readings.
LONGEST_SPIKE = 5
# A shift starts or ends with a step of this share of its size, and keeps it to within this share.
STEADY = 0.5


def find_incidents(
    baseline: MachineBaseline,
    series: Series,
    evidence: Evidence,
    silences: Sequence[Silence],
    threshold: float,
) -> list[Incident]:
    """The gaps, and then the merged runs of readings that score above the threshold."""
    faults = evidence.faults()
    scores, found = faults.max(axis=1), _gaps(series, evidence, silences, threshold)
    for start, stop in merged_runs(runs(scores > threshold), NEAR, bridges_pauses=True).tolist():
        checkpoint()
        excess = np.maximum(faults[start:stop] - threshold, 0).sum(axis=0)
        columns = np.argsort(-excess, kind="stable")[: np.count_nonzero(excess)].tolist()
        places = start + np.flatnonzero(faults[start:stop, columns[0]] > threshold)
        column = baseline.columns[columns[0]]
        assert column is not None
        kind = _kind(column, evidence, places, columns[0])
        peak = start + scores[start:stop].argmax()
        score, count = float(scores[peak]), int(np.count_nonzero(scores[start:stop] > threshold))
        first, last, highest = series.times[[start, stop - 1, peak]].tolist()
        weight, span = _weight(score, count), slice(start, stop)
        found.append(Incident(first, last, highest, score, count, weight, kind, (*columns,), span))
    return found


def _weight(score: float, readings: float) -> float:
    return score * (1 + DOUBLING * float(np.log2(max(readings, 1))))


def _kind(column: ColumnBaseline, evidence: Evidence, places: np.ndarray, index: int) -> str:
    """The kind of an incident, from the flagged `places` of its main column."""
    if np.mean(evidence.stuck[places, index] > 0) > 0.5:
        return STUCK
    values, first, last = evidence.values[places, index], places[0], places[-1]
    sizes = np.abs(values - evidence.expected[places, index])
    if np.count_nonzero(sizes >= sizes.max() / 2) <= LONGEST_SPIKE >= len(places) / NEAR:
        return SPIKE
    if not (
        column.seasonal_trend.is_seasonal
        and column.usual_range[0] <= np.median(values) <= column.usual_range[1]
    ):
        return SHIFT
    low, middle, high = np.quantile(sizes, [0.1, 0.5, 0.9])
    around = slice(max(first - NEAR, 0), last + NEAR + 1)
    level = local_level(
        np.nan_to_num(evidence.values[around, index] - evidence.expected[around, index])
    )
    is_abrupt = np.abs(level[NEAR:] - level[:-NEAR]).max(initial=0) > STEADY * middle
    is_even = high - low < STEADY * middle + 2 * column.limits.margin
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
        weight = _weight(score, FEWEST * score ** (1 / FLATTENING))
        found.append(Incident(start, end, start, score, 0, weight, GAP, columns))
    return found
