from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QSplitter
from Orange.base import Model
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..estimators.checks import DataError
from ..learners import KnownAnomaly, ranking
from ..learners.columns.reading import all_variables, find
from ..learners.columns.wording import number_text
from ..learners.labels import guess_truth
from ..learners.model import model_behind
from .base.background import BackgroundWidget, Job
from .base.detector import share_option
from .base.labels import Labels
from .base.options import EXPERT, SCORES, THRESHOLD, TRUTH, Choice, Flag, Number
from .base.pu_options import FALSE_ALARMS, false_alarms_option
from .jobs.ranking import Cut, Ranked, rank
from .panels.columns import ColumnsPanel
from .panels.reasons import ReasonBars
from .panels.rows import RowsModel, row_view, select_positions, selected_positions
from .plots.histogram import ScoreHistogram


def _score_columns(widget: "OWOutlierScore") -> dict[str, str]:
    variables = all_variables(widget.data.domain) if widget.data is not None else ()
    names = {var.name: var.name for var in variables if var.is_continuous}
    return {"": f"Automatic: {widget.guessed(ranking.guess_score_column) or 'none found'}", **names}


def _thresholds(widget: "OWOutlierScore") -> dict[str, str]:
    own = "The model's own" if widget.scoring_model() else "Automatic: a share"
    estimates = getattr(widget.scoring_model(), "quality", None) is not None
    choices = {"model": own, "share": "A share of the rows", "value": "A score"}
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
        model = Output("Model", Model, dynamic=False)

    # Row indices, and the number of rows in the table that they were picked from.
    selection = Setting({"rows": [], "of": 0}, schema_only=True)
    column = Choice(
        "",
        "Column of scores",
        "Used when no Model is connected.",
        _score_columns,
        group=SCORES,
        when=lambda widget: widget.model is None,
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
    share = share_option(when=lambda widget: widget.cut().share is not None)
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
        "Give flagged rows a Reason column",
        "Untick it to save time on large tables.",
        group=EXPERT,
        refits=False,
    )

    def __init__(self) -> None:
        self.model: Model | None = None
        self.ranked: Any = None
        self._selected_in: Table | None = None
        self._listing = False
        super().__init__()

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    def sizeHint(self) -> QSize:
        return QSize(1100, 640)

    def build(self) -> None:
        self.rows = RowsModel(
            {
                "Score": lambda row: number_text(self.ranked.scores[row], 4),
                "Outlier": lambda row: self.ranked.flag_text(row),
                "Reason": lambda row: self.ranked.reason_text(row),
            }
        )
        self.view = row_view(self.rows)
        self.view.selectionFinished.connect(self._rows_selected)
        page, plots = QSplitter(Qt.Vertical), QSplitter(Qt.Horizontal)
        self.histogram = self.add_plot(ScoreHistogram(movable=True), "Ranking", page)
        self.histogram.moved.connect(self._threshold_moved)
        self.histogram.dropped.connect(
            lambda value: self.set_options(threshold_from="value", threshold=value)
        )
        self.reasons = self.add_plot(ReasonBars(), "Ranking", page)
        for splitter, parts in (
            (plots, (self.histogram, self.reasons)),
            (page, (plots, self.view)),
        ):
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes([1000, 1000])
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

    def cut(self) -> Cut:
        if self.threshold_from == "value":
            return Cut(value=self.threshold)
        if self.threshold_from in FALSE_ALARMS:
            return Cut(false_alarms=self.form.value("false_alarms"))
        by_model = self.threshold_from == "model" and self.scoring_model()
        return Cut(share=None if by_model else self.share / 100)

    def box_notes(self) -> dict[str, str]:
        return {} if self.model is None else {SCORES: f"From the model '{self.model.name}'."}

    def set_options(self, **values: Any) -> None:
        if values.get("threshold_from") == "value" and self.ranked is not None:
            values.setdefault("threshold", self.ranked.threshold)
        super().set_options(**values)

    def job(self) -> Job:
        if not self.data:
            raise DataError("The data has no rows. Check the filters upstream.")
        if self.model is None:
            name = self.column or self.guessed(ranking.guess_score_column)
            score = partial(ranking.by_column, self.data, name, self.low_is_anomalous)
        else:
            score = partial(ranking.by_model, self.data, self.model)
        truth = self.form.value("truth")
        return partial(rank, score, self.earlier_result(), self.cut(), truth, self.explain)

    def draw(self, result: Ranked | None) -> None:
        relist = result is None or self.ranked is None or result.order is not self.ranked.order
        self.ranked = result
        if result is None:
            self.histogram.clear_scores()
        elif not self.histogram.line.moving:
            self.histogram.show_flags(result.scores, result.threshold)
        if relist:
            self._list_rows()
        self.rows.leading_changed()

    def _list_rows(self) -> None:
        self._listing = True
        if self.ranked is None:
            self.rows.show_rows(None, np.empty(0, int))
        else:
            self.rows.show_rows(self.ranked.ranking.table, self.ranked.order)
            self.view.resizeColumnsToContents()
            self.view.setColumnWidth(2, 320)
            self.view.setColumnHidden(2, self.ranked.ranking.model is None)
            selected = np.isin(self.ranked.order, self.selection["rows"])
            select_positions(self.view, np.flatnonzero(selected))
        self._listing = False
        self.columns.show_uses(self.ranked.ranking.uses() if self.ranked else [], {})
        self._show_reasons()

    def _show_reasons(self) -> None:
        positions = selected_positions(self.view)
        if self.ranked is None:
            self.reasons.say("")
        elif self.ranked.ranking.model is None:
            self.reasons.say("Connect a Model to see reasons.")
        else:
            position = int(positions[0]) if len(positions) else 0
            row, source = int(self.ranked.order[position]), self.ranked.ranking
            self.reasons.explain(source.model, source.table[row : row + 1], position + 1)

    def _rows_selected(self) -> None:
        if self._listing or self.ranked is None:
            return
        rows = np.sort(self.ranked.order[selected_positions(self.view)])
        self.selection = {"rows": rows.tolist(), "of": len(self.ranked.order)}
        self._show_reasons()
        if self.outcome is not None:
            self.Outputs.selected_data.send(self._selected(self.outcome.outputs))

    def _selected(self, outputs: dict[str, Any]) -> Table | None:
        rows = self.selection["rows"]
        return outputs["Data"][rows] if rows and outputs else None

    def send_outputs(self, outputs: dict[str, Any]) -> None:
        super().send_outputs(outputs | {"Selected Data": self._selected(outputs)})

    def _threshold_moved(self, threshold: float) -> None:
        if self.ranked is not None:
            self.summary.setText("\n".join(self.ranked.summary(threshold)))

    def send_report(self) -> None:
        super().send_report()
        if self.ranked is not None:
            self.report_rows("Highest scores", self.rows.report_rows(20, 10))

    def onDeleteWidget(self) -> None:
        self.reasons.shutdown()
        super().onDeleteWidget()
