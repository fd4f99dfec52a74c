"""From the evidence on single readings to incidents, each with its kind."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_opening, uniform_filter1d

from ...estimators.progress import checkpoint
from .baseline import ColumnBaseline, Evidence, MachineBaseline
from .series import Series, runs
from .silences import Silence
from .stalls import FEWEST, FLATTENING
from .views import NEIGHBOURS, local_level

SPIKE, SHIFT, RHYTHM, STUCK, GAP = KINDS = "Spike", "Shift", "Rhythm", "Stuck", "Gap"
# Flags this many readings apart are one incident.
NEAR = 10
# An incident's weight rises by this share of its score for each doubling of its length.
DOUBLING = 0.2
LONGEST_SPIKE = 5
# A shift starts or ends with a step of this share of its size, and keeps it to within this share.
STEADY = 0.5


@dataclass(frozen=True)
class Episode:
    kind: str
    # Times. A gap lies between two readings, or between one and an end of the log.
    start: float
    end: float
    peak: float
    # Its places among the machine's readings; none for a gap.
    places: slice
    # The one that it is about comes first.
    columns: tuple[int, ...]
    score: float
    flagged: int
    weight: float


def episodes(
    watch: MachineBaseline,
    series: Series,
    evidence: Evidence,
    silences: Sequence[Silence],
    threshold: float,
) -> list[Episode]:
    faults = evidence.faults()
    scores, found = faults.max(axis=1), _gaps(series, evidence, silences, threshold)
    for start, stop in _merged(runs(scores > threshold)):
        checkpoint()
        excess = np.maximum(faults[start:stop] - threshold, 0).sum(axis=0)
        columns = np.argsort(-excess, kind="stable")[: np.count_nonzero(excess)].tolist()
        places = start + np.flatnonzero(faults[start:stop, columns[0]] > threshold)
        column = watch.columns[columns[0]]
        assert column is not None
        kind, peak = (
            _kind(column, evidence, places, columns[0]),
            start + scores[start:stop].argmax(),
        )
        score, count = float(scores[peak]), int(np.count_nonzero(scores[start:stop] > threshold))
        first, last, highest = series.times[[start, stop - 1, peak]].tolist()
        parts = slice(start, stop), tuple(columns), score, count, _weight(score, count)
        found.append(Episode(kind, first, last, highest, *parts))
    return found


def _weight(score: float, readings: float) -> float:
    return score * (1 + DOUBLING * float(np.log2(max(readings, 1))))


def _merged(stretches: np.ndarray) -> list[list[int]]:
    """A long fault may let up for as long as the shorter of its two parts lasts."""
    merged: list[list[int]] = []
    for start, stop in stretches.tolist():
        while merged and start - merged[-1][1] <= max(
            NEAR, min(stop - start, merged[-1][1] - merged[-1][0])
        ):
            start = merged.pop()[0]
        merged.append([start, stop])
    return merged


def _kind(column: ColumnBaseline, evidence: Evidence, places: np.ndarray, index: int) -> str:
    if np.mean(evidence.stuck[places, index] > 0) > 0.5:
        return STUCK
    values, first, last = evidence.values[places, index], places[0], places[-1]
    sizes = np.abs(values - evidence.expected[places, index])
    if np.count_nonzero(sizes >= sizes.max() / 2) <= LONGEST_SPIKE >= len(places) / NEAR:
        return SPIKE
    if not (column.course.has_rhythm and column.usual[0] <= np.median(values) <= column.usual[1]):
        return SHIFT
    low, middle, high = np.quantile(sizes, [0.1, 0.5, 0.9])
    around = slice(max(first - NEAR, 0), last + NEAR + 1)
    level = local_level(
        np.nan_to_num(evidence.values[around, index] - evidence.expected[around, index])
    )
    is_abrupt = np.abs(level[NEAR:] - level[:-NEAR]).max(initial=0) > STEADY * middle
    is_even = high - low < STEADY * middle + 2 * column.fences.margin
    return SHIFT if is_even and (is_abrupt or first == 0) else RHYTHM


def _gaps(
    series: Series, evidence: Evidence, silences: Sequence[Silence], threshold: float
) -> list[Episode]:
    """Columns that fall silent together have one gap."""
    times, pace = series.times, series.pace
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
        weight = _weight(score, (end - start) / pace)
        found.append(Episode(GAP, start, end, peak, slice(0), (*scores,), score, 1, weight))
    at_start = [one for one in silences if not one.is_at_end]
    return found + _silent([*at_start, *at_end.values()], threshold)


def _silent(silences: Sequence[Silence], threshold: float) -> list[Episode]:
    """One gap for the log's start, one for its end and one for all of it. None flags a row."""
    groups: dict[tuple[bool, bool], list[Silence]] = {}
    for one in silences:
        if one.ratio > threshold and not one.is_before_first:
            groups.setdefault((one.is_at_start, one.is_at_end), []).append(one)
    found = []
    for group in groups.values():
        start, end = max(one.start for one in group), min(one.end for one in group)
        score, columns = max(one.ratio for one in group), tuple(one.column for one in group)
        # An absent machine shows no pace, but the ratio tells how many readings it owes.
        weight = _weight(score, FEWEST * score ** (1 / FLATTENING))
        found.append(Episode(GAP, start, end, start, slice(0), columns, score, 0, weight))
    return found


def band(watch: MachineBaseline, evidence: Evidence, index: int) -> np.ndarray:
    """The low and high ends. It follows the ordinary readings, and bridges an incident.

    Where the readings have left their course, or the other columns, it shows those instead.
    """
    column, expected = watch.columns[index], evidence.expected[:, index]
    if column is None:
        return np.array([expected, expected])
    residuals, is_out = evidence.values[:, index] - expected, evidence.is_out_of_step[:, index]
    is_fault = np.maximum(evidence.departure[:, index], evidence.stuck[:, index]) > 1
    ordinary, level = np.flatnonzero(~is_fault & ~np.isnan(residuals)), np.zeros(len(expected))
    if len(ordinary):
        smooth = uniform_filter1d(local_level(residuals[ordinary]), NEIGHBOURS)
        level = np.interp(np.arange(len(expected)), ordinary, smooth)
    is_off = binary_opening(evidence.is_off_course[:, index], np.ones(LONGEST_SPIKE + 1))
    margin = np.where(is_off, column.fences.wide_margin, column.fences.margin)
    for relation in watch.relations:
        margin[is_out & (relation.column == index)] = relation.fences.margin
    return expected + level * ~(is_off | is_out) + margin * np.array([[-1], [1]])
