"""The review panel, in which the analyst answers for one row at a time."""

from collections.abc import Callable, Collection
from functools import partial
from html import escape

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QKeyEvent, QKeySequence
from AnyQt.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QWidget

from ...answers.ledger import Ledger
from ...answers.records import ANOMALY, ANSWER_TITLES, FOLLOW_UP, NORMAL, SKIP, title_of
from ...findings.kinds import Kind
from ..base.controls import line_edit, plain_label
from .card import CardView
from .found_curve import FoundCurve
from .state import ReviewState

KIND_TEXT = "All of this kind are fine"
RECENT = 20
KEYS = {NORMAL: "N", ANOMALY: "A", FOLLOW_UP: "F", SKIP: "S"}


def progress_text(found: np.ndarray) -> str:
    if not len(found):
        return "When the curve goes flat, there is little left to find."
    text = f"Anomalies found: {found.sum():,} in {len(found):,} answers"
    if len(found) <= RECENT:
        return f"{text}."
    if recent := found[-RECENT:].sum():
        return f"{text}, and {recent} in the last {RECENT}."
    return f"{text}, and none in the last {RECENT}. This may be the time to stop."


class ReviewPanel(QWidget):
    """A row's card, the buttons and keys that answer for it, and the curve of progress."""

    # The rows, the answer's code, and the details to store with it.
    answered = Signal(list, int, dict)
    undone = Signal()
    redone = Signal()

    def __init__(self) -> None:
        super().__init__(focusPolicy=Qt.StrongFocus)
        # The row on the card. It stays until it is answered, whatever a new ranking says.
        self.row: int | None = None
        self.hidden: Collection[str] = ()
        self._review_state: ReviewState | None = None
        self._ledger = Ledger([], 0)
        self._codes = np.empty(0)
        self._kind: Kind | None = None
        self.card, self.curve, self.progress = CardView(), FoundCurve(), plain_label()
        self.still_open = plain_label()
        self.card.kind_found.connect(self._offer_kind)
        self.note = line_edit("Note on this row (T to type, Enter when done)")
        self.note.returnPressed.connect(self.setFocus)
        self.buttons: dict[str, QPushButton] = {}
        self._keys: dict[int, QPushButton] = {}
        buttons = QHBoxLayout()
        for name, key, action in (
            *((ANSWER_TITLES[code], key, partial(self.mark, code)) for code, key in KEYS.items()),
            ("Undo", "U", self.undone.emit),
            ("Redo", "R", self.redone.emit),
            (KIND_TEXT, "K", self._dismiss_kind),
        ):
            buttons.addWidget(self._button(name, key, action), name == KIND_TEXT)
        self._keys[Qt.Key_Backspace] = self.buttons["Undo"]
        self.buttons["Follow up"].setToolTip("It cannot be judged yet, and stays on every list.")
        self.buttons["Skip"].setToolTip("It stays open. The Answers tab can bring it back.")
        self.curve.setMaximumSize(300, 260)
        layout = QGridLayout(self)
        layout.addWidget(self.card, 0, 0, 2, 1)
        layout.addWidget(self.curve, 0, 1)
        layout.addWidget(self.progress, 1, 1, Qt.AlignTop)
        layout.addWidget(self.still_open, 2, 0, 1, 2)
        layout.addWidget(self.note, 3, 0, 1, 2)
        layout.addLayout(buttons, 4, 0, 1, 2)
        layout.setColumnStretch(0, 5)
        layout.setColumnStretch(1, 2)
        layout.setRowStretch(0, 1)
        layout.setRowStretch(1, 1)

    def _button(self, name: str, key: str, action: Callable[[], None]) -> QPushButton:
        button = QPushButton(f"{name} ({key})", autoDefault=False, focusPolicy=Qt.TabFocus)
        # The panel keeps the focus, so that mouse and keyboard can be mixed.
        button.clicked.connect(lambda: action())
        button.clicked.connect(lambda: self.setFocus())
        self.buttons[name] = self._keys[getattr(Qt, f"Key_{key}")] = button
        return button

    def show_state(self, review_state: ReviewState | None, ledger: Ledger) -> None:
        """`ledger` may have answers that the ranking has not seen yet."""
        self._review_state, self._ledger, self._codes = review_state, ledger, ledger.codes
        if review_state is None:
            self.row = None
        elif self.row is None:
            waiting = review_state.questions[np.isnan(self._codes[review_state.questions])]
            self.row = int(waiting[0]) if len(waiting) else None
        self.show_found(ledger.found if review_state else None)
        lines = review_state.open_lines(self._codes) if review_state else []
        self.still_open.setText(" ".join(lines))
        self.still_open.setVisible(bool(lines))
        self._show_card()

    def show_found(self, found: np.ndarray | None) -> None:
        self.curve.show_found(found)
        self.progress.setText("" if found is None else progress_text(found))

    def _show_card(self) -> None:
        for name in ANSWER_TITLES:
            self.buttons[name].setEnabled(self.row is not None)
        if self._review_state is None or self.row is None:
            self._offer_kind(None)
            self.card.say("No row is left to ask about." * bool(self._review_state))
            return
        self._offer_kind(self._kind if self._kind and self.row in self._kind.rows else None)
        title = f"Row {self.row + 1:,}"
        (copies,) = self._review_state.answered.finder.copies_of([self.row])
        if len(group := self._group()) > len(copies):
            title += f" and {len(group) - 1:,} more of its finding (one answer)"
        elif others := len(copies) - 1:
            title += f" and {others:,} exact {'copies' if others > 1 else 'copy'} (one answer)"
        for case in (case for case in self._ledger.cases if self.row in case.rows):
            title += f", answered {title_of(case.answer)}"
        self.card.look_at(title, self._review_state.ranking, self.row, self._ledger, self.hidden)

    def _open_rows(self, kind: Kind | None) -> list[int]:
        return kind.rows[np.isnan(self._codes[kind.rows])].tolist() if kind else []

    def _offer_kind(self, kind: Kind | None) -> None:
        self._kind, button, count = kind, self.buttons[KIND_TEXT], len(self._open_rows(kind))
        button.setEnabled(count > 0)
        button.setText(f"{KIND_TEXT} (K)")
        button.setToolTip(
            "Dismisses the unanswered rows that are odd in the same way: those flagged before the "
            "review or, if this row was not, the highest of the others. Outlier Score counts by "
            "its own threshold and after your answers, so its number may differ."
        )
        if kind and count and self.row is not None:
            name = self.fontMetrics().elidedText(kind.name, Qt.ElideRight, 170).replace("&", "&&")
            button.setText(f"{KIND_TEXT} (K): {count:,} × {name}{self._kind_scope()}")
            button.setToolTip(f"<p>{button.toolTip()} Here: {escape(kind.name)}.</p>")

    def _kind_scope(self) -> str:
        """Which rows the kind is sought among. Some findings need no threshold."""
        assert self._review_state is not None and self.row is not None
        ranking = self._review_state.ranking
        if ranking.model is None or not ranking.follows_threshold[self.row]:
            return ""
        is_flagged = ranking.scores[self.row] > ranking.model.threshold
        return ", flagged before review" if is_flagged else ", not flagged"

    def mark(self, code: int) -> None:
        assert self.row is not None
        is_revised = bool(self._codes[self.row] >= 0)
        rows = [row for row in self._group() if is_revised or np.isnan(self._codes[row])]
        self._answer(list(dict.fromkeys([self.row, *rows])), code, {"revised": is_revised})

    def _group(self) -> list[int]:
        """The rows of the card's finding, if it has several."""
        assert self._review_state is not None and self.row is not None
        return self._review_state.ranking.source_of(self.row).answered_with(self.row).tolist()

    def _dismiss_kind(self) -> None:
        assert self._kind is not None
        self._answer(self._open_rows(self._kind), NORMAL, {"kind": self._kind.name})

    def _answer(self, rows: list[int], code: int, details: dict[str, object]) -> None:
        details["note"], self.row = self.note.text().strip(), None
        self.note.clear()
        self.answered.emit(rows, code, details)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        plain = not event.modifiers() & (Qt.ControlModifier | Qt.AltModifier | Qt.MetaModifier)
        if event.matches(QKeySequence.Undo):
            self.buttons["Undo"].click()
        elif event.matches(QKeySequence.Redo):
            self.buttons["Redo"].click()
        elif plain and event.key() == Qt.Key_T:
            self.note.setFocus()
        elif plain and event.key() in self._keys:
            # A key that is held down must not answer for rows that nobody has seen.
            if not event.isAutoRepeat():
                self._keys[event.key()].click()
        else:
            super().keyPressEvent(event)
