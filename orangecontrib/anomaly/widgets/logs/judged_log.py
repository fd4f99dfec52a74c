"""Incident Timeline's work on readings, which a log's model judges."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from Orange.data import Table

from ...columns.added import carried_choices
from ...columns.roles.labels import KnownRows
from ...estimators.progress import checkpoint, progress_range
from ...findings.ranking import Ranking
from ...logs.incidents import Incident, incidents_table
from ...logs.learner import ROW_ORDER, LogLearner
from ...logs.log import Log
from ...logs.model import LogModel
from ...logs.summary import found_text, layout_text, readings_text, span_text
from ...logs.trace import FENCE, Trace
from ...storage.machine_names import with_names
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

PLOTTED_UNASKED = 3


@dataclass(frozen=True)
class Judged:
    ranking: Ranking
    model: LogModel
    trace: Trace
    layout: LogColumns

    @classmethod
    def fitted(cls, table: Table, request: Request) -> Self:
        known = request.known_normal
        fit = LogLearner(
            ROW_ORDER if request.time == [] else request.time,
            request.readings,
            request.by,
            normal_stretches=request.normal_stretches,
            date_order=request.order,
            known_normal=None if known is None else KnownRows.beside(known, table),
            use_columns=carried_choices(table) or None,
        ).train(table)
        assert isinstance(fit.model, LogModel)
        return cls._of(table, fit.model, fit.estimator, fit.cautions, fit.notes)

    @classmethod
    def by_model(cls, table: Table, model: LogModel, trace: Trace, request: Request) -> Self:
        if request.normal_stretches:
            model = model.excusing(request.normal_stretches)
            trace = model.trace(table)
        return cls._of(table, model, trace, [*trace.log.clock.cautions], trace.notes())

    @classmethod
    def _of(
        cls, table: Table, model: LogModel, trace: Trace, cautions: list[str], notes: list[str]
    ) -> Self:
        time = [variable.name for variable in model.reader.time]
        in_doubt = is_order_in_doubt(table, named_columns(table, time))
        ranking = Ranking(table, trace.scores, model, notes=notes, cautions=cautions)
        layout = LogColumns(trace.log, time, [*trace.by], trace.paces, in_doubt)
        return cls(ranking, model, trace, layout)


def judged_outcome(judged: Judged, request: Request) -> Outcome:
    trace, layout, ranking = judged.trace, judged.layout, judged.ranking
    threshold = judged.model.threshold * request.strictness
    with progress_range(0, 0.6):
        incidents = trace.incidents(threshold)
    ticked = [var.name for var in named_columns(ranking.table, request.plotted)[:MOST_PLOTTED]]
    curves = partial(_curves, judged, threshold, incidents, ticked)
    checkpoint(0.7)
    # The window opens on this machine, and must not wait for its bands.
    curves(incidents[0].machine if incidents else 0, None)
    traced = Traced(
        judged,
        layout,
        True,
        ranking.annotated(threshold),
        incidents_table(incidents, trace.log.clock, trace.by),
        np.array([incident.machine for incident in incidents], int),
        curves,
        trace.omissions,
    )
    reading = layout_text(trace.log, layout.time, layout.by, layout.paces)
    return Outcome(
        {"Model": judged.model.with_threshold(threshold)},
        [_summary(incidents, trace, request), f"{reading} {readings_text(trace)}"],
        [*ranking.cautions, *[trace.omissions.text()] * trace.omissions.is_alarming],
        [*ranking.notes, *plotted_notes(request), *_idle_marks(trace.log, request)],
        traced,
    )


def _summary(incidents: list[Incident], trace: Trace, request: Request) -> str:
    marks = len(request.normal_stretches)
    return found_text(trace, incidents) + f" Stretches marked as normal: {marks:,}." * bool(marks)


def _idle_marks(log: Log, request: Request) -> list[str]:
    places = {name: at for at, name in enumerate(log.machines)}

    def is_idle(name: str, start: float, end: float) -> bool:
        if (machine := places.get(name)) is None:
            return True
        first, last = log.ends(machine)
        return (end < first or last < start) and not len(log.rows_between(machine, start, end))

    idle = sum(is_idle(*stretch) for stretch in with_names(request.normal_stretches, log.machines))
    return [f"Marked stretches of another time or machine than this log's: {idle:,}."] * bool(idle)


def _curves(
    judged: Judged,
    threshold: float,
    incidents: list[Incident],
    ticked: list[str],
    machine: int,
    incident: int | None,
) -> list[Curve]:
    """With nothing ticked, the columns of the first incidents."""
    readings = [variable.name for variable in judged.trace.columns]
    telling = (one.columns[0].name for one in incidents if one.machine == machine)
    names = ticked or list(dict.fromkeys([*telling, *readings]))[:PLOTTED_UNASKED]
    if not ticked and incident is not None and incidents[incident].columns[0].name not in names:
        names[-1] = incidents[incident].columns[0].name
    names, table = ticked or sorted(names, key=readings.index), judged.ranking.table
    places = {var.name: at for at, var in enumerate(named_columns(table, readings))}
    places |= {name: at for at, name in enumerate(readings)}
    return [
        _banded(judged, threshold, machine, places[name])
        if name in places
        else plain_curve(table, table.domain[name], judged.layout, machine)
        for name in names
    ]


def _banded(judged: Judged, threshold: float, machine: int, index: int) -> Curve:
    traced, name = judged.trace.machines[machine], judged.trace.columns[index].name
    axis, log = judged.layout.axis(machine), judged.trace.log
    if traced.watch.columns[index] is None:
        return Curve.of(name, axis, traced.series.values[:, index])
    if pace := traced.meter_pace(index):
        name = f"Rise of {name} in {span_text(log, pace)}"
    middle = (band := traced.band(index)).mean(axis=0)
    widened = np.maximum(middle + (band - middle) * threshold / FENCE, traced.floors[index])
    return Curve.of(name, axis, traced.evidence.values[:, index], widened)
