"""The work of Outlier Score."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from Orange.data import Table

from ...estimators.checks import DataError
from ...estimators.progress import portion
from ...estimators.threshold import threshold_for_share
from ...learners.evaluation import Truth
from ...learners.fit import ALL_EQUAL
from ...learners.labels import KnownAnomaly
from ...learners.ranking import Ranking
from ...learners.results import with_reasons
from ..base.background import Outcome
from ..base.fitting import flagged_line

MOST_EXPLAINED = 10_000


@dataclass(frozen=True)
class Cut:
    """With none of these, the model's own threshold."""

    share: float | None = None
    value: float | None = None
    false_alarms: float | None = None

    def threshold(self, ranking: Ranking) -> float:
        if self.share is not None:
            return threshold_for_share(ranking.scores[~np.isnan(ranking.scores)], self.share)
        if self.false_alarms is not None:
            if ranking.quality is None:
                raise DataError(
                    "Only a Self-Learning model can estimate its false alarms. Choose another "
                    "kind of threshold."
                )
            return ranking.quality.threshold_for(self.false_alarms)
        return ranking.model.threshold if self.value is None else self.value  # type: ignore


@dataclass(frozen=True)
class Ranked:
    ranking: Ranking
    # Row indices, the highest score first and unknown scores last.
    order: np.ndarray
    threshold: float
    truth: Truth | None

    @property
    def scores(self) -> np.ndarray:
        return self.ranking.scores

    def flag_text(self, row: int) -> str:
        score = self.scores[row]
        return "?" if np.isnan(score) else "Yes" if score > self.threshold else "No"

    def reason_text(self, row: int) -> str:
        return self.ranking.reasons.get(row, "") if self.scores[row] > self.threshold else ""

    def summary(self, threshold: float) -> list[str]:
        lines = [flagged_line(self.scores, threshold)]
        if self.ranking.quality is not None:
            lines.append(self.ranking.quality.sentence(threshold))
        if self.truth is not None:
            precision, recall, f1 = self.truth.precision_recall_f1(threshold)
            lines.append(
                f"For the {len(self.truth.anomalies):,} true anomalies: precision {precision:.2f}, "
                f"recall {recall:.2f}, F1 {f1:.2f}."
            )
        return lines


def rank(
    score: Callable[[], Ranking],
    earlier: Ranked | None,
    cut: Cut,
    truth_column: KnownAnomaly | None,
    explain: bool,
) -> Outcome:
    with portion(0, 0.3):
        ranking = earlier.ranking if earlier else score()
    scores, cautions = ranking.scores, []
    if np.isnan(scores).all():
        raise DataError("No row has a score. Give it rows with values.")
    if len(scores) > 1 and np.nanmin(scores) == np.nanmax(scores) and cut.share is not None:
        cautions.append(ALL_EQUAL)
    truth = None
    if truth_column is not None and truth_column.values:
        try:
            truth = Truth(ranking.table, truth_column, scores)
        except DataError as error:
            cautions.append(str(error))
    order = earlier.order if earlier else np.argsort(-scores, kind="stable")
    ranked = Ranked(ranking, order, cut.threshold(ranking), truth)
    summary, data = ranked.summary(ranked.threshold), ranking.annotated(ranked.threshold)
    outcome = Outcome(_outputs(ranked, data), summary, cautions, ranking.notes, ranked)
    if explain and ranking.model is not None:
        return replace(outcome, then=partial(_explained, outcome))
    return outcome


def _outputs(ranked: Ranked, data: Table) -> dict[str, object]:
    """A row with an unknown score is not flagged, and so counts among the inliers."""
    flagged, model = ranked.scores > ranked.threshold, ranked.ranking.model
    return {
        "Data": data,
        "Outliers": data[flagged],
        "Inliers": data[~flagged],
        "Model": model and model.with_threshold(ranked.threshold),
    }


def _explained(outcome: Outcome) -> Outcome:
    ranked, notes = outcome.result, list(outcome.notes)
    flagged = np.count_nonzero(ranked.scores > ranked.threshold)
    if flagged > MOST_EXPLAINED:
        notes.append(
            f"The {MOST_EXPLAINED:,} highest of the {flagged:,} flagged rows have a Reason. "
            "Select any other row to see its reasons."
        )
    try:
        with portion(0.3, 1):
            reasons = ranked.ranking.explained(ranked.order[: min(flagged, MOST_EXPLAINED)])
    except DataError as error:
        return replace(outcome, cautions=[*outcome.cautions, f"There are no reasons. {error}"])
    data = with_reasons(outcome.outputs["Data"], reasons)
    return replace(outcome, outputs=_outputs(ranked, data), notes=notes)
