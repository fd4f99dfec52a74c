from dataclasses import asdict
from functools import partial
from html import escape
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QSplitter
from Orange.base import Model
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..columns.added import added_columns
from ..columns.labels import guess_truth
from ..columns.reading import all_variables, find
from ..estimators.checks import DataError
from ..findings import ranking
from ..findings.outputs import highest_first
from ..findings.reach import Reach
from ..learners import KnownAnomaly
from ..model.anomaly_model import AnomalyModel, model_behind
from .base.background import BackgroundWidget, Job, Outcome
from .base.detector import RULES, share_option
from .base.labels import Labels
from .base.options import EXPERT, KINDS, SCORES, THRESHOLD, TRUTH, Choice, Flag, Number
from .base.pu_options import FALSE_ALARMS, false_alarms_option
from .base.scores import score_column_option
from .jobs.ranking import Ranked, Request, rank
from .jobs.report import top_lines
from .panels.columns import ColumnsPanel
from .panels.export import WorkbookButton
from .panels.kinds import KindsPanel, kind_lines
from .panels.ranked import RankedList
from .panels.reasons import ReasonBars
from .plots.histogram import ScoreHistogram

MOST_KINDS_REPORTED = 20


def _amount_columns(widget: "OWOutlierScore") -> dict[str, str]:
    variables = all_variables(widget.data.domain) if widget.data is not None else ()
    ours, model = widget.guessed(added_columns) or (), widget.scoring_model()
    in_text = model.decimal_marks if isinstance(model, AnomalyModel) else ()
    names = [v.name for v in variables if (v.is_continuous and not v.is_time) or v.name in in_text]
    return {"": "None"} | {name: name for name in names if name not in ours}


def _thresholds(widget: "OWOutlierScore") -> dict[str, str]:
    default = "The model's own" if widget.scoring_model() else "Automatic: a share"
    model = widget.scoring_model()
    estimates = isinstance(model, AnomalyModel) and model.quality is not None
    choices = {"model": default, "top": "The top rows", **RULES, "value": "A score"}
    return choices | FALSE_ALARMS if estimates or widget.threshold_from in FALSE_ALARMS else choices


class OWOutlierScore(BackgroundWidget):
    name = "Outlier Score"
    description = "Rank the rows, set the threshold, and see why each row is unusual."
    icon = "icons/OutlierScore.svg"
    priority = 20
    keywords = "anomaly, rank, threshold, explain, reason"

    class Inputs(BackgroundWidget.Inputs):
        model = Input("Model", Model)

    class Outputs:
        data = Output("Data", Table, default=True)
        outliers = Output("Outliers", Table)
        inliers = Output("Inliers", Table)
        selected_data = Output("Selected Data", Table)
        kinds = Output("Kinds", Table)
        model = Output("Model", Model, dynamic=False)

    class Error(BackgroundWidget.Error):
        not_saved = Msg("{}")

    class Information(BackgroundWidget.Information):
        saved = Msg("Saved {}")

    # Row indices, and the number of rows in the table that they were picked from.
    selection = Setting({"rows": [], "of": 0}, schema_only=True)
    # Names of kinds.
    chosen_kinds = Setting([], schema_only=True)
    kinds_aside = Setting([], schema_only=True)
    # By the name of a kind that is set aside: the fields of its `Reach`.
    aside_reaches = Setting({}, schema_only=True)
    column = score_column_option(
        "Used when no Model is connected.", when=lambda widget: widget.model is None
    )
    low_is_anomalous = Flag(
        False,
        "Low values are anomalous",
        "For scores from programs in which lower means more unusual.",
        group=SCORES,
        when=lambda widget: not widget.scoring_model(),
    )
    threshold_from = Choice(
        "model",
        "",
        "Where to cut the ranking. You can also drag the line on the histogram.",
        _thresholds,
        group=THRESHOLD,
        refits=False,
    )
    share = share_option(when=lambda widget: widget.rule() == "share")
    top = Number(
        20,
        "Number of rows to flag",
        "As many as you have time to check, besides any set aside. Equal scores share one flag.",
        (1, 5_000_000),
        group=THRESHOLD,
        when=lambda widget: widget.threshold_from == "top",
        refits=False,
    )
    false_alarms = false_alarms_option()
    threshold = Number(
        0.0,
        "Flag scores above",
        "Rows with a higher score are flagged.",
        (-1e15, 1e15),
        decimals=6,
        group=THRESHOLD,
        when=lambda widget: widget.threshold_from == "value",
        refits=False,
    )
    amount = Choice(
        "",
        "Column to total",
        "Its sum is shown for each kind, and in the report and the workbook.",
        _amount_columns,
        group=KINDS,
        refits=False,
    )
    varied = Flag(
        False,
        "Best of each kind first",
        "Lists one row of every kind before the second of any.",
        group=KINDS,
        refits=False,
    )
    truth = Labels(
        None,
        "",
        "If you know the true anomalies, pick their column and tick the values that mean anomaly.",
        KnownAnomaly,
        lambda widget: widget.guessed(guess_truth),
        "None",
        group=TRUTH,
        refits=False,
    )
    explain = Flag(
        True,
        "Give flagged rows a reason and a kind",
        "Untick it to save time on large tables.",
        group=EXPERT,
        refits=False,
    )

    def __init__(self) -> None:
        self.model: Model | None = None
        self.ranked: Any = None
        self._selected_in: Table | None = None
        super().__init__()

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    def sizeHint(self) -> QSize:
        return QSize(1300, 660)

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
        for splitter, parts, sizes in (
            (plots, (self.histogram, self.kinds, self.reasons), [410, 350, 220]),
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

    def scoring_model(self) -> Model | None:
        name = self.column or self.guessed(ranking.guess_score_column)
        variable = find(self.data.domain, name) if self.data is not None and name else None
        return self.model or (variable and model_behind(variable)) or None

    def rule(self) -> str:
        lacks_model = self.threshold_from == "model" and not self.scoring_model()
        return "share" if lacks_model else self.threshold_from

    def _request(self) -> Request:
        rule = self.rule()
        option = {"value": "threshold", "false-alarms": "false_alarms"}.get(rule, rule)
        return Request(
            rule,
            0 if rule in ("model", "break") else self.form.value(option),
            self.form.value("truth"),
            self.explain,
            self.amount,
            list(self.kinds_aside),
            {name: Reach(**fields) for name, fields in self.aside_reaches.items()},
        )

    def box_notes(self) -> dict[str, str]:
        return {} if self.model is None else {SCORES: f"From the model '{self.model.name}'."}

    def set_options(self, **values: Any) -> None:
        if values.get("threshold_from") == "value" and self.ranked is not None:
            values.setdefault("threshold", self.ranked.threshold)
        super().set_options(**values)

    def _set_aside(self, names: list[str]) -> None:
        """The reach is that of the rows on show, whatever table comes before the next Apply."""
        findings = self.ranked.findings
        reaches = findings.aside.changed_to(names, findings.kinds).reaches
        self.aside_reaches = {name: asdict(reach) for name, reach in reaches.items()}
        self.set_options(kinds_aside=sorted(reaches), chosen_kinds=[])

    def on_done(self, result: Outcome) -> None:
        found = result.result.findings.reaches if result.result else {}
        known = {name: asdict(reach) for name, reach in found.items()} | self.aside_reaches
        self.aside_reaches = {name: known[name] for name in self.kinds_aside if name in known}
        super().on_done(result)

    def job(self) -> Job:
        if not self.data:
            raise DataError("The data has no rows. Check the filters upstream.")
        if self.model is None:
            name = self.column or self.guessed(ranking.guess_score_column)
            score = partial(ranking.by_column, self.data, name, self.low_is_anomalous)
        else:
            score = partial(ranking.by_model, self.data, self.model)
        self.workbook.offer(None)
        return partial(rank, score, self.earlier_result(), self._request())

    def draw(self, result: Ranked | None) -> None:
        earlier, self.ranked = self.ranked, result
        if result is None:
            self.histogram.clear_scores()
        elif not self.histogram.line.moving:
            self.histogram.show_flags(result.ranking.scores, result.threshold)
        if not (earlier and result and earlier.ranking is result.ranking):
            self.columns.show_uses(result.ranking.uses() if result else [], {})
        self.workbook.offer(result.findings if result and self.outcome else None)
        self._list_rows()

    def _list_rows(self) -> None:
        findings = self.ranked and self.ranked.findings
        self.kinds.show_kinds(findings, self.chosen_kinds)
        self.list.show_findings(findings, self.chosen_kinds, self.varied, self.selection["rows"])

    def _show_reasons(self) -> None:
        row = self.list.current
        if row is None:
            self.reasons.say("")
        elif self.ranked.ranking.model is None:
            self.reasons.say("Connect a Model to see reasons and kinds.")
        else:
            source = self.ranked.ranking
            self.reasons.explain(source.model, source.table[row : row + 1], row + 1)

    def _rows_selected(self, rows: list[int]) -> None:
        self.selection = {"rows": rows, "of": len(self.ranked.ranking.table)}
        self._show_reasons()
        self._send_selected()

    def _kinds_chosen(self, names: list[str]) -> None:
        self.chosen_kinds, self.selection = names, self.selection | {"rows": []}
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
        chosen = self.ranked.findings.of_kinds(self.chosen_kinds)
        return (
            highest_first(outputs["Data"], self.ranked.ranking.scores, chosen)
            if chosen.any()
            else None
        )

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
        self.report_rows("Highest scores", top_lines(findings))
        self.report_plot(self.histogram.scene())

    def onDeleteWidget(self) -> None:
        self.reasons.shutdown()
        self.list.cancel()
        super().onDeleteWidget()
