"""A question about a file, with its cells as written and as each answer would read them."""

from collections.abc import Sequence
from functools import partial

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QCheckBox, QGridLayout, QPushButton, QScrollArea, QWidget

from ...files import Question
from ..base.controls import plain_label

MOST_SHOWN, WIDEST_TEXT, TALLEST = 4, 260, 240


class QuestionPanel(QScrollArea):
    """Asks the first of the open questions. It is hidden while there is none."""

    # The questions that are answered, and the answer.
    answered = Signal(list, str)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.buttons: dict[str, QPushButton] = {}

    def ask(self, questions: Sequence[Question]) -> None:
        self.setVisible(bool(questions))
        if (old := self.takeWidget()) is not None:
            old.deleteLater()
        self.buttons = {}
        if not questions:
            return
        question, page = questions[0], QWidget()
        grid = QGridLayout(page)
        grid.setHorizontalSpacing(20)
        grid.setColumnStretch(MOST_SHOWN + 1, 1)
        waiting = f" ({len(questions)} questions are open.)" * (len(questions) > 1)
        grid.addWidget(plain_label(f"{question.text} Which is right?{waiting}"), 0, 0, 1, -1)
        if question.examples:
            self._add_row(grid, plain_label("As written"), question.examples)
        alike = [other for other in questions if _offers(other) == _offers(question)]
        self.for_all = QCheckBox(f"The same for the {len(alike)} columns with this doubt")
        for choice in question.choices:
            # Qt takes a single & for a shortcut.
            button = QPushButton(self._short(choice.label).replace("&", "&&"), autoDefault=False)
            button.setToolTip("Read it this way, in this file and the next.")
            button.clicked.connect(partial(self._answer, alike, choice.value))
            self.buttons[choice.value] = button
            self._add_row(grid, button, choice.readings)
        grid.addWidget(self.for_all, grid.rowCount(), 0, 1, -1)
        self.for_all.setVisible(len(alike) > 1)
        self.setWidget(page)
        self.setFixedHeight(min(page.sizeHint().height() + 10, TALLEST))

    def _short(self, text: str) -> str:
        return self.fontMetrics().elidedText(" ".join(text.split()), Qt.ElideRight, WIDEST_TEXT)

    def _add_row(self, grid: QGridLayout, lead: QWidget, cells: Sequence[str]) -> None:
        row = grid.rowCount()
        grid.addWidget(lead, row, 0)
        for place, cell in enumerate(cells[:MOST_SHOWN], 1):
            label = plain_label(self._short(cell))
            label.setWordWrap(False)
            grid.addWidget(label, row, place)

    def _answer(self, alike: list[Question], value: str, *_: object) -> None:
        self.answered.emit(alike if self.for_all.isChecked() else alike[:1], value)


def _offers(question: Question) -> list[str]:
    return [question.setting, *(choice.value for choice in question.choices)]
