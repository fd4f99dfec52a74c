"""The Incident Timeline widget."""

from functools import partial
from html import escape
from typing import Any

from AnyQt.QtCore import QSize
from Orange.base import Model
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..columns.formatting.cell_text import cell_text_at
from ..estimators.checks import DataError
from ..logs.timeline.request import Stretch
from ..logs.timeline.result import Timeline
from ..logs.workbook import IncidentPaper
from ..storage.machine_names import conceal_machines, with_digests, with_names
from ..storage.workflows import keep_timeline_defaults
from .base.background import Job, Outcome
from .logs.job import timeline_outcome
from .logs.options import LogOptions
from .logs.panel import TimelinePanel
from .panels.export import WorkbookButton

MOST_REPORTED = 20


def _all_trends(timeline: Timeline) -> str:
    """Empty if the line above the plot names them all."""
    is_named = all(trend in timeline.method for trend in timeline.trends)
    return "" if is_named else "; ".join(timeline.trends)


class OWIncidentTimeline(LogOptions):
    """Finds the incidents in a log, and plots them among its readings."""

    name = "Incident Timeline"
    description = "Find the incidents in a log, and plot its readings in their expected band."
    icon = "icons/IncidentTimeline.svg"
    priority = 16
    keywords = "time series, log, sensor, event, episode, anomaly, spike, shift, gap"

    class Inputs(LogOptions.Inputs):
        known_normal = Input("Known Normal", Table, explicit=True)
        model = Input("Model", Model)

    class Outputs:
        data = Output("Data", Table)
        incidents = Output("Incidents", Table, explicit=True)
        selected_data = Output("Selected Data", Table, explicit=True)
        model = Output("Model", Model, default=True, dynamic=False)

    class Error(LogOptions.Error):
        not_saved = Msg("{}")

    class Information(LogOptions.Information):
        saved = Msg("Saved {}")

    # A digest of the machine, and the start, of each selected incident.
    selection = Setting([], schema_only=True)

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        super().migrate_settings(settings, version)
        keep_timeline_defaults(settings, version)
        conceal_machines(settings)

    def sizeHint(self) -> QSize:
        return QSize(1250, 660)

    def build(self) -> None:
        self.panel = TimelinePanel()
        self.plot = self.add_plot(self.panel.plot, "Timeline", self.panel)
        self.panel.selection_changed.connect(self._selection_changed)
        self.panel.marked.connect(self._mark)
        self.workbook = WorkbookButton("Incidents")
        self.workbook.setToolTip("An Excel workbook, with every incident and charts of the worst.")
        self.workbook.saved.connect(
            lambda path: (self.Error.not_saved.clear(), self.Information.saved(path))
        )
        self.workbook.failed.connect(
            lambda text: (self.Information.saved.clear(), self.Error.not_saved(text))
        )
        self.controlArea.layout().addWidget(self.workbook)

    @Inputs.known_normal
    def set_known_normal(self, table: Table | None) -> None:
        self.known_table = table

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    def job(self) -> Job:
        if not self.data:
            raise DataError(
                "The data has no rows, so nothing was checked. Check the file and any filters."
            )
        self.workbook.offer(None)
        return partial(timeline_outcome, self.data, self.request(), self.earlier_result())

    def draw(self, result: Timeline | None) -> None:
        self.timeline = result
        self.panel.show_timeline(result, self._chosen(), self._named(self.normal_stretches))
        self.form.refresh()
        self.workbook.offer(self._paper(self.outcome, result) if result and self.outcome else None)

    def _paper(self, outcome: Outcome, timeline: Timeline) -> IncidentPaper:
        found, reading = outcome.summary
        account = {"Data": timeline.scored.name, "Found": found, "How it was read": reading}
        if (omitted := timeline.omissions.in_full()) not in found:
            account["Left out"] = omitted
        if trends := _all_trends(timeline):
            account["All trends"] = trends
        account |= dict(self.form.report_lines())
        if remarks := [*outcome.cautions, *outcome.notes]:
            account["Notes"] = "\n".join(remarks)
        return IncidentPaper(account, timeline)

    def _named(self, stored: list[Any]) -> list[Any]:
        """Stored stretches, with the names of this log's machines in place of their digests."""
        return with_names(stored, self.timeline.log.machines if self.timeline else ())

    def _chosen(self) -> list[int]:
        """The indices of the incidents in the stored selection."""
        timeline, wanted = self.timeline, set(self._named(self.selection))
        if timeline is None or not wanted:
            return []
        return [at for at in range(len(timeline.incidents)) if timeline.stretch(at)[:2] in wanted]

    def _selection_changed(self) -> None:
        assert self.timeline is not None
        self.selection = with_digests(self.timeline.stretch(at)[:2] for at in self.panel.selected)
        if self.outcome is not None:
            self.Outputs.selected_data.send(self._selected())

    def _selected(self) -> Table | None:
        chosen = self.panel.selected
        return self.timeline.selected(chosen) if self.timeline and chosen else None

    def _mark(self, stretches: list[Stretch]) -> None:
        marked = self._named(self.normal_stretches)
        new = with_digests(one for one in stretches if tuple(one) not in marked)
        self.set_options(normal_stretches=[*self.normal_stretches, *new])

    def send_outputs(self, outputs: dict[str, Any]) -> None:
        super().send_outputs(outputs | {"Selected Data": self._selected()})

    def send_report(self) -> None:
        super().send_report()
        if (
            self.timeline
            and (omitted := self.timeline.omissions.in_full()) not in self.summary.text()
        ):
            self.report_paragraph(escape(omitted))
        if self.timeline and (trends := _all_trends(self.timeline)):
            self.report_paragraph(escape(f"All trends: {trends}"))
        if self.timeline is not None and (count := len(self.timeline.incidents)):
            table = self.timeline.listed(MOST_REPORTED)
            variables, rows = table.domain.metas, range(len(table))
            lines = [[cell_text_at(table, row, var) for var in variables] for row in rows]
            title = "Incidents" if len(lines) == count else f"The first {len(lines)} incidents"
            self.report_rows(title, [[var.name for var in variables], *lines])
