"""The base of the widgets that fit something."""

from html import escape
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ...columns.added import carried_choices
from ...columns.formatting.wording import number_text, percent
from ...columns.lookup import all_variables
from ...columns.roles.choice import ColumnUse, Overrides, UnusableColumns, combined_choices
from ...columns.roles.labels import KnownRows, normal_index, truth_class
from ...columns.roles.reading import TableReading
from ...estimators.threshold import BREAK
from ...findings.false_alarms import false_alarm_lines, odd_known_cautions
from ...findings.outputs import outliers
from ...findings.roles import reading_line
from ...learners.pu_chain import Chain
from ...model.unchecked import Omissions
from ...training.fit import Fit
from ...training.learner import AnomalyLearner
from ...training.one_class import OneClassLearner
from ..base.background import BackgroundWidget, Outcome
from ..base.controls import plain_label
from ..base.options import CLASS, EXPERT, Choice, Text
from ..panels.columns import ColumnsPanel

NORMAL_CLASS = (
    "Among equals, the first. All other values count as anomalies. Connect the data here to see or "
    "change the choice."
)
NO_BREAK = (
    "Nothing stands out in what was checked: there may be no anomaly, or none that this method "
    "sets apart. The highest rows are shown all the same."
)


def headline(scores: np.ndarray, threshold: float, omissions: Omissions) -> str:
    """How many rows are flagged and, on the next line, what was not checked."""
    count = int(np.count_nonzero(scores > threshold))
    return (
        f"{count:,} of {len(scores):,} rows are flagged ({percent(count / len(scores))}): "
        f"their score is above {number_text(threshold, 4)}.\n"
        f"{omissions.sentence(any_flagged=bool(count))}"
    ).rstrip()


def _class_values(widget: "FittingWidget") -> dict[str, str]:
    class_var = None if widget.data is None else truth_class(widget.data.domain)
    if class_var is None:
        return {"": "The most frequent"}
    automatic = widget.chain.normal_value or class_var.values[normal_index(widget.data, None)]
    return {"": f"Automatic: {automatic}"} | {value: value for value in class_var.values}


class LearnerOutputs:
    """The outputs of a widget that sends a learner.

    A drag links the free input that a default output fits, unless that widget's own default
    input is free too. So Data goes to plots and tables, and no side output ever competes.
    """

    data = Output("Data", Table)
    learner = Output("Learner", Learner, default=True, dynamic=False)
    model = Output("Model", Model, default=True, dynamic=False)


class FittingWidget(BackgroundWidget, openclass=True):  # type: ignore[call-arg]
    """A widget with the Known Normal input and the Columns tab. Its result has a `training`.

    A widget with a Learner output also implements `create_learner`.
    """

    class Inputs(BackgroundWidget.Inputs):
        known_normal = Input("Known Normal", Table, explicit=True)

    # What PU widgets upstream have decided. Only PU widgets take it up.
    chain = Chain()
    use_columns = Setting({}, schema_only=True)
    normal_value = Choice(
        "",
        "Class value that means normal",
        "In Test & Score and Predictions, and where rows are revealed from the class, every other "
        "value counts as an anomaly.",
        _class_values,
        group=CLASS,
        when=lambda widget: widget.data is None or truth_class(widget.data.domain),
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

    def box_notes(self) -> dict[str, str]:
        is_open = self.data is None and self.sends_learner and not self.normal_value
        return {CLASS: NORMAL_CLASS} if is_open else {}

    def upstream_choices(self) -> Overrides:
        return self.guessed(carried_choices) or {}

    def fit_settings(self) -> list[Any]:
        return [*super().fit_settings(), self.use_columns]

    def arguments(self) -> dict[str, Any]:
        """The learner's arguments."""
        choices = combined_choices(self.upstream_choices(), self.use_columns)
        shared = {"known_normal": self.known_rows, "use_columns": choices or None}
        return {"normal_value": None} | self.form.arguments() | shared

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
    threshold = fit.model.threshold
    data = TableReading(data, learner.use_columns, fit.training.uses).passed_on(data)
    outputs = {"Data": data, "Outliers": outliers(data, fit)}
    outputs |= {"Learner": learner, "Model": fit.model}
    lines = [headline(fit.scores, threshold, fit.omissions), *summary, *_class_lines(fit, learner)]
    if learner.params.get("contamination") == BREAK and not len(outputs["Outliers"]):
        lines.insert(1, NO_BREAK)
    return Outcome(outputs, lines, list(fit.cautions), list(fit.notes), fit)


def detector_outcome(
    fit: Fit, learner: OneClassLearner, data: Table, summary: list[str]
) -> Outcome:
    outcome = fit_outcome(fit, learner, data, [*false_alarm_lines(fit, learner), *summary])
    outcome.cautions.extend(odd_known_cautions(fit, learner))
    return outcome


def _class_lines(fit: Fit, learner: AnomalyLearner) -> list[str]:
    """With two class values the control says it all."""
    table, normal = fit.training.table, fit.model.normal_index
    class_var = truth_class(table.domain)
    if class_var is None or class_var != fit.model.class_var or len(class_var.values) == 2:
        return []
    line = (
        f"In Test & Score, '{class_var.values[normal]}' counts as normal and the other values of "
        f"'{class_var.name}' as anomalies. Pick it as the target class there."
    )
    if learner.source() is None and np.mean(normal == table.Y) < 0.5:
        line += (
            " Those others are most of the rows, which a detector takes for normal: for a fair "
            "test, connect the normal rows to Known Normal."
        )
    return [line]
