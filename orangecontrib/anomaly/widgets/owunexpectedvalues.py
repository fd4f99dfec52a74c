from functools import partial
from typing import Any

from AnyQt.QtCore import QSize
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg, Output

from ..answers.records import salt_of
from ..answers.undo import UndoStack
from ..cleaning.corrections.corrected_file import CorrectedFile
from ..cleaning.corrections.decisions import Decision, decide, for_group
from ..cleaning.corrections.resolution import Resolution
from ..cleaning.corrections.suggestions import Group
from ..cleaning.corrections.values import Value
from ..cleaning.corrections.wording import DECISION_TITLES, decision_lines
from ..columns.roles.choice import Overrides
from ..learners import UnexpectedValuesLearner
from ..storage.decisions import seal_decisions
from ..storage.workflows import keep_threshold
from .base.background import Job
from .base.column_list import ColumnList
from .base.options import EXPERT, FEATURES, Flag
from .cleaning.correcting import CorrectingPanel
from .cleaning.decisions import DecisionsPanel
from .cleaning.job import CorrectionRequest, UnexpectedValuesFit, check_values
from .cleaning.saving import CorrectedFileButton
from .cleaning.suggestions import TITLES, group_line
from .fitting.detector import DETECTOR_RULES, false_alarm_rate_option, threshold_options
from .fitting.widget import FittingWidget, LearnerOutputs

MOST_REPORTED = 20


class OWUnexpectedValues(FittingWidget):
    """The Unexpected Values widget, which finds odd cells and lets the analyst correct them."""

    name = "Unexpected Values"
    description = "Find the values that are wrong, see what was expected, and correct them."
    icon = "icons/UnexpectedValues.svg"
    priority = 14
    keywords = "context, cell, audit, cleaning, correct, fix, typo, group, peers, outlier, anomaly"

    class Outputs(LearnerOutputs):
        outliers = Output("Outliers", Table, explicit=True)
        cells = Output("Cells", Table, explicit=True)
        corrected = Output("Corrected Data", Table, explicit=True)
        changes = Output("Changes", Table, explicit=True)

    class Error(FittingWidget.Error):
        not_saved = Msg("{}")

    class Information(FittingWidget.Information):
        saved = Msg("Saved {}")

    check = ColumnList([], "Check", "Tick the columns whose values may be wrong.", group=FEATURES)
    given = ColumnList(
        [], "Compare within", "Tick the columns that say what to expect.", group=FEATURES
    )
    threshold_from, contamination = threshold_options(lambda widget: DETECTOR_RULES)
    # Misspelt cells are scored just above the cut, so the rate is a part of the fit.
    false_alarm_rate = false_alarm_rate_option(refits=True)
    to_numbers = Flag(
        True,
        "Corrected numbers are numeric",
        "In Corrected Data, a column of texts that your changes have made all numbers is numeric.",
        group=EXPERT,
        argument=None,
        refits=False,
    )
    # The list is replaced at each step, and never changed in place.
    decisions = Setting([], schema_only=True)
    only_rows = Setting(False, schema_only=True)
    only_columns = Setting(False, schema_only=True)

    def __init__(self) -> None:
        self.checked: Any = None
        self.resolution: Any = None
        self._undo_stack = UndoStack[Decision]()
        self._sent: dict[str, Any] = {}
        super().__init__()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        super().migrate_settings(settings, version)
        keep_threshold(settings, version)
        seal_decisions(settings)

    def upstream_choices(self) -> Overrides:
        """A column that is ticked here is used, even if it is ignored upstream."""
        ticked, choices = {*self.check, *self.given}, super().upstream_choices()
        return {name: role for name, role in choices.items() if role or name not in ticked}

    def sizeHint(self) -> QSize:
        return QSize(1260, 640)

    def box_notes(self) -> dict[str, str]:
        return super().box_notes() | {FEATURES: "With nothing ticked, all columns count."}

    def build(self) -> None:
        self.panel, self.decisions_list = CorrectingPanel(), DecisionsPanel()
        self.add_plot(self.panel.detail.peers, "Cells", self.panel)
        self.tabs.addTab(self.decisions_list, "Decisions")
        self.panel.decided.connect(self._decide)
        self.panel.undone.connect(self._undo)
        self.panel.redone.connect(lambda: self._step(self._undo_stack.redo(self.decisions)))
        self.decisions_list.revised.connect(self._revise)
        self.decisions_list.picked.connect(self._look_at)
        for name in ("only_rows", "only_columns"):
            box = getattr(self.panel, name)
            box.setChecked(getattr(self, name))
            box.toggled.connect(partial(setattr, self, name))
        self.corrected_file = CorrectedFileButton()
        self.corrected_file.saved.connect(
            lambda text: (self.Error.not_saved.clear(), self.Information.saved(text))
        )
        self.corrected_file.failed.connect(
            lambda text: (self.Information.saved.clear(), self.Error.not_saved(text))
        )
        self.controlArea.layout().addWidget(self.corrected_file)
        self.panel.view.setFocus()

    def inputs_changed(self) -> None:
        super().inputs_changed()
        self._undo_stack, self._salt = UndoStack(), salt_of(self.decisions)

    def create_learner(self, **arguments: Any) -> UnexpectedValuesLearner:
        return UnexpectedValuesLearner(**arguments)

    def job(self) -> Job:
        settings = [o.stored(self) for o in self.form.options if o.name != "to_numbers"]
        request = CorrectionRequest(self.decisions, self._salt, self.to_numbers, settings)
        return partial(check_values, self.learner(), self.data, self.earlier_result(), request)

    def draw(self, result: UnexpectedValuesFit | None) -> None:
        self.checked, resolution = result, result.resolution if result else None
        if result and result.listing and resolution and resolution.decisions is not self.decisions:
            resolution = result.listing.resolver.resolve(self.decisions)
        self.resolution = resolution
        self.panel.show_checked(result, resolution)
        self.decisions_list.show_resolution(resolution)
        self.corrected_file.offer(CorrectedFile(resolution) if resolution else None)
        can_undo = bool(resolution and (self._undo_stack.can_undo or resolution.made_here))
        self.panel.undo_button.setEnabled(can_undo)
        self.panel.redo_button.setEnabled(bool(resolution) and self._undo_stack.can_redo)

    def send_outputs(self, outputs: dict[str, Any]) -> None:
        """A decision must not make the widgets on the other outputs start again."""
        for output in vars(self.Outputs).values():
            value = outputs.get(output.name)
            if value is None or value is not self._sent.get(output.name):
                output.send(value)
        self._sent = outputs

    def _decide(self, cells: Group, action: str, typed: Value | None, is_rule: bool | None) -> None:
        decision = decide(self.checked.finder, cells, action, self._salt, typed)
        if is_rule is not None:
            decision = for_group(decision, cells, is_rule)
        self._revise([*self.decisions, decision])

    def _revise(self, decisions: list[Decision]) -> None:
        self._undo_stack.record(self.decisions, decisions)
        self._set_decisions(decisions)

    def _undo(self) -> None:
        """Of the decisions from a saved workflow, it takes back only those on this table's rows."""
        self._step(self._undo_stack.undo(self.decisions, self.resolution.made_here[-1:]))

    def _step(self, decisions: list[Decision]) -> None:
        """An undo or a redo shows the cell that it concerns."""
        before = self.resolution
        self._set_decisions(decisions)
        if cell := before.first_difference(self.resolution):
            self.panel.go_to(cell)

    def _set_decisions(self, decisions: list[Decision]) -> None:
        self.decisions = decisions
        self.draw(self.checked)
        self.commit.deferred()

    def _look_at(self, row: int, column: str) -> None:
        self.tabs.setCurrentWidget(self.panel)
        self.panel.go_to((row, column))
        self.panel.view.setFocus()

    def send_report(self) -> None:
        super().send_report()
        if self.checked is None:
            return
        oddest = list(self.checked.cells)[:MOST_REPORTED]
        rows = [[f"{row + 1:,}", self.checked.reason(row)] for row in oddest]
        self.report_rows("The oddest rows", [["Row", "Reason"], *rows])
        resolution: Resolution | None = self.resolution
        if resolution and (groups := resolution.suggestions.groups[:MOST_REPORTED]):
            lines = [group_line(resolution, place) for place in range(len(groups))]
            self.report_rows("The largest groups", [TITLES, *lines])
        if resolution and resolution.decisions:
            self.report_rows("Decisions", [DECISION_TITLES, *decision_lines(resolution)])
