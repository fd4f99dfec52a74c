"""The review list, in which the analyst answers the model's questions."""

from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QEvent, QObject, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QKeySequence
from AnyQt.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QVBoxLayout, QWidget
from Orange.data import Table

from ...learners.answers import ANOMALY, ANSWERS, NORMAL, SKIP
from ..base.controls import plain_label
from .rows import RowsModel, row_view, selected_positions

BATCH = 10
KEYS = {Qt.Key_N: NORMAL, Qt.Key_A: ANOMALY, Qt.Key_S: SKIP}
HINT = "Mark each row Normal (N), Anomaly (A) or Skip (S), then press Continue (Enter)."


class ReviewPanel(QWidget):
    answered = Signal(int, int)  # the row, and the answer's code
    undone = Signal()
    continued = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._table: Table | None = None
        self._scores = self._codes = np.empty(0)
        self._batch = np.empty(0, int)
        # The rows marked since the last fit, each with its code before.
        self.marked: list[tuple[int, float]] = []

        self.model = RowsModel({"Answer": self._answer_text, "Score": self._score_text})
        self.view = row_view(self.model)
        self.view.installEventFilter(self)
        self.hint = plain_label()
        self.earlier_box = QCheckBox("Show my answers instead")
        self.earlier_box.toggled.connect(self._list_rows)
        buttons = QHBoxLayout()
        self.buttons: dict[str, QPushButton] = {}
        actions = {text.title(): partial(self.mark, code) for code, text in enumerate(ANSWERS)}
        for text, action in (actions | {"Undo": self.undone.emit}).items():
            self._add_button(buttons, text, action)
        buttons.addStretch()
        self._add_button(buttons, "Continue", self.continued.emit)
        layout = QVBoxLayout(self)
        layout.addWidget(self.hint)
        layout.addWidget(self.view)
        layout.addLayout(buttons)
        layout.addWidget(self.earlier_box)

    def _add_button(self, layout: QHBoxLayout, text: str, action: Any) -> None:
        # The list keeps the focus, so that mouse and keyboard can be mixed.
        self.buttons[text] = QPushButton(text, autoDefault=False, focusPolicy=Qt.TabFocus)
        self.buttons[text].clicked.connect(lambda: action())
        layout.addWidget(self.buttons[text])

    def _answer_text(self, row: int) -> str:
        return "?" if np.isnan(self._codes[row]) else ANSWERS[int(self._codes[row])].title()

    def _score_text(self, row: int) -> str:
        return f"{self._scores[row]:.3f}"

    def show_batch(
        self, table: Table, order: np.ndarray, scores: np.ndarray, codes: np.ndarray
    ) -> None:
        """List the first unanswered rows of `order`."""
        self._table, self._scores, self._codes = table, scores, codes.copy()
        self._batch, self.marked = order[np.isnan(codes[order])][:BATCH], []
        self._list_rows()

    def clear(self) -> None:
        self._table, self._codes, self._batch, self.marked = None, np.empty(0), self._batch[:0], []
        self._list_rows()

    def _list_rows(self) -> None:
        earlier = self.earlier_box.isChecked()
        rows = np.flatnonzero(~np.isnan(self._codes)) if earlier else self._batch
        self.model.show_rows(self._table, rows)
        self.view.resizeColumnsToContents()
        self.view.setColumnWidth(0, 80)
        self.view.selectRow(0)
        finished = self._table is not None and not len(rows) and not earlier
        self.hint.setText("No unlabeled row is left to ask about." if finished else HINT)

    def mark(self, code: int) -> None:
        positions = selected_positions(self.view)
        for row in self.model.rows[positions].tolist():
            self.marked.append((row, self._codes[row]))
            self._codes[row] = code
            self.answered.emit(row, code)
        if len(positions):
            self.model.leading_changed()
            self.view.selectRow(int(min(positions[-1] + 1, len(self.model.rows) - 1)))

    def unmark_last(self) -> None:
        row, code = self.marked.pop()
        self._codes[row] = code
        self.model.leading_changed()
        for position in np.flatnonzero(self.model.rows == row):
            self.view.selectRow(int(position))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.KeyPress:
            return False
        plain = not event.modifiers() & (Qt.ControlModifier | Qt.AltModifier)
        if event.matches(QKeySequence.Undo) or event.key() == Qt.Key_Backspace:
            self.undone.emit()
        elif event.key() in (Qt.Key_Return, Qt.Key_Enter):
            self.continued.emit()
        elif plain and event.key() in KEYS:
            self.mark(KEYS[event.key()])
        else:
            return False
        return True
