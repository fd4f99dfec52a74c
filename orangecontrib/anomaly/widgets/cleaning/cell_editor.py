"""The line in which the analyst types a cell's new value."""

from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QKeyEvent
from AnyQt.QtWidgets import QCheckBox, QCompleter, QGridLayout, QPushButton, QWidget
from Orange.data import Variable

from ...cleaning.corrections.handwork import reformatted
from ...cleaning.corrections.resolution import Resolution
from ...cleaning.corrections.suggestions import Group
from ...cleaning.corrections.values import BLANK, Value, typed_value
from ...cleaning.corrections.wording import cells_text, format_example
from ...estimators.checks import DataError
from ..base.controls import line_edit, plain_label


class CellEditor(QWidget):
    """A line editor for a cell's new value, which asks before it adds a category.

    If the new value is the old one in another format, it offers to rewrite others likewise.
    """

    # The typed value, and the cells that are to be rewritten likewise, or None.
    entered = Signal(object, object)
    closed = Signal()

    def __init__(self) -> None:
        super().__init__(visible=False)
        self._resolution: Any = None
        self._variable: Any = None
        self._old: Value | None = None
        self._reformatted: Group | None = None
        # The new category that the analyst has been asked about.
        self._asked: str | None = None
        self.prompt, self.line = plain_label(), line_edit("Leave empty for a blank")
        self.likewise, self.example = QCheckBox(), plain_label()
        self.likewise.setToolTip("<p>Each keeps its own number or date, in the new format.</p>")
        self.line.textChanged.connect(self._offer_format)
        layout = QGridLayout(self)
        layout.addWidget(self.likewise, 2, 0, 1, 3)
        layout.addWidget(self.example, 3, 0, 1, 3)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.prompt, 0, 0, 1, 3)
        layout.addWidget(self.line, 1, 0)
        for at, (text, action) in enumerate((("OK", self._enter), ("Cancel", self.leave)), 1):
            button = QPushButton(text, autoDefault=False)
            button.clicked.connect(action)
            layout.addWidget(button, 1, at)

    def ask(
        self,
        resolution: Resolution,
        variable: Variable,
        text: str,
        what: str,
        old: Value | None,
        likewise: bool = False,
    ) -> None:
        """The typed value is compared with `old` for a change of format."""
        self._resolution, self._variable, self._old, self._asked = resolution, variable, old, None
        self.likewise.setChecked(likewise)
        self.prompt.setText(f"New value of {variable.name} in {what}:")
        completer = QCompleter(list(variable.values) if variable.is_discrete else [], self.line)
        completer.setCaseSensitivity(Qt.CaseInsensitive)
        self.line.setCompleter(completer)
        self.line.setText(text)
        self.line.selectAll()
        self._offer_format()
        self.show()
        self.line.setFocus()

    def _offer_format(self) -> None:
        old, cells = self._old, None
        if old is not None and not self._variable.is_continuous:
            new = typed_value(self._variable, self.line.text())
            cells = reformatted(self._resolution, self._variable.name, old, new)
        if cells:
            count = cells_text(len(cells.rows))
            self.likewise.setText(f"Likewise for every value in this format ({count})")
            self.example.setText(format_example(self._resolution, cells))
        self._reformatted = cells
        self.likewise.setVisible(cells is not None)
        self.example.setVisible(cells is not None)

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
        likewise = self._reformatted if self.likewise.isChecked() else None
        is_new = variable.is_discrete and value not in (*variable.values, BLANK, self._asked)
        if is_new and not likewise:
            self._asked = str(value)
            self.prompt.setText(
                f"'{value}' is not yet a category of '{variable.name}'. Press Enter to add it."
            )
            return
        self.leave()
        self.entered.emit(value, likewise)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """No key goes further: Escape would close the window."""
        if event.key() == Qt.Key_Escape:
            self.leave()
        elif event.key() in (Qt.Key_Return, Qt.Key_Enter) and not event.isAutoRepeat():
            self._enter()
