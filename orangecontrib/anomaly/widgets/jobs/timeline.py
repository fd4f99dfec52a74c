"""The work of Incident Timeline."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from Orange.data import Table, Variable

from ...columns.added import FLAG, added_column, added_columns
from ...columns.dates import holds_serials, serials_caution
from ...columns.reading import all_variables, find
from ...columns.wording import number_text
from ...estimators.checks import DataError
from ...estimators.progress import portion
from ...findings.incidents import MOST_EXPLAINED, STEPS, Incidents, Log
from ...findings.ranking import by_column
from ..base.background import Outcome

UNITS = {"seconds": 1, "minutes": 60, "hours": 3_600, "days": 86_400}
MOST_PLOTTED, PLOTTED_UNASKED = 4, 2


@dataclass(frozen=True)
class Request:
    # Names of columns. Without a time, the order of the rows serves.
    score: str
    time: str | None
    split: str | None
    plotted: list[str]
    # In seconds, in rows, or in the units of a plain number.
    gap: float | None
    shortest: float
    # Of day and month, if the user chose one.
    order: str | None = None


@dataclass(frozen=True)
class Traced:
    incidents: Incidents
    table: Table
    # In the order of the log's rows; the score first.
    series: dict[str, np.ndarray]


def trace(table: Table, request: Request, earlier: Traced | None) -> Outcome:
    with portion(0, 0.4):
        if earlier:
            log = earlier.incidents.log
        else:
            time, split = (_column(table, name) for name in (request.time, request.split))
            log = Log.of(by_column(table, request.score, False), time, split, request.order)
    with portion(0.4, 1):
        incidents = log.incidents(request.gap, request.shortest)
        listed = incidents.table(request.split)
    plotted = [_column(table, name) for name in request.plotted] or _telling(incidents, request)
    series = {request.score: log.ranking.scores[log.rows]}
    series |= {
        var.name: table.get_column(var)[log.rows].astype(float)
        for var in plotted[:MOST_PLOTTED]
        if var
    }
    notes = list(log.ranking.notes)
    if added_column(table, FLAG) is None:
        notes.append("The data has no flags, so the highest 5% count. Outlier Score sets others.")
    if len(plotted) > MOST_PLOTTED:
        notes.append(f"The first {MOST_PLOTTED} of the ticked columns are plotted.")
    if len(incidents) > MOST_EXPLAINED and log.ranking.model:
        notes.append(f"The first {MOST_EXPLAINED:,} incidents have a reason.")
    cautions = log.cautions + _untimed(log) + (_serials(table) if log.clock is None else [])
    result = Traced(incidents, listed, series)
    return Outcome(
        {"Incidents": listed},
        [_summary(incidents, request)],
        cautions,
        notes,
        result,
    )


def _column(table: Table, name: str | None) -> Variable | None:
    variable = find(table.domain, name) if name else None
    if name and variable is None:
        raise DataError(f"The data has no column '{name}'. Pick another on the left.")
    return variable


def _telling(incidents: Incidents, request: Request) -> list[Variable]:
    """The numbers that explain the first incidents, or else the table's first."""
    ranking = incidents.log.ranking
    peaks = incidents.peaks[:10].tolist()
    named = [reason.column for row in peaks for reason in ranking.reasons.get(row, ())[:1]]
    names = dict.fromkeys([*named, *(var.name for var in ranking.table.domain.attributes)])
    taken = {request.score, request.time, request.split, *added_columns(ranking.table)}
    found = (find(ranking.table.domain, name) for name in names if name not in taken)
    return list(
        islice((v for v in found if v and v.is_continuous and not v.is_time), PLOTTED_UNASKED)
    )


def _summary(incidents: Incidents, request: Request) -> str:
    log = incidents.log
    gap = STEPS * float(np.median(log.steps)) if request.gap is None else request.gap
    apart = number_text(gap) + " rows" * (log.clock is None)
    if log.clock is not None and log.clock.is_time:
        unit = max(UNITS, key=lambda name: UNITS[name] * (gap >= 2 * UNITS[name]))
        apart = f"{number_text(gap / UNITS[unit])} {unit}"
    short = f" Left out as too short: {incidents.too_short:,}." * bool(incidents.too_short)
    return (
        f"Incidents: {len(incidents):,}, from {incidents.counts.sum():,} flagged rows. Flags up to "
        f"{apart} apart are merged.{short}"
    )


def _serials(table: Table) -> list[str]:
    numbers = (var for var in all_variables(table.domain) if var.is_continuous)
    return [serials_caution(v.name) for v in numbers if holds_serials(v, table.get_column(v))]


def _untimed(log: Log) -> list[str]:
    if not (untimed := len(log.is_flagged) - len(log.rows)):
        return []
    flagged = log.is_flagged.sum() - log.is_flagged[log.rows].sum()
    return [
        f"Rows without a time, and so in no incident: {untimed:,}, of which {flagged:,} are "
        "flagged. Fill in their times, or go by the row order."
    ]
