"""The line in which the analyst types a cell's new value."""

from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QKeyEvent
from AnyQt.QtWidgets import QCompleter, QGridLayout, QPushButton, QWidget
from Orange.data import Variable

from ...cleaning.corrections.values import BLANK, typed_value
from ...estimators.checks import DataError
from ..base.controls import line_edit, plain_label


class CellEditor(QWidget):
    """A line editor for a cell's new value, which asks before it adds a category."""

    entered = Signal(object)
    closed = Signal()

    def __init__(self) -> None:
        super().__init__(visible=False)
        self._variable: Any = None
        # The new category that the analyst has been asked about.
        self._asked: str | None = None
        self.prompt, self.line = plain_label(), line_edit("Leave empty for a blank")
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.prompt, 0, 0, 1, 3)
        layout.addWidget(self.line, 1, 0)
        for at, (text, action) in enumerate((("OK", self._enter), ("Cancel", self.leave)), 1):
            button = QPushButton(text, autoDefault=False)
            button.clicked.connect(action)
            layout.addWidget(button, 1, at)

    def ask(self, variable: Variable, text: str, what: str) -> None:
        self._variable, self._asked = variable, None
        self.prompt.setText(f"New value of {variable.name} in {what}:")
        completer = QCompleter(list(variable.values) if variable.is_discrete else [], self.line)
        completer.setCaseSensitivity(Qt.CaseInsensitive)
        self.line.setCompleter(completer)
        self.line.setText(text)
        self.line.selectAll()
        self.show()
        self.line.setFocus()

    def leave(self) -> None:
        if not self.isHidden():
            self.hide()
            self.closed.emit()

    def _enter(self) -> None:
        variable = self._variable
        try:
            value = typed_value(variable, self.line.text())
        except DataError as error:
            self.prompt.setText(str(error))
            return
        if variable.is_discrete and value not in (*variable.values, BLANK, self._asked):
            self._asked = str(value)
            self.prompt.setText(
                f"'{value}' is not yet a category of '{variable.name}'. Press Enter to add it."
            )
            return
        self.leave()
        self.entered.emit(value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """No key goes further: Escape would close the window."""
        if event.key() == Qt.Key_Escape:
            self.leave()
        elif event.key() in (Qt.Key_Return, Qt.Key_Enter) and not event.isAutoRepeat():
            self._enter()
