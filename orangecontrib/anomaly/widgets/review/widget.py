"""What Review and Self-Learning share: the answers, the panel, and re-ranking after each."""

from datetime import datetime
from typing import Any

import numpy as np
from AnyQt.QtCore import QTimer
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ...answers.finder import Match
from ...answers.ledger import Ledger
from ...answers.precedents import trait_digests
from ...answers.records import Answer, make_answers, salt_of
from ...answers.sheet import to_sheet
from ...answers.simulated import CLASS
from ...answers.undo import UndoStack
from ...columns.roles.labels import KnownAnomaly, guess_known_anomaly, guess_truth
from ..base.background import Outcome
from ..base.labels import Labels, OptionalLabels
from ..base.options import FEEDBACK, Flag, Number
from ..fitting.widget import FittingWidget
from .answers import TITLES, AnswersList
from .panel import ReviewPanel, progress_text
from .state import ReviewState

MODES = {"review": "I answer here", "column": "From a column (simulated)"}


class ReviewingInputs:
    """The input of a widget that takes a table of answers."""

    answers = Input("Answers", Table, explicit=True)


class ReviewingOutputs:
    """The output of a widget that sends its answers as a table."""

    answers = Output("Answers", Table, explicit=True)


class ReviewingWidget(FittingWidget, openclass=True):  # type: ignore[call-arg]
    """The base of the widgets in which the analyst answers.

    A subclass has a `mode` option, calls `build_review`, and draws with `show_state`.
    """

    answers = Setting([], schema_only=True)
    feedback = Labels(
        None,
        "The truth, and values that mean anomaly",
        "It is hidden while you answer. When it plays the analyst, it is read only for the rows "
        "asked about.",
        KnownAnomaly,
        lambda widget: widget.guessed(guess_truth),
        "The class, if any",
        group=FEEDBACK,
        when=lambda widget: widget.mode != "none",
        argument=None,
        last=True,
    )
    show_truth = Flag(
        False,
        "Show the truth on the card",
        "For a lesson in which you play the expert.",
        group=FEEDBACK,
        when=lambda widget: widget.mode == "review" and widget.truth_columns(),
        argument=None,
        refits=False,
        last=True,
    )
    budget = Number(
        100,
        "Questions",
        "The most rows that are asked about.",
        group=FEEDBACK,
        when=lambda widget: widget.mode == "column",
        last=True,
    )
    known_anomalies = OptionalLabels(
        None,
        "Anomalies already labelled",
        "A column and its values that mark rows you know to be anomalies.",
        KnownAnomaly,
        lambda w: (w.data and guess_known_anomaly(w.label_source(), w.data)) or None,
        "None",
        group=FEEDBACK,
        last=True,
    )

    def __init__(self) -> None:
        self.answers_table: Table | None = None
        self.review_state: ReviewState | None = None
        # By the id of an answer. The GUI thread never searches the table.
        self._matches: dict[int, Match] = {}
        self._undo_stack = UndoStack[Answer]()
        self._ranked_with: list[Answer] | None = None
        super().__init__()

    def build_review(self) -> None:
        self.review, self.answers_list = ReviewPanel(), AnswersList()
        self.add_plot(self.review.curve, "Review", self.review)
        self.tabs.addTab(self.answers_list, "Answers")
        self.review.answered.connect(self._answered)
        self.review.undone.connect(self._undo)
        self.review.redone.connect(self._redo)
        self.answers_list.picked.connect(self._reopen)
        self.tabs.currentChanged.connect(self._focus)
        self._again = QTimer(self, singleShot=True, timeout=self._rerank)

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._focus()

    def _focus(self) -> None:
        if self.tabs.currentWidget() is self.review:
            self.review.setFocus()

    def truth_columns(self) -> list[str]:
        picked = self.form.value("feedback")
        names = [] if self.data is None else [var.name for var in self.data.domain.class_vars]
        return [*names, *([picked.column] if picked else [])]

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        if self.known_anomalies is not None and arguments["known_anomalies"] is None:
            arguments["known_anomalies"] = KnownAnomaly("", [])
        if self.mode == "column":
            from_class = self._answers_from_class()
            arguments["feedback"] = CLASS if from_class else self.form.value("feedback")
        return arguments

    def _answers_from_class(self) -> bool:
        """Unless a column was picked, the class is read with the normal value in use."""
        if self.feedback is not None:
            return not isinstance(self.feedback, dict)
        return self.guessed(guess_truth) is None or self.data.domain.has_discrete_class  # type: ignore

    def learner(self, **changes: Any) -> Any:
        learner = super().learner(**changes)
        if self.mode == "review":
            learner.answers = self.answers
            picked = isinstance(self.feedback, dict)
            learner.label_columns = [self.feedback["column"]] if picked else []
        return learner

    def idle(self) -> Outcome:
        outcome = super().idle()
        outcome.outputs["Learner"].absent_answers_teach = False
        outcome.outputs["Answers"] = to_sheet(Ledger.of(None, self.answers))
        return outcome

    def start(self, *arguments: Any) -> None:
        self._ranked_with = self.answers
        super().start(*arguments)

    def set_options(self, **values: Any) -> None:
        super().set_options(**values)
        self._refresh_review()

    def on_done(self, result: Outcome) -> None:
        """A ranking that an answer has overtaken gives the next questions, but no outputs."""
        if result.result is not None and self._ranked_with is not self.answers and self.auto_apply:
            self.on_partial_result(result)
            self._again.start()
        else:
            super().on_done(result)

    def show_state(self, review_state: ReviewState | None, is_asking: bool) -> None:
        self.review_state = review_state if is_asking else None
        if review_state is None:
            self._matches, self._undo_stack = {}, UndoStack()
        else:
            self._matches |= {
                id(match.answer): match for match in review_state.answered.ledger.matches
            }
            self._store(review_state.answered.updates)
        self._refresh_review()

    def _store(self, updates: list[tuple[Answer, Answer]]) -> None:
        """Stores renewed answers, as after a column is ignored. That needs no new ranking."""
        if changed := {id(old): new for old, new in updates if new is not old}:
            is_ranked = self._ranked_with is self.answers
            self.answers = [changed.get(id(answer), answer) for answer in self.answers]
            self._ranked_with = self.answers if is_ranked else None

    def _match(self, answer: Answer) -> Match:
        return (self.review_state and self._matches.get(id(answer))) or Match(answer)

    def _refresh_review(self) -> None:
        review_state = self.review_state
        answers = [*(review_state.answered.imported if review_state else ()), *self.answers]
        size = len(review_state.ranking.table) if review_state else 0
        self.ledger = Ledger.grouped(list(map(self._match, answers)), size)
        self.review.hidden = () if self.show_truth else self.truth_columns()
        self.review.show_state(review_state, self.ledger)
        self.review.buttons["Undo"].setEnabled(any(map(self._is_from_here, self.answers)))
        self.review.buttons["Redo"].setEnabled(bool(review_state and self._undo_stack.can_redo))
        self.answers_list.show_ledger(
            self.ledger, review_state.answered.finder if review_state else None
        )

    def _is_from_here(self, answer: Answer) -> bool:
        """Whether it was given on this table. A longer export has last month's rows too."""
        return bool(len(self._match(answer).rows)) and answer.get("table_rows") == self.ledger.size

    def _answered(self, rows: list[int], code: int, details: dict[str, Any]) -> None:
        assert self.review_state is not None
        finder, teaching = self.review_state.answered.finder, self.review_state.answered.teaching
        date = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
        if "kind" not in details:
            # An answer marks a row's copies by itself.
            firsts = np.unique(finder.copy_groups[rows], return_index=True)[1]
            rows = [rows[at] for at in sorted(firsts)]
        salt = salt_of([*self.answers, {"salt": self.review_state.answered.salt}])
        new = make_answers(finder.table, rows, teaching, code, salt, finder, date=date, **details)
        if self.review_state.listed and all(
            a.get("listed") != self.review_state.listed for a in self.answers
        ):
            new[0]["listed"] = self.review_state.listed
        for answer, row, copies in zip(new, rows, finder.copies_of(rows), strict=True):
            if traits := self.review_state.ranking.source_of(row).traits(row):
                answer["like"] = trait_digests(traits, salt)
            answer["copies"] = len(copies)
            self._matches[id(answer)] = Match(answer, copies)
        for answer in new[1:] if "kind" not in details else ():
            answer["follows"] = True
        answers = [*self.answers, *new]
        self._undo_stack.record(self.answers, answers)
        self._changed(answers)

    def _undo(self) -> None:
        """The card goes back to the row whose answer is taken back."""
        answers = self._undo_stack.undo(self.answers, self._latest_answers())
        kept = set(map(id, answers))
        taken = [answer for answer in self.answers if id(answer) not in kept]
        self.review.row = int(self._match(taken[0]).rows[0])
        self.review.note.setText(taken[-1].get("note", ""))
        self._changed(answers)

    def _latest_answers(self) -> list[Answer]:
        """This table's latest answer, with all that came with it for a kind or a finding."""
        here = list(filter(self._is_from_here, self.answers))
        if "kind" in here[-1]:
            return [answer for answer in here if _occasion(answer) == _occasion(here[-1])]
        return here[max((at for at, a in enumerate(here) if "follows" not in a), default=0) :]

    def _redo(self) -> None:
        self.review.row = None
        self.review.note.clear()
        self._changed(self._undo_stack.redo(self.answers))

    def _reopen(self, row: int) -> None:
        if self.review_state is not None:
            self.review.row = row
            self._refresh_review()
            self.tabs.setCurrentWidget(self.review)

    def _changed(self, answers: list[Answer]) -> None:
        self.answers = answers
        self._refresh_review()
        self._rerank()

    def _rerank(self) -> None:
        # Starting afresh at every answer would keep a quick analyst from any new ranking.
        if self.task is None or not self.auto_apply:
            self.commit.deferred()

    def send_report(self) -> None:
        super().send_report()
        if self.review_state is not None and self.ledger.cases:
            self.report_paragraph(" ".join(self.review_state.open_lines(self.ledger.codes)))
            self.report_paragraph(progress_text(self.ledger.found))
            self.answers_list.fill()
            self.report_rows("Latest answers", [list(TITLES), *self.answers_list.texts[:50]])

    def onDeleteWidget(self) -> None:
        self._again.stop()
        self.review.card.shutdown()
        super().onDeleteWidget()


def _occasion(answer: Answer) -> tuple[Any, Any]:
    return answer.get("kind_key", answer.get("kind")), answer.get("date")
