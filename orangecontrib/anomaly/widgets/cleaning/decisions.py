"""The Decisions tab: all that was decided, and how it stands in this table."""

from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ...cleaning.corrections.decisions import Decision
from ...cleaning.corrections.effects import Effect
from ...cleaning.corrections.resolution import Resolution
from ...cleaning.corrections.wording import DECISION_TITLES, decision_lines
from ..panels.rows import selected_positions
from ..panels.texts import TextTable


class DecisionsPanel(QWidget):
    """The table of decisions, with the buttons that forget them or make them rules."""

    # All the decisions, as they are to be.
    revised = Signal(object)
    # A row and a column to look at.
    picked = Signal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self._resolution: Resolution | None = None
        self._effects: list[Effect] = []
        self.table = TextTable()
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self.table.activated.connect(lambda index: self._pick(self._effects[index.row()]))
        self.rule_button = QPushButton(autoDefault=False, clicked=self._toggle_rule)
        self.rule_button.setToolTip("A rule makes a group's change in later files too.")
        self.forget_button = QPushButton("Forget", autoDefault=False, clicked=self._forget)
        self.forget_button.setToolTip("Take the selected decisions out of the workflow.")
        layout, buttons = QVBoxLayout(self), QHBoxLayout()
        buttons.addWidget(self.rule_button)
        buttons.addWidget(self.forget_button)
        buttons.addStretch()
        layout.addWidget(self.table)
        layout.addLayout(buttons)
        self._offer()

    def show_resolution(self, resolution: Resolution | None) -> None:
        """Filling the list waits until it is in view."""
        if resolution is not self._resolution:
            self._resolution = resolution
            if self.isVisible():
                self.fill()

    def showEvent(self, event: object) -> None:
        self.fill()
        super().showEvent(event)

    def fill(self) -> None:
        """Lists the decisions that could not be applied first, and then the latest."""
        resolution = self._resolution
        effects, lines = (
            (resolution.effects, decision_lines(resolution)) if resolution else ([], [])
        )
        order = sorted(range(len(effects)), key=lambda at: (not effects[at].is_troubled, -at))
        self.table.clearSelection()
        self._effects = [effects[at] for at in order]
        troubled = range(sum(effect.is_troubled for effect in effects))
        self.table.show_texts(DECISION_TITLES, [lines[at] for at in order], troubled)
        self._offer()

    @property
    def _selected(self) -> list[Decision]:
        return [self._effects[at].decision for at in selected_positions(self.table)]

    def _offer(self) -> None:
        groups = [decision for decision in self._selected if "reach" in decision]
        are_rules = bool(groups) and all(decision["is_rule"] for decision in groups)
        self.rule_button.setText("End the Rule" if are_rules else "Make a Rule")
        self.rule_button.setEnabled(bool(groups))
        self.forget_button.setEnabled(bool(self._selected))

    def _toggle_rule(self) -> None:
        assert self._resolution is not None
        groups = {id(decision): decision for decision in self._selected if "reach" in decision}
        change = {"is_rule": not all(decision["is_rule"] for decision in groups.values())}
        self.revised.emit(
            [d | change if id(d) in groups else d for d in self._resolution.decisions]
        )

    def _forget(self) -> None:
        assert self._resolution is not None
        gone = set(map(id, self._selected))
        self.revised.emit([d for d in self._resolution.decisions if id(d) not in gone])

    def _pick(self, effect: Effect) -> None:
        for rows in (effect.changed, effect.own.rows, effect.ruled.rows):
            if len(rows):
                self.picked.emit(int(rows[0]), effect.column)
                return
