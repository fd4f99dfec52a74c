"""What Self-Learning adds to a fit: its threshold, steps, answers and doubtful labels."""

from dataclasses import dataclass, replace

import numpy as np

from ...learners import results
from ...learners.answers import SKIP, Answer, answer_codes
from ...learners.fit import Fit
from ...learners.quality import count_cautions
from ..base.background import Outcome
from ..base.pu import Extension, expected_line


@dataclass(frozen=True)
class Reviewed(Fit):
    # The analyst's answer for each row of the table.
    codes: np.ndarray


@dataclass(frozen=True)
class SelfLearning(Extension):
    answers: list[Answer]
    in_review: bool
    # The wanted share of false alarms, or None for the model's own threshold.
    false_alarms: float | None

    def adjusted(self, fit: Fit) -> Fit:
        assert fit.model.quality is not None
        if self.false_alarms is None:
            return fit.with_threshold(fit.estimator.threshold_)
        return fit.with_threshold(fit.model.quality.on(fit.scores).threshold_for(self.false_alarms))

    def extended(self, outcome: Outcome) -> Outcome:
        fit, outputs = outcome.result, outcome.outputs
        codes = self._codes(outcome)
        data = results.with_steps(outputs["Data"], fit)
        if self.answers or hasattr(fit.estimator, "answers_"):
            shown = (
                codes if self.in_review else np.where(np.isnan(codes), _from_columns(fit), codes)
            )
            data = results.with_answers(data, shown)
        outputs["Data"], outputs["Outliers"] = data, data[fit.scores > fit.model.threshold]
        outputs["Steps"] = results.steps_table(fit)
        outputs["Doubtful Labels"] = data[fit.training.table_rows(fit.estimator.doubtful_)]

        unlabeled = fit.training_scores[~fit.training.X_known]
        flagged = int(np.count_nonzero(unlabeled > fit.model.threshold))
        outcome.cautions.extend(
            count_cautions(flagged, len(unlabeled) * (1 - fit.estimator.prior_))
        )
        expected = expected_line(fit)
        if hasattr(fit.estimator, "answers_"):
            used = list(fit.estimator.answers_.values())
            expected += f" Answers used: {len(used):,} ({sum(used):,} say anomaly)."
        quality = fit.model.quality.on(fit.scores).sentence(fit.model.threshold)
        outcome.summary[1:1] = quality, expected
        if (classifier := outputs["Learner"].params["classifier"]) is not None:
            outcome.summary.append(f"Base learner: {classifier.name}.")
        if self.in_review:
            return replace(outcome, result=Reviewed(**vars(fit) | {"codes": codes}))
        return outcome

    def _codes(self, outcome: Outcome) -> np.ndarray:
        codes, gone = answer_codes(outcome.result.training.table, self.answers)
        if gone:
            outcome.cautions.append(
                f"Answered rows that are not in this data: {gone:,}. Their answers are kept, and "
                "apply again when the rows return."
            )
        if not self.in_review and (codes < SKIP).any():
            outcome.notes.append(
                "Your answers are kept, and used when Feedback is 'I answer here'."
            )
        return codes


def _from_columns(fit: Fit) -> np.ndarray:
    answers = getattr(fit.estimator, "answers_", {})
    codes = np.full(len(fit.training.X), np.nan)
    codes[list(answers)] = list(answers.values())
    return fit.training.per_table_row(codes)
