"""The card of the row under review, worked out in the background."""

from collections.abc import Collection

from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QVBoxLayout, QWidget
from Orange.widgets.utils.concurrent import TaskState

from ...answers.ledger import Case, Ledger
from ...answers.precedents import Precedent
from ...answers.records import title_of
from ...answers.sheet import note_of
from ...estimators.progress import listening
from ...findings.card import MOST_SIMILAR, Card, card_of
from ...findings.kinds import Kind
from ...findings.ranking import Ranking
from ..base.background import explanation, listener_of
from ..base.controls import plain_label
from ..base.tasks import TaskMixin
from ..panels.compared import ComparedRows
from ..panels.texts import TextTable


def place_of(case: Case) -> str:
    if len(case.rows):
        return f"{case.rows[0] + 1:,}"
    return "Fits several rows" if case.is_unclear else "Not in this data"


def _verdict(case: Case) -> str:
    return f"{title_of(case.answer)} {case.answer.get('date', '')[:10]}".strip()


def _precedent_text(precedent: Precedent) -> str:
    case, day = precedent.case, precedent.case.answer.get("date", "")[:10]
    where = f"The finding of row {place_of(case)}" if len(case.rows) else "An earlier finding"
    verdict = title_of(case.answer) + f" on {day}" * bool(day)
    note = f": “{note}”" if (note := note_of(case.answer)) else "."
    return f"{where} with the same {precedent.in_common} was answered {verdict}{note}"


def _closed_text(sentences: list[str]) -> str:
    rest = len(sentences) - MOST_SIMILAR
    named = [*sentences[:MOST_SIMILAR], *[f"And {rest:,} more."] * (rest > 0)]
    return f"Your answer also counts for: {' '.join(named)}"


def _look_at(
    ranking: Ranking, row: int, ledger: Ledger, hidden: Collection[str], state: TaskState
) -> Kind | None:
    """The card comes first, since its kind takes the reasons of all flagged rows."""
    assert ranking.model is not None
    with listening(listener_of(state)):
        state.set_partial_result(card_of(ranking, row, ledger, hidden))
        return ranking.kind_of(row, ranking.model.threshold)


class CardView(QWidget, TaskMixin):
    """Shows a row's card, and signals the row's kind once that is known."""

    kind_found = Signal(object)

    def __init__(self) -> None:
        QWidget.__init__(self)
        TaskMixin.__init__(self)
        self.card: Card | None = None
        self._title = ""
        self.title, self.why = plain_label(), plain_label()
        font = self.why.font()
        font.setBold(True)
        self.why.setFont(font)
        self.closed_with, self.precedents = plain_label(), plain_label()
        self.values = TextTable(selectable=False)
        self.related = ComparedRows()
        self.similar = TextTable(2, selectable=False)
        rows = MOST_SIMILAR * self.similar.verticalHeader().defaultSectionSize()
        self.similar.setFixedHeight(rows + 2 * self.fontMetrics().height())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        labels = self.title, self.why, self.closed_with, self.precedents
        for part in (*labels, self.values, self.related, self.similar):
            layout.addWidget(part, part in (self.values, self.related))
        self.say("")

    def say(self, text: str) -> None:
        self.cancel()
        self.card = None
        self.title.setText(text)
        self.why.setText("")
        self._fill(Card(0, {}, "", [], []))

    def look_at(
        self, title: str, ranking: Ranking, row: int, ledger: Ledger, hidden: Collection[str]
    ) -> None:
        if self.card is None or self.card.row != row:
            self.say(title)
        self._title = title
        self.start(_look_at, ranking, row, ledger, hidden)

    def on_partial_result(self, result: Card) -> None:
        self.card = result
        named = (f"{name}: {text[:60]}" for name, text in result.identifiers.items())
        self.title.setText("   ·   ".join([self._title, *named]))
        self.why.setText(result.why)
        self._fill(result)

    def on_done(self, result: Kind | None) -> None:
        self.kind_found.emit(result)

    def on_exception(self, ex: Exception) -> None:
        self.why.setText(explanation(ex))

    def _fill(self, card: Card) -> None:
        self.related.show_compared(card.related)
        self.related.setVisible(card.related is not None)
        self.values.setVisible(card.related is None)
        self.similar.setVisible(card.related is None)
        self.closed_with.setVisible(bool(card.closed_with))
        self.closed_with.setText(_closed_text(card.closed_with))
        self.precedents.setVisible(bool(card.precedents))
        self.precedents.setText("\n".join(map(_precedent_text, card.precedents)))
        odd = [at for at, value in enumerate(card.values) if value.is_odd]
        self.values.show_texts(("Column", "Value", "Expected"), [v[:3] for v in card.values], odd)
        rows = [
            (place_of(case), _verdict(case), values, note_of(case.answer))
            for case, values in card.similar
        ]
        self.similar.show_texts(("Similar row", "Answer", "Its values", "Note"), rows)
