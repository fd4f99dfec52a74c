"""What the review panel needs of a fit, and what answers add to a widget's outcome."""

import copy
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...answers.finder import RowFinder
from ...answers.ledger import Ledger
from ...answers.listed import ListedRows
from ...answers.records import FOLLOW_UP, Answer, salt_of
from ...answers.sheet import to_sheet
from ...answers.upkeep import renewed_answers
from ...findings.outputs import outliers, with_answers
from ...findings.ranking import Ranking
from ...findings.verdicts import open_line, row_verdicts
from ...training.fit import Fit
from ...training.learner import AnomalyLearner
from ..base.background import Outcome


@dataclass(frozen=True)
class MatchedAnswers:
    """The stored and the imported answers, matched to the rows of one table."""

    finder: RowFinder
    # The columns that an answer teaches by, with their roles.
    teaching: Mapping[str, str]
    # The answers from the Answers input, and from upstream.
    imported: list[Answer]
    # Each of the widget's answers, and what it should store in its place.
    updates: list[tuple[Answer, Answer]]
    ledger: Ledger

    @classmethod
    def of(
        cls,
        finder: RowFinder,
        teaching: Mapping[str, str],
        imported: list[Answer],
        stored: Sequence[Answer],
    ) -> Self:
        imported, kept = (
            renewed_answers(answers, finder, teaching) for answers in (imported, stored)
        )
        ledger = Ledger.of(finder, [*imported, *kept])
        # The window's thread makes and lists answers, and must find the columns read.
        _ = finder.rewritable, finder.in_findings, [finder.values_of(a) for a in (*imported, *kept)]
        return cls(finder, teaching, imported, list(zip(stored, kept, strict=True)), ledger)

    @cached_property
    def salt(self) -> str:
        """The salt of the answers that are stored already, so that new ones agree with them."""
        return salt_of([*(kept for _, kept in self.updates), *self.imported])

    def listed(self, rule: str = "") -> ListedRows:
        return ListedRows(self.finder, self.teaching, self.salt, rule)

    @property
    def answers(self) -> list[Answer]:
        return [match.answer for match in self.ledger.matches]

    def for_testing(self, learner: AnomalyLearner) -> AnomalyLearner:
        """The learner to send on. A row that a training fold lacks may be a test row."""
        tested = copy.copy(learner)
        tested.answers = self.ledger.tied_to(self.finder.table.ids)
        tested.absent_answers_teach = False
        return tested


@dataclass(frozen=True)
class ReviewState:
    """What the review panel shows: the ranking, the rows to ask about, and the answers so far."""

    # Gives the reasons, and the kinds of the rows above its model's threshold.
    ranking: Ranking
    questions: np.ndarray
    answered: MatchedAnswers
    # For the next answer to note: flagged rows that a later ranking could otherwise lose.
    listed: str = ""
    # The rows that are flagged now, if their review is to be counted.
    flagged: np.ndarray | None = None

    def open_lines(self, codes: np.ndarray) -> list[str]:
        """How many findings have no verdict yet, when the rows have these answers."""
        carried = self.ranking.carried
        lines = [open_line(f"Findings of {s.name}", s.verdicts(codes)) for s in carried]
        if self.flagged is None:
            is_done = all(not np.isnan(codes[source.rows]).any() for source in carried)
            lines += ["Further questions are about other rows."] * bool(carried and is_done)
        else:
            # An answered row stays in the count, although a dismissed one is no longer flagged.
            is_counted = (self.flagged | ~np.isnan(codes)) & self.ranking.follows_threshold
            what = "Other listed rows" if carried else "Listed rows"
            lines.append(open_line(what, row_verdicts(np.flatnonzero(is_counted), codes)))
        return lines


def newly_flagged(fit: Fit, first: Fit) -> np.ndarray:
    return (fit.scores > fit.model.threshold) & ~(first.scores > first.model.threshold)


def ignored_columns(*learners: AnomalyLearner | None) -> set[str]:
    choices = (learner.use_columns or {} for learner in learners if learner)
    return {name for chosen in choices for name, use in chosen.items() if use is False}


def add_answers(
    outcome: Outcome, answered: MatchedAnswers, codes: np.ndarray, ignored: Collection[str]
) -> None:
    """Marks the rows with `codes`, and sends the ledger as a table."""
    fit, outputs, ledger, finder = outcome.result, outcome.outputs, answered.ledger, answered.finder
    outputs["Data"] = with_answers(outputs["Data"], codes, ledger)
    outputs["Outliers"] = outliers(outputs["Data"], fit)
    left_out = {*answered.teaching, *ignored}
    identifiers = [variable for variable in finder.variables if variable.name not in left_out]
    outputs["Answers"] = to_sheet(ledger, finder.table, identifiers, finder)
    if conflicts := len(ledger.conflicts):
        outcome.cautions.append(
            f"Rows with conflicting answers: {conflicts:,}. The latest counts. They head the "
            "Answers tab; answer one again to settle it."
        )
    lost = (case.answer for case in ledger.cases if not (len(case.rows) or case.is_unclear))
    if count := sum(answer.get("table_rows") == ledger.size for answer in lost):
        outcome.cautions.append(
            f"Answers that find no row, although this table has as many rows as theirs: {count:,}. "
            "If it is the same table, those rows were edited: answer them again."
        )
    if unclear := sum(case.is_unclear for case in ledger.cases):
        outcome.cautions.append(
            f"Answers that fit several rows, and so mark none: {unclear:,}. Bring back the columns "
            "that told those rows apart, or answer the rows again."
        )


def absent_notes(ledger: Ledger, teaching: int) -> list[str]:
    notes, idle = [], len(ledger.absent) - teaching
    if teaching:
        notes.append(
            f"Answered rows that are not in this data: {teaching:,}. They still teach the model."
        )
    if idle > 0:
        notes.append(f"Answers about rows with other columns, which are kept but unused: {idle:,}.")
    if others := sum(not len(case.rows) for case in ledger.cases) - len(ledger.absent):
        notes.append(f"Undecided rows and rows of findings that are not in this data: {others:,}.")
    if waiting := sum(not len(case.rows) and case.code == FOLLOW_UP for case in ledger.cases):
        notes.append(f"Of those, still to follow up: {waiting:,}. The Answers tab lists them.")
    return notes
