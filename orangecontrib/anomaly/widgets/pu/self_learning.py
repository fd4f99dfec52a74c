"""What Self-Learning adds to a fit: its threshold, steps, answers and doubtful labels."""

import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table

from ...answers.finder import NOWHERE, RowFinder
from ...answers.records import Answer, salt_of
from ...answers.sheet import imported_answers
from ...estimators import BoostedPU
from ...findings import outputs as results
from ...findings.ranking import Ranking
from ...findings.truth import ANSWERS_COUNT
from ...learners.session import keeping_flags
from ...model.quality import count_cautions
from ...training.fit import Fit
from ..base.background import Outcome
from ..fitting.top_rows import RankedFit
from ..review.state import (
    MatchedAnswers,
    ReviewState,
    absent_notes,
    add_answers,
    ignored_columns,
    newly_flagged,
)
from .step_figures import procedure_line, steps_with_f1
from .widget import Extension, expected_line


@dataclass(frozen=True)
class SelfLearningFit(RankedFit):
    """A self-learning fit, with the state of its review and its table of steps."""

    review_state: ReviewState
    steps: Table


@dataclass
class SelfLearningExtension(Extension):
    """Feeds the answers into a self-learning fit, and adds its threshold and outputs."""

    answers: list[Answer]
    sheet: Table | None
    in_review: bool
    # The wanted share of false alarms, or None for the model's own threshold.
    false_alarms: float | None
    # The fit without answers, once there is one. It outlasts the job.
    unanswered: list[Fit]

    def prepare(self, learners: list[Any], table: Table) -> None:
        teaching = learners[0].teaching_columns(table)
        imported = imported_answers(table, self.sheet, teaching, salt_of(self.answers))
        self.answered = MatchedAnswers.of(RowFinder(table), teaching, imported, self.answers)
        self.plain = copy.copy(learners[0])
        self.plain.answers = ()
        for learner in learners if self.in_review else ():
            learner.answers = self.answered.answers

    def adjusted(self, fit: Fit) -> Fit:
        """A row that was flagged stays so until it is judged, whatever the answers teach."""
        fit, ledger, self.note = self._cut(fit), self.answered.ledger, ""
        if not self.in_review:
            return fit
        if not ledger.absent and np.isnan(ledger.verdicts).all():
            self.unanswered[:] = [fit]
            return fit
        if not self.unanswered:
            self.unanswered.append(self.plain.train(fit.training.table))
        first, listed = self._cut(self.unanswered[0]), self.answered.listed(str(self.false_alarms))
        verdicts = np.where(np.isnan(ledger.verdicts), _from_columns(fit), ledger.verdicts)
        held = listed.rows(self.answered.answers)
        fit = keeping_flags(fit, first, verdicts, held)
        self.note = listed.note(newly_flagged(fit, first) & ~held & np.isnan(verdicts))
        return RankedFit.of(fit)

    def _cut(self, fit: Fit) -> Fit:
        assert fit.model.quality is not None
        if self.false_alarms is None:
            return fit.with_threshold(fit.estimator.threshold_)
        return fit.with_threshold(fit.model.quality.on(fit.scores).threshold_for(self.false_alarms))

    def extended(self, outcome: Outcome) -> Outcome:
        fit, outputs = outcome.result, outcome.outputs
        ledger, is_boosted = self.answered.ledger, isinstance(fit.estimator, BoostedPU)
        if self.in_review:
            outputs["Learner"] = self.answered.for_testing(outputs["Learner"])
            fit.model.learner = self.answered.for_testing(fit.model.learner)
        outputs["Data"] = data = results.with_steps(outputs["Data"], fit)
        outputs["Outliers"] = results.outliers(data, fit)
        if ledger.cases or is_boosted:
            codes = ledger.codes
            if is_boosted and not self.in_review:
                codes = np.where(np.isnan(codes), _from_columns(fit), codes)
            add_answers(outcome, self.answered, codes, ignored_columns(outputs["Learner"]))
        outputs["Steps"] = steps_with_f1(fit, outputs["Learner"])
        outputs["Doubtful Labels"] = outputs["Data"][
            fit.training.table_rows(fit.estimator.doubtful_)
        ]

        unlabeled = fit.training_scores[~fit.training.X_known]
        flagged = int(np.count_nonzero(unlabeled > fit.model.threshold))
        outcome.cautions.extend(
            count_cautions(flagged, len(unlabeled) * (1 - fit.estimator.prior_))
        )
        expected = expected_line(fit)
        quality = fit.model.quality.on(fit.scores).sentence(fit.model.threshold)
        if is_boosted:
            quality += f" {ANSWERS_COUNT}" * bool(fit.estimator.answers_)
            used = [*fit.estimator.answers_.values(), *fit.estimator.earlier_[1]]
            expected += f" Answers used: {len(used):,} ({sum(used):,} say anomaly)."
        headline, *rest = outcome.summary
        outcome.summary[:] = headline, quality
        outcome.details.extend([expected, procedure_line(fit), *rest])
        if (classifier := outputs["Learner"].params["classifier"]) is not None:
            outcome.details.append(f"Base learner: {classifier.name}.")
        questions = NOWHERE
        if self.in_review:
            outcome.notes.extend(absent_notes(ledger, len(fit.estimator.earlier_[1])))
            questions = _questions(fit, self.answered.finder.copy_groups)
        elif ledger.cases:
            outcome.notes.append(
                "Your answers are kept, and used when Feedback is 'I answer here'."
            )
        review_state = ReviewState(
            Ranking(fit.training.table, fit.scores, fit.model), questions, self.answered, self.note
        )
        return replace(
            outcome,
            result=SelfLearningFit(
                **vars(fit) | {"review_state": review_state, "steps": outputs["Steps"]}
            ),
        )


def _questions(fit: Fit, copy_groups: np.ndarray) -> np.ndarray:
    """The estimator asks about one of all rows with the same numbers. The others come after."""
    first = fit.training.table_rows(fit.estimator.review_order_)
    is_open = ~fit.training.known & ~np.isnan(fit.scores) & np.isnan(_from_columns(fit))
    rest = np.flatnonzero(is_open)
    rows = np.r_[first, rest[np.argsort(-fit.scores[rest], kind="stable")]]
    return rows[~pd.Series(copy_groups[rows]).duplicated().to_numpy()]


def _from_columns(fit: Fit) -> np.ndarray:
    answers = fit.estimator.answers_
    codes = np.full(len(fit.training.X), np.nan)
    codes[list(answers)] = list(answers.values())
    return fit.training.per_table_row(codes)
