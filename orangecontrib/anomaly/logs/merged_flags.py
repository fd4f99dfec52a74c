"""Flagged rows that lie close in time, merged into incidents."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from Orange.data.util import get_unique_names

from ..columns import added
from ..columns.formatting.wording import never_a_formula
from ..columns.roles.labels import KnownAnomaly
from ..estimators.checks import DataError
from ..estimators.threshold import threshold_for_share
from ..findings.ranking import Ranking
from ..model.reasons import sentence
from .log import Log

# The automatic gap, in typical steps between readings.
STEPS = 10
SHARE_WITHOUT_FLAGS = 0.05
MOST_EXPLAINED = 1_000


def paces_of(log: Log) -> np.ndarray:
    """Each machine's typical time between two readings."""
    gaps = (np.diff(times) for times in np.split(log.times, log.bounds[1:-1]))
    return np.array([np.median(gap[gap > 0]) if gap.any() else 0.0 for gap in gaps])


@dataclass(frozen=True)
class ScoredLog:
    """A log whose rows were scored one by one."""

    log: Log
    ranking: Ranking
    is_flagged: np.ndarray

    @cached_property
    def steps(self) -> np.ndarray:
        return paces_of(self.log)

    @cached_property
    def line(self) -> float:
        """The score above which rows are flagged."""
        scores = self.ranking.scores
        lowest = np.nanmin(scores[self.is_flagged], initial=np.inf)
        return float(np.max(scores[scores < lowest], initial=np.nanmin(scores)))

    def incidents(self, gap: float | None, shortest: float) -> "Incidents":
        """Flags at most `gap` apart are merged. An incident lasts one step past its last flag."""
        places = np.flatnonzero(self.is_flagged[self.log.rows])
        times, machines = self.log.times[places], self.log.bounds.searchsorted(places, "right") - 1
        allowed = STEPS * self.steps[machines[1:]] if gap is None else gap
        parted = (np.diff(times) > allowed * (1 + 1e-9)) | (np.diff(machines) != 0)
        firsts = np.flatnonzero(np.r_[True, parted][: len(places)])
        counts = np.diff(firsts, append=len(places))
        scores = np.nan_to_num(self.ranking.scores[self.log.rows[places]], nan=self.line)
        members = np.repeat(np.arange(len(firsts)), counts)
        weights = np.bincount(members, scores - self.line, len(firsts))
        peaks = self.log.rows[places[np.lexsort((-scores, members))[firsts]]]
        starts, ends, machines = times[firsts], times[firsts + counts - 1], machines[firsts]
        kept = np.flatnonzero((ends - starts + self.steps[machines]) * (1 + 1e-9) >= shortest)
        kept = kept[np.argsort(-weights[kept], kind="stable")]
        parts = machines, starts, ends, peaks, counts, weights
        return Incidents(self, len(firsts) - len(kept), *(part[kept] for part in parts))


@dataclass(frozen=True)
class Incidents:
    """One entry an incident, the weightiest first."""

    scored: ScoredLog
    # How many more were left out for their length.
    too_short: int
    machines: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    # The table's row with the highest score.
    peaks: np.ndarray
    counts: np.ndarray
    # The sum of the flagged rows' scores above the line, so that both height and length count.
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    def table(self, split: str) -> Table:
        log, ranking = self.scored.log, self.scored.ranking

        numbers = {
            ContinuousVariable("Rank", 0): np.arange(len(self)) + 1,
            log.clock.column("Start"): self.starts,
            log.clock.column("End"): self.ends,
            log.clock.column("Peak at"): log.clock.instants[self.peaks],
            ContinuousVariable("Peak score", 3): ranking.scores[self.peaks].round(3),
            ContinuousVariable("Flagged rows", 0): self.counts,
            ContinuousVariable("Weight", 1): self.weights.round(1),
        }
        texts = {"Main reason": self._reasons()}
        if split:
            name = get_unique_names([*(var.name for var in numbers), *texts], split)
            texts = {
                name: [never_a_formula(log.machines[machine]) for machine in self.machines]
            } | texts
        table = Table.from_numpy(
            Domain(list(numbers), metas=list(map(StringVariable, texts))),
            np.column_stack(list(numbers.values())),
            metas=np.array(list(texts.values()), object).reshape(len(texts), len(self)).T,
        )
        table.name = "Incidents"
        return table

    def _reasons(self) -> list[str]:
        """Those of the peaks."""
        ranking = self.scored.ranking
        if ranking.model is not None:
            found = ranking.explained(self.peaks[:MOST_EXPLAINED])
            return [sentence(found[row]) if row in found else "" for row in self.peaks.tolist()]
        column = added.added_column(ranking.table, added.REASON)
        values = () if column is None else ranking.table.get_column(column)[self.peaks]
        return (
            [column.str_val(value).strip("?") for value in values] if column else [""] * len(self)
        )


def flags_of(ranking: Ranking) -> np.ndarray:
    scores = ranking.scores
    if np.isnan(scores).all():
        raise DataError("No row has a score. Give it rows with values.")
    if flag := added.added_column(ranking.table, added.FLAG):
        return KnownAnomaly(flag.name, ["yes", "true"]).read(ranking.table)[0]
    return scores > threshold_for_share(scores[~np.isnan(scores)], SHARE_WITHOUT_FLAGS)
