"""Incidents from readings, which a log's model checks against their baselines."""

from dataclasses import dataclass
from functools import partial
from typing import Self, cast

import numpy as np
from Orange.data import Table

from ...columns.added import carried_choices
from ...columns.roles.damage import damage_warnings
from ...columns.roles.labels import KnownRows
from ...estimators.progress import checkpoint, progress_range
from ...findings.ranking import Ranking
from ..chart import CONTROL_LIMIT, ControlChart
from ..estimators.incident import Incident
from ..learner import ROW_ORDER, LogLearner
from ..model import LogModel
from ..summary import found_text, readings_text, span_text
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
        columns = LogColumns(chart.log, time, [*chart.by], chart.intervals, in_doubt)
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
            omissions,
            headline=found_text(chart, incidents) + marked,
            method=readings_text(chart),
            cautions=[*ranking.cautions, *[omissions.text()] * omissions.is_alarming],
            notes=[*ranking.notes, *request.plot_notes()],
        )

    def _channels(
        self,
        threshold: float,
        incidents: list[Incident],
        ticked: list[str],
        machine: int,
        incident: int | None,
    ) -> list[Channel]:
        """The ticked columns or, with none ticked, those of the machine's first incidents."""
        readings = [variable.name for variable in self.chart.columns]
        odd = (one.column_name for one in incidents if one.machine == machine)
        names = ticked or list(dict.fromkeys([*odd, *readings]))[:PLOTTED_UNASKED]
        if not ticked and incident is not None and incidents[incident].column_name not in names:
            names[-1] = incidents[incident].column_name
        names, table = ticked or sorted(names, key=readings.index), self.ranking.table
        places = {var.name: at for at, var in enumerate(named_columns(table, readings))}
        places |= {name: at for at, name in enumerate(readings)}
        return [
            self._with_band(threshold, machine, places[name])
            if name in places
            else Channel.of_column(table, table.domain[name], self.chart.log, machine)
            for name in names
        ]

    def _with_band(self, threshold: float, machine: int, index: int) -> Channel:
        """A column of readings in its expected band, which widens with the threshold."""
        chart, name = self.chart.machines[machine], self.chart.columns[index].name
        if chart.baseline.columns[index] is None:
            return Channel(name, chart.series.values[:, index])
        if interval := chart.meter_interval(index):
            name = f"Rise of {name} in {span_text(self.chart.log, interval)}"
        middle = (band := chart.band(index)).mean(axis=0)
        band = np.maximum(middle + (band - middle) * threshold / CONTROL_LIMIT, chart.floors[index])
        return Channel(name, chart.evidence.values[:, index], band)
