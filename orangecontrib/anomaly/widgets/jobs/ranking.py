"""The work of Outlier Score."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from Orange.data import Table

from ...columns.labels import KnownAnomaly
from ...columns.reading import as_numbers, find
from ...columns.wording import percent
from ...estimators.checks import DataError
from ...estimators.progress import portion
from ...estimators.threshold import BREAK, threshold_at_break, threshold_for_share
from ...findings.flagged import Findings
from ...findings.ranking import MOST_EXPLAINED, Ranking
from ...findings.truth import Truth
from ...learners.fit import ALL_EQUAL
from ..base.background import Outcome
from ..base.fitting import NO_BREAK, flagged_line


@dataclass(frozen=True)
class Cut:
    """`rule` is a key of the threshold control, and `value` the figure that it takes."""

    rule: str
    value: float = 0.0

    def threshold(self, ranking: Ranking) -> float:
        scores = ranking.scores[~np.isnan(ranking.scores)]
        if self.rule in ("share", "top"):
            share = self.value / (len(scores) if self.rule == "top" else 1)
            # Asked for every row, flag the lowest too.
            return (
                scores.min() - 1
                if self.rule == "top" and share >= 1
                else threshold_for_share(scores, share)
            )
        if self.rule == BREAK:
            return threshold_at_break(scores)
        if self.rule == "false-alarms":
            if ranking.quality is None:
                raise DataError(
                    "Only a Self-Learning model can estimate its false alarms. Choose another "
                    "kind of threshold."
                )
            return ranking.quality.threshold_for(self.value)
        return self.value if self.rule == "value" else ranking.model.threshold  # type: ignore

    def __str__(self) -> str:
        if self.rule == "top":
            return f"The {self.value:,} highest rows were asked for. That count is a choice."
        if self.rule == "share":
            return f"The highest {percent(self.value)} were asked for. That share is a choice."
        if self.rule == "false-alarms":
            return f"It is as low as it can be with about {percent(self.value)} false alarms."
        return {
            BREAK: "It lies where the scores break off from those of the ordinary rows.",
            "value": "It was set by hand.",
            "model": "It is the model's own, set when the model was fitted.",
        }[self.rule]


@dataclass(frozen=True)
class Request:
    cut: Cut
    truth: KnownAnomaly | None
    explain: bool
    # The kinds to set aside, and the column to total.
    aside: frozenset[str]
    amount: str | None


@dataclass(frozen=True)
class Ranked:
    findings: Findings
    truth: Truth | None

    @property
    def ranking(self) -> Ranking:
        return self.findings.ranking

    @property
    def threshold(self) -> float:
        return self.findings.threshold

    def summary(self, threshold: float) -> list[str]:
        lines = [flagged_line(self.ranking.scores, threshold)]
        if self.ranking.quality is not None:
            lines.append(self.ranking.quality.sentence(threshold))
        if self.truth is not None:
            precision, recall, f1 = self.truth.precision_recall_f1(threshold)
            lines.append(
                f"For the {len(self.truth.anomalies):,} true anomalies: precision {precision:.2f}, "
                f"recall {recall:.2f}, F1 {f1:.2f}."
            )
        return lines


def rank(score: Callable[[], Ranking], earlier: Ranked | None, request: Request) -> Outcome:
    with portion(0, 0.3):
        ranking = earlier.ranking if earlier else score()
    scores, cautions, cut = ranking.scores, list(ranking.cautions), request.cut
    if np.isnan(scores).all():
        raise DataError("No row has a score. Give it rows with values.")
    if len(scores) > 1 and np.nanmin(scores) == np.nanmax(scores) and cut.rule in ("share", "top"):
        cautions.append(ALL_EQUAL)
    findings = Findings(
        ranking, cut.threshold(ranking), str(cut), None, request.aside, None, [*cautions]
    )
    truth = None
    try:
        if request.truth is not None and request.truth.values:
            truth = Truth(ranking.table, request.truth, scores)
    except DataError as error:
        cautions.append(str(error))
    try:
        if request.amount:
            findings = replace(findings, amount=_amounts(ranking.table, request.amount))
    except DataError as error:
        cautions.append(str(error))
    ranked, data = Ranked(findings, truth), ranking.annotated(findings.threshold)
    summary = ranked.summary(findings.threshold)
    if cut.rule == BREAK and not len(findings.rows):
        summary.insert(1, NO_BREAK)
    outcome = Outcome(_outputs(findings, data), summary, cautions, ranking.notes, ranked)
    if request.explain and ranking.model is not None:
        return replace(outcome, then=partial(_explained, outcome))
    return outcome


def _amounts(table: Table, name: str) -> tuple[str, np.ndarray]:
    variable = find(table.domain, name)
    if variable is None:
        raise DataError(f"The data has no column '{name}' to total. Pick another.")
    return variable.name, as_numbers(variable, table.get_column(variable))


def _outputs(findings: Findings, data: Table) -> dict[str, object]:
    """Every row is among the outliers or the inliers, whether set aside or without a score."""
    model, others = findings.ranking.model, np.ones(len(data), bool)
    others[findings.rows] = False
    return {
        "Data": data,
        "Outliers": data[findings.rows],
        "Inliers": data[others],
        "Model": model and model.with_threshold(findings.threshold),
    }


def _explained(outcome: Outcome) -> Outcome:
    ranked, notes = outcome.result, list(outcome.notes)
    if (flagged := len(ranked.findings.rows)) > MOST_EXPLAINED:
        notes.append(
            f"The {MOST_EXPLAINED:,} highest of the {flagged:,} flagged rows have a reason and a "
            "kind. Select any other row to see its reasons."
        )
    try:
        with portion(0.3, 1):
            findings = replace(ranked.findings, kinds=ranked.ranking.kinds(ranked.threshold))
    except DataError as error:
        return replace(outcome, cautions=[*outcome.cautions, f"There are no reasons. {error}"])
    outputs = _outputs(findings, findings.with_kinds(outcome.outputs["Data"]))
    outputs["Kinds"] = findings.kinds_table()
    summary = [*outcome.summary, *filter(None, [findings.aside_line()])]
    return Outcome(outputs, summary, outcome.cautions, notes, replace(ranked, findings=findings))
