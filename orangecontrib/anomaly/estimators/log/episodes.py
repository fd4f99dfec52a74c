"""From the evidence on single readings to incidents, each with its kind."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_opening, uniform_filter1d

from ..progress import checkpoint
from .series import Series, runs
from .views import NEIGHBOURS, local_level
from .watch import ColumnWatch, Evidence, Watch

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
    # Places among the machine's readings. A gap lies between its first and its last.
    first: int
    last: int
    peak: int
    # The one that it is about comes first.
    columns: tuple[int, ...]
    score: float
    flagged: int
    weight: float


def episodes(watch: Watch, series: Series, evidence: Evidence, threshold: float) -> list[Episode]:
    faults = evidence.faults()
    scores, found = faults.max(axis=1), _gaps(series, evidence, threshold)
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
        parts = start, stop - 1, int(peak), tuple(columns), score, count, _weight(score, count)
        found.append(Episode(kind, *parts))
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


def _kind(column: ColumnWatch, evidence: Evidence, places: np.ndarray, index: int) -> str:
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


def _gaps(series: Series, evidence: Evidence, threshold: float) -> list[Episode]:
    """Columns that fall silent together have one gap."""
    columns_of: dict[tuple[int, int], list[int]] = {}
    for index in np.flatnonzero((evidence.gap > threshold).any(axis=0)).tolist():
        places = np.flatnonzero(~np.isnan(evidence.values[:, index]))
        places = np.r_[places, len(series) - 1]
        for marked in np.flatnonzero(evidence.gap[:, index] > threshold).tolist():
            last = int(places[places.searchsorted(marked)])
            columns_of.setdefault((marked - 1, last), []).append(index)
    found, pace = [], series.pace
    for (first, last), columns in columns_of.items():
        score = float(evidence.gap[first + 1, columns].max())
        weight = _weight(score, (series.times[last] - series.times[first]) / pace)
        found.append(Episode(GAP, first, last, first + 1, tuple(columns), score, 1, weight))
    return found


def band(watch: Watch, evidence: Evidence, index: int) -> np.ndarray:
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
