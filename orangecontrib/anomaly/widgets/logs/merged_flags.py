"""Incident Timeline's work on rows that were scored one by one."""

from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Self

import numpy as np
from Orange.data import Table, Variable

from ...columns.added import FLAG, SCORE, added_column, added_columns, users_variables
from ...columns.parsing.dates import holds_serials, serials_caution
from ...columns.reading import all_variables, find
from ...columns.roles.choice import holds_times
from ...estimators.checks import DataError
from ...findings.ranking import Ranking
from ...logs.guesses import guessed_machines, guessed_time
from ...logs.log import Clock, Log
from ...logs.merged_flags import MOST_EXPLAINED, STEPS, Incidents, ScoredLog, flags_of
from ...logs.model import LogModel
from ...logs.omissions import LogOmissions
from ...logs.summary import layout_text, span_text
from ..base.background import Outcome
from .thinning import Curve
from .traced import (
    MOST_PLOTTED,
    LogColumns,
    Request,
    Traced,
    is_order_in_doubt,
    named_columns,
    plain_curve,
    plotted_notes,
)

PLOTTED_UNASKED = 2
# The machines are sought among this many columns.
MOST_SEARCHED = 100


@dataclass(frozen=True)
class Merging:
    scored: ScoredLog
    layout: LogColumns
    # The table with its scores and flags.
    table: Table
    score: str
    notes: list[str]

    @classmethod
    def of(cls, ranking: Ranking, request: Request, maker: LogModel | None) -> Self:
        """`maker` scored the log of which the table is a part, and knows its columns."""
        table, notes, model = ranking.table, list(ranking.notes), ranking.model
        time = _time(table, request, maker)
        in_doubt = is_order_in_doubt(table, time)
        order = request.order if in_doubt else None
        clock = Clock.of(table, time, order or (maker.reader.order if maker else None))
        by = _machines(table, request, maker, time, clock)
        log, score, is_flagged = Log.of(table, clock, by), request.score or SCORE, flags_of(ranking)
        if request.model is not None and model is not None:
            table, is_flagged = ranking.annotated(model.threshold), ranking.scores > model.threshold
        elif added_column(table, FLAG) is None:
            notes.append(
                "The data has no flags, so the highest 5% count. Outlier Score sets others."
            )
        scored = ScoredLog(log, ranking, is_flagged)
        layout = LogColumns(log, _names(time), _names(by), scored.steps, in_doubt)
        return cls(scored, layout, table, score, notes)


def _names(variables: list[Variable]) -> list[str]:
    return [variable.name for variable in variables]


def _present(table: Table, variables: tuple[Variable, ...]) -> list[Variable] | None:
    found = [find(table.domain, variable.name) for variable in variables]
    return found if all(found) else None


def _time(table: Table, request: Request, maker: LogModel | None) -> list[Variable]:
    if request.time is not None:
        return named_columns(table, request.time)
    if maker and (known := _present(table, maker.reader.time)) is not None:
        return known
    if request.keeps_row_order:
        # The first release took the first column of times.
        variables = sorted(users_variables(table), key=lambda var: not var.is_time)
        timed = (var for var in variables if holds_times(table, var))
        return list(
            islice((v for v in timed if np.isfinite(Clock.of(table, [v]).instants).any()), 1)
        )
    if time := guessed_time(table):
        return time
    cause = "".join(f"{caution} " for caution in _serials(table))
    raise DataError(
        f"No column of times was found. {cause}Pick the column that says when each reading was "
        "taken or, if the rows are in order and evenly spaced, choose the row order."
    )


def _machines(
    table: Table, request: Request, maker: LogModel | None, time: list[Variable], clock: Clock
) -> list[Variable]:
    if request.by is not None:
        return named_columns(table, request.by)
    if maker and (known := _present(table, maker.reader.by)) is not None:
        return known
    free = [v for v in users_variables(table) if v not in time and v.name != request.score]
    free = sorted((v for v in free if not v.is_time), key=lambda v: v.is_continuous)[:MOST_SEARCHED]
    values = [table.get_column(var).astype(float) for var in free if var.is_continuous]
    return guessed_machines(table, clock, free, values) if time else []


def merged_outcome(merging: Merging, request: Request) -> Outcome:
    scored, layout = merging.scored, merging.layout
    log, ranking = scored.log, scored.ranking
    unit = request.unit if log.clock.is_time else 1
    gap = request.gap and unit * request.gap
    incidents = scored.incidents(gap, unit * request.shortest)
    listed = incidents.table(", ".join(layout.by))
    plotted = named_columns(ranking.table, request.plotted) or _telling(merging, incidents)
    curves = partial(_curves, merging, plotted[:MOST_PLOTTED])
    notes = [*merging.notes, *plotted_notes(request)]
    if len(incidents) > MOST_EXPLAINED and ranking.model:
        notes.append(f"The first {MOST_EXPLAINED:,} incidents have a reason.")
    cautions = [*ranking.cautions, *log.clock.cautions, *_untimed(scored)]
    reading = layout_text(log, layout.time, layout.by, layout.paces)
    omissions = _omissions(merging)
    parts = merging.table, listed, incidents.machines, curves, omissions
    return Outcome(
        {"Model": ranking.model},
        [
            f"{_summary(incidents, gap)} {omissions.text()}".rstrip(),
            f"{reading} Scores: '{merging.score}'.",
        ],
        cautions + ([] if layout.time else _serials(ranking.table)),
        notes,
        Traced(merging, layout, False, *parts),
    )


def _curves(
    merging: Merging, plotted: list[Variable], machine: int, incident: int | None
) -> list[Curve]:
    scored, layout = merging.scored, merging.layout
    scores = scored.ranking.scores[scored.log.rows[scored.log.span(machine)]]
    return [
        Curve.of(merging.score, layout.axis(machine), scores, line=scored.line),
        *(plain_curve(scored.ranking.table, variable, layout, machine) for variable in plotted),
    ]


def _telling(merging: Merging, incidents: Incidents) -> list[Variable]:
    """The numbers that explain the first incidents, or else the table's first."""
    ranking, layout = merging.scored.ranking, merging.layout
    peaks = incidents.peaks[:10].tolist()
    named = [reason.column for row in peaks for reason in ranking.reasons.get(row, ())[:1]]
    names = dict.fromkeys([*named, *(var.name for var in ranking.table.domain.attributes)])
    taken = {merging.score, *layout.time, *layout.by, *added_columns(ranking.table)}
    found = (find(ranking.table.domain, name) for name in names if name not in taken)
    return list(
        islice((v for v in found if v and v.is_continuous and not v.is_time), PLOTTED_UNASKED)
    )


def _summary(incidents: Incidents, gap: float | None) -> str:
    scored = incidents.scored
    if not scored.is_flagged.any():
        return "No incident among the scored rows: none is flagged. Gaps are not looked for."
    apart = span_text(scored.log, STEPS * float(np.median(scored.steps)) if gap is None else gap)
    short = f" Left out as too short: {incidents.too_short:,}." * bool(incidents.too_short)
    return (
        f"Incidents: {len(incidents):,}, from {incidents.counts.sum():,} flagged rows. Flags up to "
        f"{apart} apart are merged.{short}"
    )


def _omissions(merging: Merging) -> LogOmissions:
    """Only a model can say which columns its scores are of."""
    log, ranking, layout = merging.scored.log, merging.scored.ranking, merging.layout
    is_unscored = np.isnan(ranking.scores[log.rows])
    silent = (name for at, name in enumerate(log.machines) if is_unscored[log.span(at)].all())
    unused = {use.name for use in ranking.uses() if not use.used} - {*layout.time, *layout.by}
    return LogOmissions(
        untimed=len(ranking.scores) - len(log.rows),
        unscored=int(is_unscored.sum()),
        columns=tuple(var.name for var in users_variables(ranking.table) if var.name in unused),
        silent=tuple((name, "") for name in silent),
    )


def _serials(table: Table) -> list[str]:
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
