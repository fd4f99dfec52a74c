"""Incidents from rows that were scored one by one: flags that lie close in time are merged."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..columns import added
from ..columns.roles.labels import KnownAnomaly
from ..estimators.checks import DataError
from ..estimators.threshold import threshold_for_share
from ..findings.ranking import Ranking
from ..model.reasons import sentence
from .estimators.incident import NEAR, Incident, merged_runs
from .log import Log

# The share of the rows that count as flagged in a table that has scores but no flags.
SHARE_WITHOUT_FLAGS = 0.05
MOST_EXPLAINED = 1_000
# Times are compared with this tolerance for rounding.
SLACK = 1 + 1e-9


@dataclass(frozen=True)
class MergedFlags:
    """The incidents that a log's flags make, the greatest weight first."""

    incidents: list[Incident]
    # For each incident, the table's row with the highest score.
    peak_rows: np.ndarray
    # How many more were left out for their length.
    too_short: int


@dataclass(frozen=True)
class ScoredLog:
    """A log whose rows were scored one by one."""

    log: Log
    ranking: Ranking
    is_flagged: np.ndarray

    @cached_property
    def intervals(self) -> np.ndarray:
        """Each machine's sampling interval; 0 if all its readings have one time."""
        steps = (np.diff(times) for times in np.split(self.log.times, self.log.bounds[1:-1]))
        return np.array([np.median(step[step > 0]) if step.any() else 0.0 for step in steps])

    @cached_property
    def threshold(self) -> float:
        """The score above which rows are flagged."""
        scores = self.ranking.scores
        lowest = np.nanmin(scores[self.is_flagged], initial=np.inf)
        return float(np.max(scores[scores < lowest], initial=np.nanmin(scores)))

    def merged(self, gap: float | None, shortest: float) -> MergedFlags:
        """Merges flags up to `gap` apart. An incident lasts one interval past its last flag."""
        found = [pair for at in range(len(self.log.machines)) for pair in self._incidents(at, gap)]
        kept = [(one, row) for one, row in found if one.duration * SLACK >= shortest]
        kept = [kept[at] for at in np.argsort([-one.weight for one, _ in kept], kind="stable")]
        rows = np.array([row for _, row in kept], int)
        explained = zip(kept, self._reasons(rows), strict=True)
        incidents = [replace(one, reason=text) if text else one for (one, _), text in explained]
        return MergedFlags(incidents, rows, len(found) - len(kept))

    def _incidents(self, machine: int, gap: float | None) -> Iterator[tuple[Incident, int]]:
        """Yields a machine's incidents in the order of time, each with the row of its peak."""
        rows = self.log.rows[self.log.span(machine)]
        if not len(rows := rows[self.is_flagged[rows]]):
            return
        instants, name = self.log.clock.instants, self.log.machines[machine]
        times, allowed = instants[rows], NEAR * self.intervals[machine] if gap is None else gap
        starts, ends = merged_runs(np.c_[times, times], allowed * SLACK).T
        members = starts.searchsorted(times, "right") - 1
        scores = np.nan_to_num(self.ranking.scores[rows], nan=self.threshold)
        peaks = rows[np.lexsort((-scores, members))[times.searchsorted(starts)]]
        # The sum of the scores above the threshold, so that both height and length count.
        weights = np.bincount(members, scores - self.threshold)
        parts = starts, ends, instants[peaks], self.ranking.scores[peaks], np.bincount(members)
        for row, *numbers in zip(*(p.tolist() for p in (peaks, *parts, weights)), strict=True):
            start, end, peak, score, count, weight = numbers
            found = Incident(start, end, peak, score, count, weight)
            duration = end - start + float(self.intervals[machine])
            yield replace(found, machine=machine, machine_name=name, duration=duration), row

    def _reasons(self, rows: np.ndarray) -> list[str]:
        """The rows' reasons from the model or, without one, from the table's column of reasons."""
        ranking = self.ranking
        if ranking.model is not None:
            found = ranking.explained(rows[:MOST_EXPLAINED])
            return [sentence(found[row]) if row in found else "" for row in rows.tolist()]
        if (column := added.added_column(ranking.table, added.REASON)) is None:
            return [""] * len(rows)
        return [column.str_val(text).strip("?") for text in ranking.table.get_column(column)[rows]]


def flags_of(ranking: Ranking) -> np.ndarray:
    """A mask of the flagged rows: by the table's column of flags, or else the highest scores."""
    scores = ranking.scores
    if np.isnan(scores).all():
        raise DataError("No row has a score. Give it rows with values.")
    if flag := added.added_column(ranking.table, added.FLAG):
        return KnownAnomaly(flag.name, ["yes", "true"]).read(ranking.table)[0]
    return scores > threshold_for_share(scores[~np.isnan(scores)], SHARE_WITHOUT_FLAGS)
