"""From the evidence on single readings to incidents, each with its kind."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..progress import checkpoint
from .series import Series, runs
from .views import NEIGHBOURS, local_level
from .watch import ColumnWatch, Evidence, Watch

SPIKE, SHIFT, RHYTHM, STUCK, GAP = KINDS = "Spike", "Shift", "Rhythm", "Stuck", "Gap"
# Flags this many readings apart are one incident.
NEAR = 10
LONGEST_SPIKE = 5
# A shift keeps its size to within this share. A broken rhythm does not.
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
    # The peak's score, and more for each doubling of the length.
    weight: float


def episodes(watch: Watch, series: Series, evidence: Evidence, threshold: float) -> list[Episode]:
    faults = evidence.faults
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
    return score * (1 + float(np.log2(max(readings, 1))) / 2)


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
    values = evidence.values[places, index]
    sizes = np.abs(values - evidence.expected[places, index])
    if np.count_nonzero(sizes >= sizes.max() / 2) <= LONGEST_SPIKE:
        return SPIKE
    low, middle, high = np.quantile(sizes, [0.1, 0.5, 0.9])
    is_ordinary = column.usual[0] <= np.median(values) <= column.usual[1]
    is_uneven = high - low > STEADY * middle + column.fences.margin
    return RHYTHM if column.course.has_rhythm and is_ordinary and is_uneven else SHIFT


def _gaps(series: Series, evidence: Evidence, threshold: float) -> list[Episode]:
    """Columns that fall silent together have one gap."""
    columns_of: dict[tuple[int, int], list[int]] = {}
    for index in np.flatnonzero((evidence.gap > threshold).any(axis=0)).tolist():
        places = np.flatnonzero(~np.isnan(evidence.values[:, index]))
        for last in np.flatnonzero(evidence.gap[:, index] > threshold).tolist():
            first = int(places[places.searchsorted(last) - 1])
            columns_of.setdefault((first, last), []).append(index)
    found, pace = [], series.pace
    for (first, last), columns in columns_of.items():
        score = float(evidence.gap[last, columns].max())
        weight = _weight(score, (series.times[last] - series.times[first]) / pace)
        found.append(Episode(GAP, first, last, last, tuple(columns), score, 1, weight))
    return found


def band(column: ColumnWatch, evidence: Evidence, index: int, threshold: float) -> np.ndarray:
    """The low and high ends. It follows the ordinary readings, and bridges the others."""
    expected = evidence.expected[:, index]
    residuals, is_own = evidence.values[:, index] - expected, ~evidence.is_out_of_step[:, index]
    ordinary = np.flatnonzero(
        (evidence.faults[:, index] <= threshold) & ~np.isnan(residuals) & is_own
    )
    middle = expected.copy()
    if len(ordinary):
        level = uniform_filter1d(local_level(residuals[ordinary]), NEIGHBOURS)
        middle += is_own * np.interp(np.arange(len(expected)), ordinary, level)
    return middle + column.fences.margin * np.array([[-1], [1]])
