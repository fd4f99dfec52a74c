"""Incidents from readings, which a log's model checks against their baselines."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self, cast

import numpy as np
from Orange.data import Table

from ...columns.added import carried_choices
from ...columns.roles.damage import damage_warnings
from ...columns.roles.labels import KnownRows
from ...estimators.progress import checkpoint, progress_range
from ...findings.ranking import Ranking
from ..chart import COUNTED, ControlChart
from ..estimators.incident import LIMIT, Incident
from ..learner import ROW_ORDER, LogLearner
from ..machine_chart import MachineChart
from ..model import LogModel
from ..summary import each_text, found_text, readings_text, span_text, trend_texts
from .columns import LogColumns, is_order_in_doubt
from .request import MOST_PLOTTED, TimelineRequest, named_columns
from .result import Channel, Timeline

PLOTTED_UNASKED = 3


@dataclass(frozen=True)
class ReadingSource:
    """A table of readings with its control chart, from a new model or a given one."""

    ranking: Ranking
    model: LogModel
    chart: ControlChart
    columns: LogColumns
    has_baselines = True

    @classmethod
    def fitted(cls, table: Table, request: TimelineRequest) -> Self:
        known = request.known_normal
        fit = LogLearner(
            ROW_ORDER if request.time == [] else request.time,
            request.readings,
            request.by,
            normal_stretches=request.normal_stretches,
            date_order=request.order,
            rhythm=request.rhythm,
            trend=request.trend,
            limits=request.limits(),
            events=request.events,
            known_normal=None if known is None else KnownRows.beside(known, table),
            use_columns=carried_choices(table) or None,
        ).train(table)
        return cls._of(table, cast(LogModel, fit.model), fit.estimator, fit.cautions, fit.notes)

    @classmethod
    def by_model(
        cls, table: Table, model: LogModel, chart: ControlChart, request: TimelineRequest
    ) -> Self:
        if request.normal_stretches:
            model = model.with_normal_stretches(request.normal_stretches)
            chart = model.trace(table)
        return cls._of(
            table, model, chart, [*chart.log.clock.cautions, *damage_warnings(table)], chart.notes()
        )

    @classmethod
    def _of(
        cls,
        table: Table,
        model: LogModel,
        chart: ControlChart,
        cautions: list[str],
        notes: list[str],
    ) -> Self:
        time = [variable.name for variable in model.reader.time]
        in_doubt = is_order_in_doubt(table, named_columns(table, time))
        ranking = Ranking(table, chart.scores, model, notes=notes, cautions=cautions)
        readings = [variable.name for variable in chart.columns]
        has_events = any(machine.counts for machine in chart.machines)
        columns = LogColumns(
            chart.log, time, [*chart.by], chart.intervals, in_doubt, readings, has_events
        )
        return cls(ranking, model, chart, columns)

    def timeline(self, request: TimelineRequest) -> Timeline:
        chart, ranking, omissions = self.chart, self.ranking, self.chart.omissions
        threshold = self.model.threshold * request.strictness
        with progress_range(0, 0.6):
            incidents = chart.incidents(threshold)
        ticked = [var.name for var in named_columns(ranking.table, request.plotted)[:MOST_PLOTTED]]
        channels = partial(self._channels, threshold, incidents, ticked)
        checkpoint(0.7)
        # The window opens on this machine, and must not wait for its bands.
        channels(incidents[0].machine if incidents else 0, None)
        marks = len(request.normal_stretches)
        marked = f" Stretches marked as normal: {marks:,}." * bool(marks)
        return Timeline(
            self,
            ranking.annotated(threshold),
            self.model.with_threshold(threshold),
            incidents,
            channels,
            partial(self._main_channel, threshold),
            omissions,
            headline=found_text(chart, incidents) + marked,
            method=readings_text(chart),
            cautions=[*ranking.cautions, *[omissions.text()] * omissions.is_alarming],
            notes=[*ranking.notes, *request.plot_notes()],
            trends=trend_texts(chart),
        )

    def _channels(
        self,
        threshold: float,
        incidents: list[Incident],
        ticked: list[str],
        machine: int,
        incident: int | None,
    ) -> list[Channel]:
        """Any counts of events, and the ticked columns or else those of the first incidents."""
        readings = self.columns.readings
        chosen = [] if incident is None else [incidents[incident]]
        own = (one for one in (*chosen, *incidents) if one.machine == machine)
        odd = (one.column_name for one in own if not one.is_counted)
        names = list(dict.fromkeys([*odd, *readings]))[:PLOTTED_UNASKED]
        names, table = ticked or sorted(names, key=readings.index), self.ranking.table
        places = {var.name: at for at, var in enumerate(named_columns(table, readings))}
        places |= {name: at for at, name in enumerate(readings)}
        channels = self._counts(threshold, machine)
        for name in names:
            if name in places:
                channels += self._column(threshold, machine, places[name])
            else:
                channels.append(
                    Channel.of_column(table, table.domain[name], self.chart.log, machine)
                )
        return channels

    def _main_channel(self, threshold: float, incident: Incident) -> Channel:
        if incident.is_counted:
            return self._counts(threshold, incident.machine)[0]
        channels = self._column(threshold, incident.machine, incident.columns[0])
        return channels[-1 if incident.kind == LIMIT else 0]

    def _counts(self, threshold: float, machine: int) -> list[Channel]:
        if (counts := self.chart.machines[machine].counts) is None or not len(counts.series):
            return []
        name = f"{COUNTED} per {each_text(self.chart.log, counts.period)}"
        return [replace(_in_band(name, counts, 0, threshold), times=counts.series.times)]

    def _column(self, threshold: float, machine: int, index: int) -> list[Channel]:
        """A column in its band and its limits. A meter's rises and its limits are drawn apart."""
        chart, name = self.chart.machines[machine], self.chart.columns[index].name
        limits = tuple(filter(np.isfinite, chart.limits[index])) if chart.limits else ()
        as_read = Channel(name, chart.series.values[:, index], lines=limits)
        if chart.baseline.columns[index] is None:
            return [as_read]
        if interval := chart.meter_interval(index):
            name = f"Rise of {name} in {span_text(self.chart.log, interval)}"
            return [_in_band(name, chart, index, threshold), *[as_read] * bool(limits)]
        return [replace(_in_band(name, chart, index, threshold), lines=limits)]


def _in_band(name: str, chart: MachineChart, index: int, threshold: float) -> Channel:
    return Channel(name, chart.evidence.values[:, index], chart.drawn_band(index, threshold))
