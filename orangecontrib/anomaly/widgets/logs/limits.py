"""The control for the lowest and the highest value that the user allows in a column."""

from typing import Any

from AnyQt.QtWidgets import QGridLayout, QWidget

from ..base.controls import combo_box, fill, line_edit, plain_label
from ..base.options import OnChange, Option, lacking

# By column, the lowest and the highest value as they were typed. Either may be empty.
TypedLimits = dict[str, list[str]]


class LimitsOption(Option):
    """The columns' limits. They are stored as typed, so that a slip gets a message."""

    wide = True

    def control(self, changed: OnChange) -> QWidget:
        return LimitsEditor(changed)

    def display(self, control: Any, widget: Any) -> None:
        judged = widget.timeline.columns.readings if widget.timeline else []
        control.show_limits(judged, self.stored(widget))

    def passed_over(self, widget: Any) -> list[str]:
        return lacking(widget, self.stored(widget))

    def value(self, widget: Any) -> TypedLimits:
        absent = self.passed_over(widget)
        return {name: [*ends] for name, ends in self.stored(widget).items() if name not in absent}

    def text(self, widget: Any) -> str:
        return _limits_text(self.value(widget)) or "None"


def _limits_text(limits: TypedLimits) -> str:
    def ends_text(low: str, high: str) -> str:
        return f"{low} to {high}" if low and high else f"at least {low}" if low else f"up to {high}"

    return "; ".join(f"{name}: {ends_text(*ends)}" for name, ends in limits.items())


class LimitsEditor(QWidget):
    """A choice of column, the fields for its two limits, and a line that lists all limits."""

    def __init__(self, changed: OnChange) -> None:
        super().__init__()
        self._changed = changed
        self._limits: TypedLimits = {}
        self.column_box, self._listed = combo_box(), plain_label()
        self.edits = line_edit("Lowest"), line_edit("Highest")
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.column_box, 0, 0, 1, 2)
        for column, edit in enumerate(self.edits):
            edit.setAccessibleName(edit.placeholderText())
            edit.editingFinished.connect(self._edited)
            layout.addWidget(edit, 1, column)
        layout.addWidget(self._listed, 2, 0, 1, 2)
        self.column_box.currentIndexChanged.connect(self._show_column)

    def show_limits(self, columns: list[str], limits: TypedLimits) -> None:
        """A column that has limits stays listed, so that they can be cleared."""
        names, shown = list(dict.fromkeys([*columns, *limits])), self.column_box.currentData()
        is_unchanged = limits == self._limits and shown in names
        self._limits = limits
        self.setEnabled(bool(names))
        if names:
            chosen = shown if shown in names else next(iter(limits), names[0])
            fill(self.column_box, dict(zip(names, names, strict=True)), chosen)
        else:
            self.column_box.clear()
        # A result that arrives must not wipe what is being typed.
        if not is_unchanged:
            self._show_column()
        self._listed.setText(_limits_text(limits))
        self._listed.setVisible(bool(limits))

    def _show_column(self) -> None:
        ends = self._limits.get(self.column_box.currentData(), ["", ""])
        for edit, text in zip(self.edits, ends, strict=True):
            edit.setText(text)

    def _edited(self) -> None:
        name, ends = self.column_box.currentData(), [edit.text().strip() for edit in self.edits]
        limits = {key: pair for key, pair in (self._limits | {name: ends}).items() if any(pair)}
        if name is not None and limits != self._limits:
            self._changed(limits)
