"""The base of the widgets that fit something."""

from html import escape
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ...columns.added import carried_choices, with_choices
from ...columns.choice import ColumnUse, Overrides, UnusableColumns
from ...columns.labels import KnownRows
from ...columns.reading import all_variables
from ...columns.wording import number_text, percent
from ...estimators.threshold import BREAK
from ...findings.outputs import outliers
from ...findings.roles import combined_choices, reading_line
from ...learners.base import AnomalyLearner
from ...learners.fit import Fit
from ..panels.columns import ColumnsPanel
from .background import BackgroundWidget, Outcome
from .controls import plain_label
from .options import EXPERT, Choice, Text

NO_BREAK = (
    "Nothing stands out: there may be no anomaly, or none that this method sets apart. "
    "The highest rows are shown all the same."
)


def flagged_line(scores: np.ndarray, threshold: float) -> str:
    count = int(np.count_nonzero(scores > threshold))
    return (
        f"{count:,} of {len(scores):,} rows are flagged ({percent(count / len(scores))}): "
        f"their score is above {number_text(threshold, 4)}."
    )


def _class_values(widget: "FittingWidget") -> dict[str, str]:
    has_class = widget.data is not None and widget.data.domain.has_discrete_class
    values = widget.data.domain.class_var.values if has_class else ()  # type: ignore[union-attr]
    return {"": "The most frequent", **dict(zip(values, values, strict=True))}


class LearnerOutputs:
    data = Output("Data", Table, default=True)
    learner = Output("Learner", Learner, dynamic=False)
    model = Output("Model", Model, dynamic=False)


class FittingWidget(BackgroundWidget, openclass=True):  # type: ignore[call-arg]
    """Has the Known Normal input and the Columns tab. Its result has a `training`.

    A widget with a Learner output also implements `create_learner`.
    """

    class Inputs(BackgroundWidget.Inputs):
        known_normal = Input("Known Normal", Table, explicit=True)

    use_columns = Setting({}, schema_only=True)
    normal_value = Choice(
        "",
        "Class value that means normal",
        "Which value of the class stands for normal rows in Test & Score.",
        _class_values,
        group=EXPERT,
        last=True,
    )

    learner_name = Text(
        "",
        "Name",
        "What Test & Score and other widgets call it.",
        group=EXPERT,
        when=lambda widget: widget.sends_learner,
        argument=None,
        last=True,
    )

    def __init__(self) -> None:
        self.preprocessor: Preprocess | None = None
        self.known_table: Table | None = None
        self.known_rows: KnownRows | None = None
        self.columns = ColumnsPanel(lambda choices: self.set_options(use_columns=choices))
        self.reading = plain_label()
        super().__init__()
        layout = self.mainArea.layout()
        layout.insertWidget(layout.indexOf(self.tabs), self.reading)
        self.tabs.addTab(self.columns, "Columns")

    @Inputs.known_normal
    def set_known_normal(self, table: Table | None) -> None:
        self.known_table = table

    def inputs_changed(self) -> None:
        table = self.known_table
        self.known_rows = None if table is None else KnownRows.beside(table, self.data)
        variables = () if self.data is None else all_variables(self.data.domain)
        self.columns.model.text_columns = {var.name for var in variables if not var.is_continuous}
        self._show_uses([])

    def _show_uses(self, uses: list[ColumnUse]) -> None:
        self.columns.show_uses(uses, self.use_columns)
        self.reading.setText(reading_line(uses))

    def upstream_choices(self) -> Overrides:
        return self.guessed(carried_choices) or {}

    def fit_settings(self) -> list[Any]:
        return [*super().fit_settings(), self.use_columns]

    def arguments(self) -> dict[str, Any]:
        """The learner's arguments."""
        choices = combined_choices(self.upstream_choices(), self.use_columns)
        shared = {"known_normal": self.known_rows, "use_columns": choices or None}
        return self.form.arguments() | shared

    @property
    def sends_learner(self) -> bool:
        return isinstance(self.Outputs, LearnerOutputs)

    def create_learner(self, **arguments: Any) -> AnomalyLearner:
        raise NotImplementedError

    def learner(self, **changes: Any) -> Any:
        arguments = self.arguments() | {"preprocessors": self.preprocessor} | changes
        learner = self.create_learner(**arguments)
        learner.name = self.learner_name or learner.name
        return learner

    def idle(self) -> Outcome:
        if not self.sends_learner:
            return super().idle()
        note = "Connect a table to the Data input for scores. The Learner output works without."
        return Outcome({"Learner": self.learner()}, notes=[note])

    def on_done(self, result: Outcome) -> None:
        super().on_done(result)
        uses = self.columns.uses if result.result is None else result.result.training.uses
        self._show_uses(uses)

    def on_exception(self, ex: Exception) -> None:
        super().on_exception(ex)
        if isinstance(ex, UnusableColumns):
            self._show_uses(ex.uses)

    def send_report(self) -> None:
        super().send_report()
        if self.columns.uses:
            self.report_paragraph(escape(self.reading.text()))
            self.report_rows("Columns", self.columns.report_rows())


def fit_outcome(fit: Fit, learner: AnomalyLearner, data: Table, summary: list[str]) -> Outcome:
    """The outputs and messages that every fitted model gives."""
    threshold, data = fit.model.threshold, with_choices(data, learner.use_columns)
    outputs = {"Data": data, "Outliers": outliers(data, fit)}
    outputs |= {"Learner": learner, "Model": fit.model}
    lines = [flagged_line(fit.scores, threshold), *summary]
    if learner.params.get("contamination") == BREAK and not len(outputs["Outliers"]):
        lines.insert(1, NO_BREAK)
    return Outcome(outputs, lines, list(fit.cautions), list(fit.notes), fit)
