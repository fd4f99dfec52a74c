"""The work of Review."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from Orange.data import Table

from ... import registry
from ...answers.records import ANOMALY, DECISIVE, NORMAL, Answer
from ...answers.upkeep import renewed_answers
from ...columns.formatting.wording import rows_text
from ...estimators.progress import progress_range
from ...findings.outputs import highest_first, scored
from ...findings.ranking import Ranking
from ...findings.workbook import FindingsWorkbook, carried_workbook
from ...learners.active import ActiveDetectorLearner
from ...learners.session import ReviewFit, Session
from ...learners.upstream import upstream_of
from ..base.background import Outcome
from ..fitting.widget import NO_BREAK, fit_outcome
from .state import (
    MatchedAnswers,
    ReviewState,
    absent_notes,
    add_answers,
    ignored_columns,
    newly_flagged,
)


@dataclass(frozen=True)
class ReviewStart:
    """A review's first ranking and imported answers, which no later answer changes."""

    session: Session
    ranking: Ranking
    imported: list[Answer]
    # The learner or the model behind a ranking from upstream, and its name.
    start: Any
    source: str


@dataclass(frozen=True)
class ReviewResult:
    """The result of Review's job: its start, the fit with the answers, and the panel's state."""

    review_start: ReviewStart
    fit: ReviewFit
    review_state: ReviewState
    # Of the findings that came with the table, if any did.
    workbook: FindingsWorkbook | None

    @property
    def training(self) -> Any:
        return self.fit.training


def review(
    learner: ActiveDetectorLearner,
    table: Table,
    earlier: ReviewResult | None,
    findings_first: bool = True,
) -> Outcome:
    with progress_range(0, 0 if earlier else 0.7):
        review_start = earlier.review_start if earlier else _begin(learner, table)
    learner.start = review_start.start
    teaching = learner.teaching_columns(review_start.session)
    answered = MatchedAnswers.of(
        review_start.session.finder, teaching, review_start.imported, learner.answers
    )
    learner.answers, learner.sheet, ledger = answered.answers, None, answered.ledger
    listed, first = answered.listed(), review_start.session.first
    held = listed.rows(answered.answers)
    with progress_range(0 if earlier else 0.7, 1):
        fit = learner.taught(review_start.session, ledger, held)
    note = listed.note(newly_flagged(fit, first) & ~held & np.isnan(fit.verdicts))
    fit.model.learner = answered.for_testing(learner)
    outcome = fit_outcome(fit, fit.model.learner, scored(fit), [])
    codes = ledger.codes
    codes[list(fit.simulated)] = list(fit.simulated.values())
    add_answers(outcome, answered, codes, ignored_columns(learner, first.model.learner))
    is_confirmed = np.where(np.isin(codes, DECISIVE), codes, fit.verdicts) == ANOMALY
    outcome.outputs["Confirmed"] = highest_first(outcome.outputs["Data"], fit.scores, is_confirmed)
    outcome.summary[:] = _summary(fit, review_start.source)
    any_flagged = bool(len(outcome.outputs["Outliers"]))
    outcome.summary.extend(filter(None, [fit.omissions.sentence(any_flagged)]))
    if any(case.is_finding for case in ledger.cases):
        makers = " or ".join(reader.name for reader in registry.carried_findings())
        outcome.summary.append(f"Answers about findings of {makers} do not change the ranking.")
    if not any_flagged:
        outcome.summary.append(NO_BREAK)
    outcome.notes.extend(absent_notes(ledger, fit.outside))
    leading = review_start.ranking.carried if findings_first else []
    questions = np.concatenate([*(source.rows for source in leading), fit.questions])
    outcome.summary.extend(f"Findings of {source.name} come first." for source in leading)
    # A row that a column labels is flagged or not by that label, and is never asked about.
    flagged = None if leading else (fit.scores > fit.model.threshold) & np.isnan(fit.verdicts)
    review_state = ReviewState(review_start.ranking, questions, answered, note, flagged)
    result = ReviewResult(
        review_start, fit, review_state, carried_workbook(outcome.outputs["Data"])
    )
    return replace(outcome, result=result)


def _begin(learner: ActiveDetectorLearner, table: Table) -> ReviewStart:
    upstream = upstream_of(table)
    if upstream and upstream.learner and upstream.model is None:
        # Beside a plain column of scores, the columns say which rows are alike.
        upstream.learner.use_columns = learner.use_columns
    first = upstream.fit() if upstream else learner.first_fit(table)
    session = learner.session(first)
    ranking = Ranking(first.training.table, first.scores, first.model)
    start = (upstream.learner or upstream.model) if upstream else None
    source = upstream.source if upstream else "Automatic"
    imported = renewed_answers(
        learner.imported(session), session.finder, learner.teaching_columns(session)
    )
    return ReviewStart(session, ranking, imported, start, source)


def _summary(fit: ReviewFit, source: str) -> list[str]:
    anomalies, normal = ((fit.verdicts == code).sum() for code in (ANOMALY, NORMAL))
    if not (anomalies or normal or fit.outside):
        return [f"The first ranking is from {source}. It learns from your answers."]
    if not (anomalies or normal):
        return [
            f"The ranking from {source} has learnt from {rows_text(fit.outside)} outside this data."
        ]
    others = f", and {rows_text(fit.outside)} from outside this data" * bool(fit.outside)
    return [
        f"The ranking from {source} has learnt from {anomalies:,} anomalous and {normal:,} normal "
        f"rows{others}."
    ]
