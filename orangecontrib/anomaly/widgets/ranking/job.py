"""The work of Outlier Score."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from Orange.data import Table

from ...columns.formatting.wording import percent
from ...columns.roles.labels import KnownAnomaly
from ...estimators.checks import DataError
from ...estimators.progress import progress_range
from ...estimators.threshold import BREAK, SHARE, TOP, VALUE, Cut
from ...findings.aside import SetAside
from ...findings.aside_limits import AsideLimits
from ...findings.flagged import Findings
from ...findings.listing import listing_lines
from ...findings.money import MoneyFilter
from ...findings.quantities import by_currency
from ...findings.ranking import MOST_EXPLAINED, Ranking, with_unreviewed
from ...findings.truth import ANSWERS_COUNT, Truth
from ...learners.positive_unlabeled import has_learnt_from_answers
from ...training.fit import ALL_EQUAL
from ..base.background import Outcome
from ..fitting.widget import NO_BREAK, headline
from .report import reported_rows

# The threshold control's keys besides the rules of `Cut`. The model turns them into a score.
FROM_MODEL, BY_FALSE_ALARMS = "model", "false-alarms"
# What FROM_MODEL comes to when the scores belong to findings that the table carries.
ALL_FINDINGS = "findings"


@dataclass(frozen=True)
class RankingRequest:
    """What Outlier Score's controls ask for, as plain values for the background."""

    # A key of the threshold control, and the figure that it takes.
    rule: str
    value: float
    truth: KnownAnomaly | None
    explain: bool
    # The column to total.
    amount: str | None
    # The kinds to set aside. One without limits takes them from this table.
    aside: list[str]
    aside_limits: Mapping[str, AsideLimits]
    money_filter: MoneyFilter
    order_by: str

    def threshold(self, ranking: Ranking) -> float:
        if self.rule == TOP:
            return self.money_filter.top(ranking, int(self.value))
        cut, scores = self.cut(ranking), ranking.known_scores
        return ranking.model.cut(cut, scores) if ranking.model else cut.threshold(scores)

    def cut(self, ranking: Ranking) -> Cut:
        if self.rule == FROM_MODEL and ranking.kept_threshold is not None:
            return Cut(VALUE, ranking.kept_threshold)
        if self.rule == FROM_MODEL:
            return Cut(VALUE, ranking.model.threshold)  # type: ignore[union-attr]
        if self.rule == ALL_FINDINGS:
            return Cut(VALUE, 0.0)
        if self.rule != BY_FALSE_ALARMS:
            return Cut(self.rule, self.value)
        if ranking.quality is None:
            raise DataError(
                "Only a Self-Learning model can estimate its false alarms. Choose another "
                "kind of threshold."
            )
        return Cut(VALUE, ranking.quality.threshold_for(self.value))

    def method(self, ranking: Ranking, any_aside: bool = False) -> str:
        if self.rule == TOP:
            others = ["filtered out"] * (self.money_filter != MoneyFilter())
            others += ["set aside"] * any_aside
            which = f", besides those {' or '.join(others)}" * bool(others)
            return f"The {self.value:,} highest rows were asked for{which}. That count is a choice."
        if self.rule == SHARE:
            return f"The highest {percent(self.value)} were asked for. That share is a choice."
        if self.rule == BY_FALSE_ALARMS:
            return f"It is as low as it can be with about {percent(self.value)} false alarms."
        if self.rule == ALL_FINDINGS and ranking.scored_by:
            return f"It takes in all findings of {ranking.scored_by.name}."
        return {
            BREAK: "It lies where the scores break off from those of the ordinary rows.",
            VALUE: "It was set by hand.",
            FROM_MODEL: "It is the model's own, set when the model was fitted.",
        }[self.rule]


@dataclass(frozen=True)
class RankingResult:
    """All that the window of Outlier Score shows of one run."""

    findings: Findings
    truth: Truth | None
    # The key of the threshold control, and its figure.
    rule: tuple[str, float]

    @property
    def ranking(self) -> Ranking:
        return self.findings.ranking

    @property
    def threshold(self) -> float:
        return self.findings.threshold

    @property
    def listed_rows(self) -> "ListedRows | None":
        before = self.ranking.unreviewed
        return ListedRows(self.rule, before.scores, self.findings.listed) if before else None

    def summary(self, threshold: float) -> list[str]:
        lines = [headline(self.ranking.scores, threshold, self.ranking.omissions)]
        warning = f" {ANSWERS_COUNT}" * has_learnt_from_answers(self.ranking.model)
        if self.ranking.quality is not None:
            lines.append(self.ranking.quality.sentence(threshold) + warning)
        if self.truth is not None:
            # Without the column of answers, their rows cannot be left out.
            lines.append(self.truth.sentence(threshold) + warning * (not self.truth.answered))
        return lines


@dataclass(frozen=True)
class ListedRows:
    """The rows that were listed after the answers so far, which the next answer must not drop."""

    rule: tuple[str, float]
    first_scores: np.ndarray
    rows: np.ndarray


def _holding(
    ranking: Ranking, request: RankingRequest, listed_before: ListedRows | None
) -> Ranking:
    """The ranking, holding the rows that this rule listed before the latest answers.

    At its own threshold, a model keeps those rows flagged by itself.
    """
    if (before := ranking.unreviewed) is None:
        return ranking
    if request.rule in (FROM_MODEL, BY_FALSE_ALARMS):
        return replace(ranking, held=None)
    held = before.flagged(request.threshold(before))
    is_same_rule = listed_before and listed_before.rule == (request.rule, request.value)
    if (
        listed_before
        and is_same_rule
        and np.array_equal(listed_before.first_scores, before.scores, equal_nan=True)
    ):
        held = np.union1d(held, listed_before.rows)
    return replace(ranking, held=held)


def rank(
    score: Callable[[], Ranking],
    earlier: RankingResult | None,
    request: RankingRequest,
    listed_before: ListedRows | None = None,
) -> Outcome:
    with progress_range(0, 0.3):
        ranking = earlier.ranking if earlier else with_unreviewed(score())
    scores, cautions = ranking.known_scores, [*ranking.cautions, *filter(None, [ranking.rounding])]
    cautions += [c for source in ranking.sources for c in source.cautions() if c not in cautions]
    if not len(scores):
        raise DataError("No row has a score. Give it rows with values.")
    if len(ranking.scores) > 1 and scores.min() == scores.max() and request.rule in (SHARE, TOP):
        cautions.append(ALL_EQUAL)
    with progress_range(0.3, 0.3):
        threshold = request.threshold(ranking)
        ranking = _holding(ranking, request, listed_before)
    # A row in no finding scores 0.
    threshold = max(threshold, 0.0) if ranking.scored_by else threshold
    unchecked = ranking.omissions.sentence(any_flagged=bool(len(ranking.listed(threshold))))
    findings = Findings(
        ranking,
        threshold,
        request.method(ranking),
        cautions=[*cautions, *filter(None, [unchecked])],
        money_filter=request.money_filter,
        order_by=request.order_by,
    )
    truth = None
    try:
        if request.truth is not None and request.truth.values:
            truth = Truth(ranking.table, request.truth, ranking.scores)
    except DataError as error:
        cautions.append(str(error))
    try:
        if request.amount:
            findings = replace(findings, amount=(request.amount, ranking.numbers(request.amount)))
    except DataError as error:
        cautions.append(str(error))
    with progress_range(0.3, 0.3):
        outcome = _outcome(
            RankingResult(findings, truth, (request.rule, request.value)), request, cautions
        )
    if ranking.money_column or (request.explain and ranking.has_reasons):
        return replace(outcome, then=partial(_completed, outcome, request))
    return outcome


def _outcome(
    ranked: RankingResult,
    request: RankingRequest,
    cautions: list[str],
    first: Outcome | None = None,
) -> Outcome:
    """`first` is the outcome that was shown while the reasons were worked out."""
    findings, ranking, notes = ranked.findings, ranked.ranking, list(ranked.ranking.notes)
    if first and first.result.threshold != ranked.threshold:
        first = None
    data = first.outputs["Data"] if first else ranking.annotated(ranked.threshold)
    flagged = np.count_nonzero(ranking.follows_threshold[findings.passing])
    summary = ranked.summary(ranked.threshold)
    if request.rule in (BREAK, FROM_MODEL) and not len(findings.listed):
        summary.insert(1, NO_BREAK)
    summary += listing_lines(ranking, ranked.threshold, findings.listed)
    summary += [*findings.aside_lines(), *findings.money_lines()]
    summary += filter(None, [ranking.totals_note, findings.score_meaning()])
    outputs = {"Model": ranking.model and ranking.model.with_threshold(ranked.threshold)}
    if findings.stakes is not None:
        data = findings.with_stakes(data)
    if findings.kinds is not None:
        data, outputs["Kinds"] = findings.with_kinds(data), findings.kinds_table()
        if flagged > MOST_EXPLAINED:
            notes.append(
                f"The {MOST_EXPLAINED:,} highest of the {flagged:,} flagged rows have a reason and "
                "a kind. The list explains any other row as it comes into view."
            )
    # A row that is set aside, filtered out or without a score is among the inliers.
    others = np.ones(len(data), bool)
    others[findings.rows] = False
    if first and np.array_equal(first.result.findings.rows, findings.rows):
        inliers = _with_metas_of(data, others, first.outputs["Inliers"])
    else:
        inliers = data[others]
    outputs |= {"Data": data, "Outliers": data[findings.rows], "Inliers": inliers}
    return Outcome(outputs, summary, cautions, notes, ranked)


def _with_metas_of(data: Table, rows: np.ndarray, earlier: Table) -> Table:
    """`data[rows]`, sharing the features of an earlier table of the same rows."""
    table = earlier.from_table_rows(earlier, slice(None))
    with table.unlocked_reference():
        table.domain, table.metas = data.domain, data.metas[rows]
    return table


def _completed(outcome: Outcome, request: RankingRequest) -> Outcome:
    findings, cautions = outcome.result.findings, outcome.cautions
    try:
        with progress_range(0.3, 0.9):
            findings = _with_kinds(findings, request) if request.explain else findings
    except DataError as error:
        cautions = [*cautions, f"There are no reasons. {error}"]
    with progress_range(0.9, 1):
        findings = _with_stakes(findings) if findings.ranking.money_column else findings
        return _outcome(replace(outcome.result, findings=findings), request, cautions, outcome)


def _with_stakes(findings: Findings) -> Findings:
    stakes = np.full(len(findings.ranking.table), np.nan)
    stakes[findings.passing] = findings.ranking.money_at_stake(findings.passing)
    return replace(findings, stakes=stakes)


def _with_kinds(findings: Findings, request: RankingRequest) -> Findings:
    ranking, threshold = findings.ranking, findings.threshold
    quantities = dict(ranking.quantities)
    if findings.amount:
        name, values = findings.amount
        quantities |= by_currency(name, values, True, ranking.currencies_of(name))
    aside = SetAside(ranking, quantities, request.aside_limits, request.money_filter)
    aside = aside.changed_to(request.aside, aside.plain_kinds(threshold))
    if request.rule == TOP:
        threshold, kinds = aside.top(int(request.value))
    else:
        kinds = aside.kinds(threshold)
    method = request.method(ranking, any(kind.name in aside.limits for kind in kinds))
    findings = replace(findings, threshold=threshold, method=method, kinds=kinds, aside=aside)
    if ranking.model:
        ranking.explained(reported_rows(findings))
    return findings
