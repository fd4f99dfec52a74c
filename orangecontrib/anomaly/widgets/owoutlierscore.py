from dataclasses import asdict, replace
from functools import partial
from html import escape
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QSplitter, QTabWidget
from Orange.base import Model
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..estimators.checks import DataError
from ..findings.kind_names import ByKind, stored_name
from ..findings.score_sources import by_column, by_model
from ..findings.workbook import FindingsWorkbook
from .base.background import BackgroundWidget, Job, Outcome
from .panels.columns import ColumnsPanel
from .panels.export import WorkbookButton
from .plots.histogram import ScoreHistogram
from .ranking.job import ListedRows, RankingResult, rank
from .ranking.kinds import KindsPanel, kind_lines
from .ranking.options import RankingWidget
from .ranking.ranked_list import RankedList
from .ranking.reason_bars import ReasonBars
from .ranking.report import top_lines

MOST_KINDS_REPORTED = 20


class OWOutlierScore(RankingWidget):
    """The widget that ranks rows, sets the threshold, and explains what is flagged."""

    name = "Outlier Score"
    description = "Rank the rows, set the threshold, and see why each row is unusual."
    icon = "icons/OutlierScore.svg"
    priority = 20
    keywords = "anomaly, rank, threshold, explain, reason"

    class Inputs(BackgroundWidget.Inputs):
        model = Input("Model", Model)

    class Outputs:
        data = Output("Data", Table)
        outliers = Output("Outliers", Table, explicit=True)
        inliers = Output("Inliers", Table, explicit=True)
        selected_data = Output("Selected Data", Table, explicit=True)
        kinds = Output("Kinds", Table, explicit=True)
        model = Output("Model", Model, default=True, dynamic=False)

    class Error(BackgroundWidget.Error):
        not_saved = Msg("{}")

    class Information(BackgroundWidget.Information):
        saved = Msg("Saved {}")

    # Row indices, and the number of rows in the table that they were picked from.
    selection = Setting({"rows": [], "of": 0}, schema_only=True)
    # Names of kinds, as `stored_name` gives them.
    chosen_kinds = Setting([], schema_only=True)

    def __init__(self) -> None:
        self.ranked: Any = None
        self._listed_before: ListedRows | None = None
        self._selected_in: Table | None = None
        super().__init__()

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    def sizeHint(self) -> QSize:
        return QSize(1260, 660)

    def build(self) -> None:
        self.list, self.kinds, self.workbook = RankedList(), KindsPanel(), WorkbookButton()
        self.rows, self.view = self.list.rows, self.list.view
        self.list.selected.connect(self._rows_selected)
        self.list.bar.addWidget(self.workbook)
        self.kinds.chosen.connect(self._kinds_chosen)
        self.kinds.set_aside.connect(self._set_aside)
        self.workbook.saved.connect(
            lambda path: (self.Error.not_saved.clear(), self.Information.saved(path))
        )
        self.workbook.failed.connect(
            lambda text: (self.Information.saved.clear(), self.Error.not_saved(text))
        )
        page, plots = QSplitter(Qt.Vertical), QSplitter(Qt.Horizontal)
        self.histogram = self.add_plot(ScoreHistogram(movable=True), "Ranking", page)
        self.histogram.moved.connect(self._threshold_moved)
        self.histogram.dropped.connect(
            lambda value: self.set_options(threshold_from="value", threshold=value)
        )
        self.reasons = self.add_plot(ReasonBars(), "Ranking", page)
        self.reasons.worded.connect(self.list.reason.setText)
        self.list.relisted.connect(self._show_reasons)
        charts = QTabWidget()
        charts.addTab(self.histogram, "All scores")
        charts.addTab(self.reasons, "What sets the row apart")
        for splitter, parts, sizes in (
            (plots, (charts, self.kinds), [420, 580]),
            (page, (plots, self.list), [900, 1100]),
        ):
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes(sizes)
        self.columns = ColumnsPanel()
        self.tabs.addTab(self.columns, "Columns")

    def inputs_changed(self) -> None:
        if self.data is not None:
            earlier, self._selected_in = self._selected_in, self.data
            same_rows = earlier is None or np.array_equal(earlier.ids, self.data.ids)
            if not same_rows or self.selection["of"] != len(self.data):
                self.selection = {"rows": [], "of": len(self.data)}

    def set_options(self, **values: Any) -> None:
        if values.get("threshold_from") == "value" and self.ranked is not None:
            values.setdefault("threshold", self.ranked.threshold)
        super().set_options(**values)

    def _set_aside(self, names: list[str]) -> None:
        """The limits come from the rows on show, whatever table comes before the next Apply."""
        findings = self.ranked.findings
        aside_limits = findings.aside.changed_to(names, findings.kinds).limits
        self.aside_reaches = {
            stored_name(name): asdict(replace(limits, is_assumed=False))
            for name, limits in aside_limits.items()
        }
        self.set_options(kinds_aside=sorted(self.aside_reaches), chosen_kinds=[])

    def on_done(self, result: Outcome) -> None:
        found = result.result.findings.aside_limits if result.result else {}
        known = {name: asdict(limits) for name, limits in found.items()} | self.aside_reaches
        self.aside_reaches = {name: known[name] for name in self.kinds_aside if name in known}
        super().on_done(result)

    def job(self) -> Job:
        if not self.data:
            raise DataError("The data has no rows. Check the filters upstream.")
        if self.model is None:
            score = partial(by_column, self.data, self.score_column(), self.low_is_anomalous)
        else:
            score = partial(by_model, self.data, self.model)
        self.workbook.offer(None)
        return partial(rank, score, self.earlier_result(), self.request(), self._listed_before)

    def draw(self, result: RankingResult | None) -> None:
        earlier, self.ranked = self.ranked, result
        self._listed_before = result.listed_rows if result else self._listed_before
        if result is None:
            self.histogram.clear_scores()
        elif not self.histogram.line.moving:
            self.histogram.show_flags(result.ranking.scores, result.threshold)
        if not (earlier and result and earlier.ranking is result.ranking):
            self.columns.show_uses(result.ranking.uses() if result else [], {})
        self.workbook.offer(FindingsWorkbook(result.findings) if result and self.outcome else None)
        self._list_rows()

    def _chosen(self) -> ByKind[None]:
        return ByKind(dict.fromkeys(self.chosen_kinds))

    def _list_rows(self) -> None:
        findings = self.ranked and self.ranked.findings
        self.kinds.show_kinds(findings, self._chosen())
        self.list.show_findings(findings, self._chosen(), self.varied, self.selection["rows"])

    def _show_reasons(self) -> None:
        row = self.list.current
        if row is None:
            self.reasons.say("")
        elif not self.ranked.ranking.follows_threshold[row]:
            # The finding does not rest on the score, so the score has no parts to show.
            self.reasons.say(reason := self.ranked.findings.reason(row))
            self.list.reason.setText(f"Row {row + 1:,}: {reason}")
        elif self.ranked.ranking.model is None:
            self.reasons.say(self.ranked.ranking.how_to_get_reasons)
        else:
            self.reasons.explain(self.ranked.ranking, row)

    def _rows_selected(self, rows: list[int]) -> None:
        self.selection = {"rows": rows, "of": len(self.ranked.ranking.table)}
        self._show_reasons()
        self._send_selected()

    def _kinds_chosen(self, names: list[str]) -> None:
        self.chosen_kinds = [stored_name(name) for name in names]
        self.selection = self.selection | {"rows": []}
        self._list_rows()
        self._send_selected()

    def _send_selected(self) -> None:
        if self.outcome is not None:
            self.Outputs.selected_data.send(self._selected(self.outcome.outputs))

    def _selected(self, outputs: dict[str, Any]) -> Table | None:
        """The selected rows or, with none, those of the selected kinds."""
        if not outputs:
            return None
        if rows := self.selection["rows"]:
            return outputs["Data"][rows]
        findings = self.ranked.findings
        chosen = findings.order[findings.of_kinds(self._chosen())[findings.order]]
        return outputs["Data"][chosen] if len(chosen) else None

    def send_outputs(self, outputs: dict[str, Any]) -> None:
        super().send_outputs(outputs | {"Selected Data": self._selected(outputs)})

    def _threshold_moved(self, threshold: float) -> None:
        if self.ranked is not None:
            self.summary.setText("\n".join(self.ranked.summary(threshold)))

    def send_report(self) -> None:
        if self.ranked is None:
            return
        findings = self.ranked.findings
        for heading, text in findings.account().items():
            self.report_paragraph(heading, escape(text))
        for line in (
            *self.ranked.summary(findings.threshold)[1:],
            *(self.outcome or Outcome()).notes,
        ):
            self.report_paragraph(escape(line))
        if findings.kinds:
            self.report_rows("Kinds", kind_lines(findings)[: MOST_KINDS_REPORTED + 1])
        self.report_rows("The first rows", top_lines(findings))
        self.report_plot(self.histogram.scene())

    def onDeleteWidget(self) -> None:
        self.reasons.shutdown()
        self.list.explainer.shutdown()
        self.list.cancel()
        super().onDeleteWidget()
