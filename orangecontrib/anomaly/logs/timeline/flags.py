"""Incidents from rows that were scored one by one, by a model or in a column."""

from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Self

import numpy as np
from Orange.data import Table, Variable

from ...columns.added import FLAG, SCORE, added_column, added_columns, users_variables
from ...columns.lookup import all_variables, find
from ...columns.roles.choice import holds_times
from ...columns.roles.damage import damage_warnings
from ...columns.roles.date_columns import holds_serials, idle_order_cautions, serials_caution
from ...columns.roles.reading import TableReading
from ...findings.ranking import Ranking
from ..estimators.incident import NEAR
from ..guesses import guessed_machines, guessed_time, no_time_error
from ..log import Clock, Log
from ..merged_flags import MOST_EXPLAINED, MergedFlags, ScoredLog, flags_of
from ..model import LogModel
from ..omissions import LogOmissions
from ..summary import span_text
from .columns import LogColumns, is_order_in_doubt
from .request import MOST_PLOTTED, TimelineRequest, named_columns
from .result import Channel, Timeline

PLOTTED_UNASKED = 2
# The machines are sought among this many columns.
MOST_SEARCHED = 100


@dataclass(frozen=True)
class FlagSource:
    """A table whose rows have scores and flags, read as a log."""

    scored: ScoredLog
    columns: LogColumns
    # The table with its scores and flags.
    table: Table
    # The name of the column of scores.
    score: str
    notes: list[str]
    # Warnings of what Orange did to the table as it read the file.
    damage: list[str]
    has_baselines = False

    @classmethod
    def of(cls, ranking: Ranking, request: TimelineRequest, log_model: LogModel | None) -> Self:
        """`log_model`, if any, scored the whole log that the table is a part of."""
        table, notes, model = ranking.table, list(ranking.notes), ranking.model
        time = _time(table, request, log_model)
        in_doubt = is_order_in_doubt(table, time)
        order = (request.order or TableReading(table).order(time[0])) if in_doubt else None
        clock = Clock.of(table, time, order or (log_model.reader.order if log_model else None))
        by = _machines(table, request, log_model, time, clock)
        log, score, is_flagged = Log.of(table, clock, by), request.score or SCORE, flags_of(ranking)
        if request.model is not None and model is not None:
            table, is_flagged = ranking.annotated(model.threshold), ranking.scores > model.threshold
        elif added_column(table, FLAG) is None:
            notes.append(
                "The data has no flags, so the highest 5% count. Outlier Score sets others."
            )
        scored = ScoredLog(log, ranking, is_flagged)
        columns = LogColumns(log, _names(time), _names(by), scored.intervals, in_doubt)
        return cls(scored, columns, table, score, notes, damage_warnings(table))

    def timeline(self, request: TimelineRequest) -> Timeline:
        log, ranking = self.scored.log, self.scored.ranking
        unit = request.unit if log.clock.is_time else 1
        gap = request.gap and unit * request.gap
        merged = self.scored.merged(gap, unit * request.shortest)
        plotted = named_columns(ranking.table, request.plotted) or self._cited(merged.peak_rows)
        notes = [*self.notes, *request.plot_notes()]
        if len(merged.incidents) > MOST_EXPLAINED and ranking.model:
            notes.append(f"The first {MOST_EXPLAINED:,} incidents have a reason.")
        cautions = [*ranking.cautions, *log.clock.cautions, *_untimed(self.scored)]
        for variable in named_columns(ranking.table, self.columns.time[:1]):
            cautions += idle_order_cautions(variable, request.order)
        cautions = list(dict.fromkeys([*cautions, *self.damage]))
        omissions = self._omissions()
        return Timeline(
            self,
            self.table,
            ranking.model,
            merged.incidents,
            partial(self._channels, plotted[:MOST_PLOTTED]),
            lambda incident: self._channels([], incident.machine, None)[0],
            omissions,
            headline=f"{_summary(self.scored, merged, gap)} {omissions.text()}".rstrip(),
            method=f"Scores: '{self.score}'.",
            cautions=cautions + ([] if self.columns.time else _serials(ranking.table)),
            notes=notes,
        )

    def _channels(
        self, plotted: list[Variable], machine: int, incident: int | None
    ) -> list[Channel]:
        log, ranking = self.scored.log, self.scored.ranking
        scores = ranking.scores[log.rows[log.span(machine)]]
        return [
            Channel(self.score, scores, lines=(self.scored.threshold,)),
            *(Channel.of_column(ranking.table, variable, log, machine) for variable in plotted),
        ]

    def _cited(self, peak_rows: np.ndarray) -> list[Variable]:
        """The numeric columns that the first incidents' reasons cite, or else the table's first."""
        ranking, peaks = self.scored.ranking, peak_rows[:10].tolist()
        named = [reason.column for row in peaks for reason in ranking.reasons.get(row, ())[:1]]
        names = dict.fromkeys([*named, *(var.name for var in ranking.table.domain.attributes)])
        taken = {self.score, *self.columns.time, *self.columns.by, *added_columns(ranking.table)}
        found = (find(ranking.table.domain, name) for name in names if name not in taken)
        return [var for var in found if var and var.is_continuous and not var.is_time][
            :PLOTTED_UNASKED
        ]

    def _omissions(self) -> LogOmissions:
        """What was not checked. Unused columns are known only if a model gave the scores."""
        log, ranking, columns = self.scored.log, self.scored.ranking, self.columns
        is_unscored = np.isnan(ranking.scores[log.rows])
        silent = (name for at, name in enumerate(log.machines) if is_unscored[log.span(at)].all())
        unused = {use.name for use in ranking.uses() if not use.used} - {*columns.time, *columns.by}
        return LogOmissions(
            untimed=len(ranking.scores) - len(log.rows),
            unscored=int(is_unscored.sum()),
            columns=tuple(var.name for var in users_variables(ranking.table) if var.name in unused),
            silent=tuple((name, "") for name in silent),
        )


def _names(variables: list[Variable]) -> list[str]:
    return [variable.name for variable in variables]


def _present(table: Table, variables: tuple[Variable, ...]) -> list[Variable] | None:
    """The table's columns of the same names, or None if it lacks any."""
    found = [find(table.domain, variable.name) for variable in variables]
    return found if all(found) else None


def _time(table: Table, request: TimelineRequest, log_model: LogModel | None) -> list[Variable]:
    if request.time is not None:
        return named_columns(table, request.time)
    if log_model and (known := _present(table, log_model.reader.time)) is not None:
        return known
    if request.keeps_row_order:
        variables = sorted(users_variables(table), key=lambda var: not var.is_time)
        timed = (var for var in variables if holds_times(table, var))
        return list(
            islice((v for v in timed if np.isfinite(Clock.of(table, [v]).instants).any()), 1)
        )
    if time := guessed_time(TableReading(table)):
        return time
    raise no_time_error("".join(f"{caution} " for caution in _serials(table)))


def _machines(
    table: Table,
    request: TimelineRequest,
    log_model: LogModel | None,
    time: list[Variable],
    clock: Clock,
) -> list[Variable]:
    if request.by is not None:
        return named_columns(table, request.by)
    if log_model and (known := _present(table, log_model.reader.by)) is not None:
        return known
    free = [v for v in users_variables(table) if v not in time and v.name != request.score]
    free = sorted((v for v in free if not v.is_time), key=lambda v: v.is_continuous)[:MOST_SEARCHED]
    values = [table.get_column(var).astype(float) for var in free if var.is_continuous]
    return guessed_machines(table, clock, free, values) if time else []


def _summary(scored: ScoredLog, merged: MergedFlags, gap: float | None) -> str:
    if not scored.is_flagged.any():
        return "No incident among the scored rows: none is flagged. Gaps are not looked for."
    apart = span_text(scored.log, NEAR * float(np.median(scored.intervals)) if gap is None else gap)
    short = f" Left out as too short: {merged.too_short:,}." * bool(merged.too_short)
    flagged = sum(incident.flagged for incident in merged.incidents)
    return (
        f"Incidents: {len(merged.incidents):,}, from {flagged:,} flagged rows. Flags up to "
        f"{apart} apart are merged.{short}"
    )


def _serials(table: Table) -> list[str]:
    """A caution for each column that seems to hold Excel's serial numbers for dates."""
    numbers = (var for var in all_variables(table.domain) if var.is_continuous)
    return [serials_caution(v.name) for v in numbers if holds_serials(v, table.get_column(v))]


def _untimed(scored: ScoredLog) -> list[str]:
    if not (untimed := len(scored.is_flagged) - len(scored.log.rows)):
        return []
    flagged = scored.is_flagged.sum() - scored.is_flagged[scored.log.rows].sum()
    return [
        f"Rows without a time, and so in no incident: {untimed:,}, of which {flagged:,} are "
        "flagged. Fill in their times, or go by the row order."
    ]
