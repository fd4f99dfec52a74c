"""Adding the analyst's answers to a self-learning outcome."""

from dataclasses import dataclass, replace

import numpy as np

from ...learners import results
from ...learners.answers import SKIP, Answer, answer_codes
from ...learners.fit import Fit
from ..base.background import Outcome


@dataclass(frozen=True)
class Reviewed(Fit):
    # The analyst's answer for each row of the table.
    codes: np.ndarray


def with_answers(outcome: Outcome, answers: list[Answer], in_review: bool) -> Outcome:
    fit, outputs = outcome.result, outcome.outputs
    codes, gone = answer_codes(fit.training.table, answers)
    if gone:
        outcome.cautions.append(
            f"Answered rows that are not in this data: {gone:,}. Their answers are kept, and "
            "apply again when the rows return."
        )
    if not in_review and (codes < SKIP).any():
        outcome.notes.append("Your answers are kept, and used when Feedback is 'I answer here'.")
    if answers or hasattr(fit.estimator, "answers_"):
        shown = codes if in_review else np.where(np.isnan(codes), _from_columns(fit), codes)
        outputs["Data"] = results.with_answers(outputs["Data"], shown)
    outputs["Outliers"] = outputs["Data"][fit.scores > fit.model.threshold]
    return replace(outcome, result=Reviewed(**vars(fit), codes=codes)) if in_review else outcome


def _from_columns(fit: Fit) -> np.ndarray:
    answers = getattr(fit.estimator, "answers_", {})
    codes = np.full(len(fit.training.X), np.nan)
    codes[list(answers)] = list(answers.values())
    return fit.training.per_table_row(codes)
