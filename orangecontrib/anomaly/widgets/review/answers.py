"""The Answers tab: all that was said, with the conflicts first."""

import numpy as np
from AnyQt.QtCore import pyqtSignal as Signal

from ...answers.finder import RowFinder
from ...answers.ledger import Case, Ledger
from ...answers.records import FOLLOW_UP, SKIP, title_of
from ...answers.sheet import named_values, note_of, times_of
from ..panels.texts import TextTable
from .card import place_of

TITLES = "Row", "Answer", "Date", "Note", "Values"
MOST_LISTED, MOST_VALUES = 1_000, 8


def _text(value: float | str | None, is_time: bool) -> str:
    if not isinstance(value, float):
        return value or "missing"
    if is_time and abs(value) < 1e12:
        return str(np.datetime64(int(value), "s")).removesuffix("T00:00:00").replace("T", " ")
    return repr(value).removesuffix(".0")


def _line(case: Case, finder: RowFinder | None) -> list[str]:
    answer, verdict = case.answer, title_of(case.answer)
    if opposed := case.opposed:
        verdict += f", but {title_of(opposed)} {opposed.get('date', '')[:10] or 'before'}"
    named = named_values(answer, finder).items()
    shown = [(name, v) for name, v in named if v is not None or name in answer["values"]]
    times = times_of(answer, finder)
    values = (f"{name} {_text(value, name in times)}" for name, value in shown[:MOST_VALUES])
    return [
        place_of(case),
        verdict,
        answer.get("date", "")[:16],
        note_of(answer),
        ", ".join(values),
    ]


def _urgency(case: Case) -> tuple[bool, bool]:
    """After the conflicts come the rows to follow up, and this table's skipped ones."""
    is_pending = case.code == FOLLOW_UP or (case.code == SKIP and len(case.rows))
    return not case.opposed, not is_pending


class AnswersList(TextTable):
    """The table of answered rows. Activating a line reopens its row."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.cases: list[Case] = []
        self._ledger = Ledger([], 0)
        self._finder: RowFinder | None = None
        self.activated.connect(lambda index: self._pick(self.cases[index.row()]))

    def show_ledger(self, ledger: Ledger, finder: RowFinder | None) -> None:
        """Filling the list waits until it is in view."""
        self._ledger, self._finder = ledger, finder
        if self.isVisible():
            self.fill()

    def showEvent(self, event: object) -> None:
        self.fill()
        super().showEvent(event)

    def fill(self) -> None:
        latest_first = self._ledger.cases[::-1]
        self.cases = sorted(latest_first, key=_urgency)[:MOST_LISTED]
        conflicts = range(len(self._ledger.conflicts))
        self.show_texts(TITLES, [_line(case, self._finder) for case in self.cases], conflicts)

    def _pick(self, case: Case) -> None:
        if len(case.rows):
            self.picked.emit(int(case.rows[0]))
