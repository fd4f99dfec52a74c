"""What Self-Learning adds to a fit: its threshold, steps, answers and doubtful labels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from Orange.data import Table

from ...answers.finder import RowFinder
from ...answers.ledger import Ledger
from ...answers.records import Answer
from ...answers.sheet import imported_answers
from ...findings import outputs as results
from ...findings.ranking import Ranking
from ...learners.fit import Fit
from ...model.quality import count_cautions
from ..base.background import Outcome
from ..base.pu import Extension, expected_line
from .desk import Desk, absent_notes, add_answers


@dataclass(frozen=True)
class Asking(Fit):
    desk: Desk


@dataclass
class SelfLearning(Extension):
    answers: list[Answer]
    sheet: Table | None
    in_review: bool
    # The wanted share of false alarms, or None for the model's own threshold.
    false_alarms: float | None

    def prepare(self, learners: list[Any], table: Table) -> None:
        self.columns = learners[0].matching_columns(table)
        self.imported = imported_answers(table, self.sheet, self.columns)
        for learner in learners if self.in_review else ():
            learner.answers = [*self.imported, *self.answers]

    def adjusted(self, fit: Fit) -> Fit:
        assert fit.model.quality is not None
        if self.false_alarms is None:
            return fit.with_threshold(fit.estimator.threshold_)
        return fit.with_threshold(fit.model.quality.on(fit.scores).threshold_for(self.false_alarms))

    def extended(self, outcome: Outcome) -> Outcome:
        fit, outputs = outcome.result, outcome.outputs
        ledger = Ledger.of(RowFinder(fit.training.table), [*self.imported, *self.answers])
        outputs["Data"] = data = results.with_steps(outputs["Data"], fit)
        outputs["Outliers"] = results.outliers(data, fit)
        if ledger.cases or hasattr(fit.estimator, "answers_"):
            codes = ledger.codes
            if not self.in_review:
                codes = np.where(np.isnan(codes), _from_columns(fit), codes)
            add_answers(outcome, ledger, codes)
        outputs["Steps"] = results.steps_table(fit)
        outputs["Doubtful Labels"] = outputs["Data"][
            fit.training.table_rows(fit.estimator.doubtful_)
        ]

        unlabeled = fit.training_scores[~fit.training.X_known]
        flagged = int(np.count_nonzero(unlabeled > fit.model.threshold))
        outcome.cautions.extend(
            count_cautions(flagged, len(unlabeled) * (1 - fit.estimator.prior_))
        )
        expected = expected_line(fit)
        if hasattr(fit.estimator, "answers_"):
            used = [*fit.estimator.answers_.values(), *fit.estimator.earlier_[1]]
            expected += f" Answers used: {len(used):,} ({sum(used):,} say anomaly)."
        quality = fit.model.quality.on(fit.scores).sentence(fit.model.threshold)
        outcome.summary[1:1] = quality, expected
        if (classifier := outputs["Learner"].params["classifier"]) is not None:
            outcome.summary.append(f"Base learner: {classifier.name}.")
        if not self.in_review:
            if ledger.cases:
                outcome.notes.append(
                    "Your answers are kept, and used when Feedback is 'I answer here'."
                )
            return outcome
        outcome.notes.extend(absent_notes(ledger, len(fit.estimator.earlier_[1])))
        questions = fit.training.table_rows(fit.estimator.review_order_)
        ranking = Ranking(fit.training.table, fit.scores, fit.model)
        desk = Desk(ranking, questions, ledger, self.imported, self.columns)
        return replace(outcome, result=Asking(**vars(fit) | {"desk": desk}))


def _from_columns(fit: Fit) -> np.ndarray:
    answers = getattr(fit.estimator, "answers_", {})
    codes = np.full(len(fit.training.X), np.nan)
    codes[list(answers)] = list(answers.values())
    return fit.training.per_table_row(codes)
