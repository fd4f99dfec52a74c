"""Flagged rows that lie close in time, merged into incidents."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, TimeVariable, Variable
from Orange.data.util import get_unique_names

from ..columns import added
from ..columns.categories import Categories, level_codes
from ..columns.dates import Dates, holds_dates
from ..columns.labels import KnownAnomaly
from ..columns.wording import never_a_formula
from ..columns.zones import zone_of, zoned
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from ..estimators.threshold import threshold_for_share
from ..model.reasons import sentence
from .ranking import Ranking

# The automatic gap, in typical steps between readings.
STEPS = 10
SHARE_WITHOUT_FLAGS = 0.05
MOST_GROUPS, MOST_EXPLAINED = 1_000, 1_000
# Up to the year 5000.
LARGEST_TIME = 1e11


@dataclass(frozen=True)
class Log:
    """A table's rows by group and then by time. Rows without a time are not among them."""

    ranking: Ranking
    is_flagged: np.ndarray
    # None for the row order.
    clock: Variable | None
    rows: np.ndarray
    times: np.ndarray
    # Each group's name, and where it begins among `rows`; the last bound is their number.
    groups: list[str]
    bounds: np.ndarray
    # What is doubtful or unreadable in the column of times.
    cautions: list[str]

    @classmethod
    def of(
        cls,
        ranking: Ranking,
        time: Variable | None,
        split: Variable | None,
        order: str | None = None,
    ) -> Self:
        """`order` is that of day and month, where the user has chosen one."""
        table = ranking.table
        clock, times, cautions = _times(table, time, order)
        groups, codes = _groups(table, split)
        limit = LARGEST_TIME if clock and clock.is_time else 1e30
        rows = np.flatnonzero(np.abs(times) < limit)
        if not len(rows):
            assert time is not None
            raise DataError(f"No row has a time in '{time.name}'. Pick another column.")
        checkpoint()
        rows = rows[np.lexsort((times[rows], codes[rows]))]
        present, starts = np.unique(codes[rows], return_index=True)
        names, bounds = [groups[code] for code in present], np.r_[starts, len(rows)]
        return cls(ranking, _flags(ranking), clock, rows, times[rows], names, bounds, cautions)

    @cached_property
    def steps(self) -> np.ndarray:
        """Each group's typical time between two readings."""
        gaps = (np.diff(times) for times in np.split(self.times, self.bounds[1:-1]))
        return np.array([np.median(gap[gap > 0]) if gap.any() else 0.0 for gap in gaps])

    @cached_property
    def line(self) -> float:
        """The score above which rows are flagged."""
        scores = self.ranking.scores
        lowest = np.nanmin(scores[self.is_flagged], initial=np.inf)
        return float(np.max(scores[scores < lowest], initial=np.nanmin(scores)))

    def incidents(self, gap: float | None, shortest: float) -> "Incidents":
        """Flags at most `gap` apart are merged. An incident lasts one step past its last flag."""
        places = np.flatnonzero(self.is_flagged[self.rows])
        times, groups = self.times[places], np.searchsorted(self.bounds, places, "right") - 1
        allowed = STEPS * self.steps[groups[1:]] if gap is None else gap
        parted = (np.diff(times) > allowed * (1 + 1e-9)) | (np.diff(groups) != 0)
        firsts = np.flatnonzero(np.r_[True, parted][: len(places)])
        counts = np.diff(firsts, append=len(places))
        scores = np.nan_to_num(self.ranking.scores[self.rows[places]], nan=self.line)
        members = np.repeat(np.arange(len(firsts)), counts)
        weights = np.bincount(members, scores - self.line, len(firsts))
        peaks = self.rows[places[np.lexsort((-scores, members))[firsts]]]
        starts, ends, groups = times[firsts], times[firsts + counts - 1], groups[firsts]
        kept = np.flatnonzero((ends - starts + self.steps[groups]) * (1 + 1e-9) >= shortest)
        kept = kept[np.argsort(-weights[kept], kind="stable")]
        parts = groups, starts, ends, peaks, counts, weights
        return Incidents(self, len(firsts) - len(kept), *(part[kept] for part in parts))


@dataclass(frozen=True)
class Incidents:
    """One entry an incident, the weightiest first."""

    log: Log
    # How many more were left out for their length.
    too_short: int
    groups: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    # The table's row with the highest score.
    peaks: np.ndarray
    counts: np.ndarray
    # The sum of the flagged rows' scores above the line, so that both height and length count.
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    def rows(self, index: int) -> np.ndarray:
        """All the table's rows from an incident's start to its end, flagged or not."""
        low, high = self.log.bounds[self.groups[index] : self.groups[index] + 2]
        times = self.log.times[low:high]
        span = slice(
            times.searchsorted(self.starts[index]), times.searchsorted(self.ends[index], "right")
        )
        return self.log.rows[low:high][span]

    def selected(self, indices: list[int]) -> Table:
        parts = [self.rows(index) for index in indices]
        ranks = np.repeat(np.add(indices, 1), [len(part) for part in parts])
        variable = added.marked(ContinuousVariable(added.INCIDENT, number_of_decimals=0))
        return added.with_columns(
            self.log.ranking.table[np.concatenate(parts)], [(variable, ranks)]
        )

    def table(self, split: str | None) -> Table:
        log = self.log
        times = np.empty(len(log.ranking.table))
        times[log.rows] = log.times

        def moment(name: str) -> Variable:
            if log.clock is None:
                return ContinuousVariable(name, number_of_decimals=0)
            copy = log.clock.copy(name=name, compute_value=None)
            return zoned(copy, log.clock.timezone) if copy.is_time else copy

        numbers = {
            ContinuousVariable("Rank", 0): np.arange(len(self)) + 1,
            moment("Start"): self.starts,
            moment("End"): self.ends,
            moment("Peak at"): times[self.peaks],
            ContinuousVariable("Peak score", 3): log.ranking.scores[self.peaks].round(3),
            ContinuousVariable("Flagged rows", 0): self.counts,
            ContinuousVariable("Weight", 1): self.weights.round(1),
        }
        texts = {"Main reason": self._reasons()}
        if split:
            name = get_unique_names([*(var.name for var in numbers), *texts], split)
            texts = {name: [never_a_formula(log.groups[group]) for group in self.groups]} | texts
        table = Table.from_numpy(
            Domain(list(numbers), metas=list(map(StringVariable, texts))),
            np.column_stack(list(numbers.values())),
            metas=np.array(list(texts.values()), object).reshape(len(texts), len(self)).T,
        )
        table.name = "Incidents"
        return table

    def _reasons(self) -> list[str]:
        """Those of the peaks."""
        ranking = self.log.ranking
        if ranking.model is not None:
            found = ranking.explained(self.peaks[:MOST_EXPLAINED])
            return [sentence(found[row]) if row in found else "" for row in self.peaks.tolist()]
        column = added.added_column(ranking.table, added.REASON)
        values = () if column is None else ranking.table.get_column(column)[self.peaks]
        return (
            [column.str_val(value).strip("?") for value in values] if column else [""] * len(self)
        )


def _flags(ranking: Ranking) -> np.ndarray:
    scores = ranking.scores
    if np.isnan(scores).all():
        raise DataError("No row has a score. Give it rows with values.")
    if flag := added.added_column(ranking.table, added.FLAG):
        return KnownAnomaly(flag.name, ["yes", "true"]).read(ranking.table)[0]
    return scores > threshold_for_share(scores[~np.isnan(scores)], SHARE_WITHOUT_FLAGS)


def _times(
    table: Table, variable: Variable | None, chosen_order: str | None
) -> tuple[Variable | None, np.ndarray, list[str]]:
    """A variable that shows the times, each row's instant, and cautions."""
    if variable is None:
        return None, np.arange(len(table)) + 1.0, []
    values = table.get_column(variable)
    if variable.is_time or (variable.is_continuous and not holds_dates(variable, values)):
        return variable, values.astype(float), []
    dates = Dates.of(variable, values)
    order = chosen_order or dates.likeliest_order()
    dates.refuse_unless_few(order)
    instants, spelt = dates.instants(order), dates.spelt
    have_date = bool(np.nan_to_num(spelt.days).any())
    have_time = bool(np.nan_to_num(spelt.seconds_of_day).any()) or not have_date
    clock = TimeVariable(variable.name, have_date=have_date, have_time=have_time)
    zone = zone_of(instants, dates.by_row(spelt.offsets))
    return zoned(clock, zone), instants, dates.cautions(chosen_order, "on the left")


def _groups(table: Table, variable: Variable | None) -> tuple[list[str], np.ndarray]:
    if variable is None:
        return [""], np.zeros(len(table), int)
    column = variable, table.get_column(variable)
    if (count := len(pd.unique(column[1]))) > MOST_GROUPS:
        raise DataError(
            f"'{variable.name}' has {count:,} values, and the limit for splitting is "
            f"{MOST_GROUPS:,}. Pick a column of machines or sites."
        )
    values = Categories.fitted(variable, [column], identity=False)
    codes = np.nan_to_num(level_codes(values.levels, column), nan=len(values.levels))
    return [*values.spellings, "(blank)"], codes.astype(int)
