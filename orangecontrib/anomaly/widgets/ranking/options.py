"""Outlier Score's controls, and the request that they make."""

from typing import Any

from Orange.base import Model
from Orange.widgets.settings import Setting

from ...columns.added import added_columns
from ...columns.lookup import all_variables, find
from ...columns.roles.labels import KnownAnomaly, guess_truth
from ...estimators.threshold import BREAK, FALSE_ALARM_RATE, SHARE
from ...findings.aside_limits import AsideLimits
from ...findings.money import BY_MONEY, BY_SCORE, BY_SURPRISE, MoneyFilter
from ...findings.ranking import money_column_in
from ...findings.score_sources import guess_score_column, maker_of_scores
from ...model.anomaly_model import AnomalyModel, model_behind
from ...storage.kind_names import conceal_kinds
from ...storage.workflows import keep_threshold_without_model
from ..base.background import BackgroundWidget
from ..base.false_alarms import FALSE_ALARMS, false_alarms_option
from ..base.labels import OptionalLabels
from ..base.options import (
    EXPERT,
    KINDS,
    MONEY,
    SCORES,
    THRESHOLD,
    TRUTH,
    Choice,
    ColumnChoice,
    Flag,
    Number,
)
from ..base.scores import score_column_option
from ..fitting.detector import RULES, share_option
from .job import ALL_FINDINGS, FROM_MODEL, RankingRequest


def _amount_columns(widget: "RankingWidget") -> dict[str, str]:
    variables = all_variables(widget.data.domain) if widget.data is not None else ()
    ours, model = widget.guessed(added_columns) or (), widget.scoring_model()
    in_text = model.decimal_marks if isinstance(model, AnomalyModel) else ()
    names = [v.name for v in variables if (v.is_continuous and not v.is_time) or v.name in in_text]
    default = f"Automatic: {money}" if (money := widget.money_column()) else "None"
    return {"": default} | {name: name for name in names if name not in ours}


def _thresholds(widget: "RankingWidget") -> dict[str, str]:
    model = widget.scoring_model()
    automatic = "Automatic: a share" if widget.rule_without_model == SHARE else "Automatic"
    automatic = "All findings" if widget.scores_are_of_findings() else automatic
    default = "The model's own" if model else automatic
    estimates = isinstance(model, AnomalyModel) and model.quality is not None
    choices = {"model": default, "top": "The top rows", **RULES, "value": "A score"}
    return choices | FALSE_ALARMS if estimates or widget.threshold_from in FALSE_ALARMS else choices


def _has_money(widget: "RankingWidget") -> bool:
    return widget.money_column() is not None


class RankingWidget(BackgroundWidget, openclass=True):  # type: ignore[call-arg]
    """The controls of Outlier Score, without its main area."""

    model: Model | None = None

    rule_without_model = Setting(BREAK, schema_only=True)
    # Names of kinds, as `stored_name` gives them.
    kinds_aside = Setting([], schema_only=True)
    # By the name of a kind that is set aside: the fields of its `AsideLimits`.
    aside_reaches = Setting({}, schema_only=True)
    column = score_column_option(
        "Used when no Model is connected.", when=lambda widget: widget.model is None
    )
    low_is_anomalous = Flag(
        False,
        "Low values are anomalous",
        "For scores from programs in which lower means more unusual.",
        group=SCORES,
        when=lambda widget: not widget.scoring_model() and not widget.scores_are_of_findings(),
    )
    threshold_from = Choice(
        "model",
        "",
        "Where to cut the ranking. You can also drag the line on the histogram.",
        _thresholds,
        group=THRESHOLD,
        refits=False,
    )
    share = share_option(when=lambda widget: widget.rule() == "share")
    top = Number(
        20,
        "Number of rows to flag",
        "As many as you have time to check, besides any set aside or filtered out. Equal scores "
        "share one flag.",
        (1, 5_000_000),
        group=THRESHOLD,
        when=lambda widget: widget.threshold_from == "top",
        refits=False,
    )
    false_alarms = false_alarms_option()
    threshold = Number(
        0.0,
        "Flag scores above",
        "Rows with a higher score are flagged.",
        (-1e15, 1e15),
        decimals=6,
        group=THRESHOLD,
        when=lambda widget: widget.threshold_from == "value",
        refits=False,
    )
    order_by = Choice(
        BY_SCORE,
        "",
        "The score weighs how surprising a row is by its amount. Money at stake is the amount "
        "less the expected one. The order does not change which rows are flagged.",
        {
            BY_SCORE: "Order by score",
            BY_SURPRISE: "Order by surprise alone",
            BY_MONEY: "Order by money at stake",
        },
        group=MONEY,
        when=_has_money,
        refits=False,
    )
    high_only = Flag(
        False,
        "High values only",
        "Keeps the flagged rows whose amount is larger than expected. The rest go to Inliers.",
        group=MONEY,
        when=_has_money,
        refits=False,
    )
    smallest_amount = Number(
        0.0,
        "Smallest amount",
        "Flagged rows with a smaller amount, of either sign, go to Inliers.",
        (0, 1e12),
        decimals=2,
        zero="Any",
        group=MONEY,
        when=_has_money,
        refits=False,
    )
    amount = ColumnChoice(
        "",
        "Column to total",
        "Its sum is shown for each kind, and in the report and the workbook.",
        _amount_columns,
        group=KINDS,
        refits=False,
    )
    varied = Flag(
        False,
        "Best of each kind first",
        "Lists one row of every kind before the second of any.",
        group=KINDS,
        refits=False,
    )
    truth = OptionalLabels(
        None,
        "",
        "If you know the true anomalies, pick their column and tick the values that mean anomaly.",
        KnownAnomaly,
        lambda widget: widget.guessed(guess_truth),
        "None",
        group=TRUTH,
        refits=False,
    )
    explain = Flag(
        True,
        "Give flagged rows a reason and a kind",
        "Untick it to save time on large tables.",
        group=EXPERT,
        refits=False,
    )

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        super().migrate_settings(settings, version)
        keep_threshold_without_model(settings, version)
        conceal_kinds(settings)

    def score_column(self) -> str | None:
        return self.column or self.guessed(guess_score_column)

    def scoring_model(self) -> Model | None:
        name = self.score_column()
        variable = find(self.data.domain, name) if self.data is not None and name else None
        return self.model or (variable and model_behind(variable)) or None

    def money_column(self) -> str | None:
        return money_column_in(self.data, self.scoring_model())

    def scores_are_of_findings(self) -> bool:
        """Whether the column of scores belongs to findings that the table carries."""
        role = (self.guessed(added_columns) or {}).get(self.score_column())
        return maker_of_scores(role) is not None

    def rule(self) -> str:
        lacks_model = self.threshold_from == FROM_MODEL and not self.scoring_model()
        if lacks_model and self.scores_are_of_findings():
            return ALL_FINDINGS
        return self.rule_without_model if lacks_model else self.threshold_from

    def request(self) -> RankingRequest:
        rule, money = self.rule(), self.money_column()
        option = {"value": "threshold", "false-alarms": "false_alarms"}.get(rule, rule)
        takes_no_figure = rule in (FROM_MODEL, ALL_FINDINGS, BREAK)
        return RankingRequest(
            rule,
            FALSE_ALARM_RATE if takes_no_figure else self.form.value(option),
            self.form.value("truth"),
            self.explain,
            self.form.value("amount") or money,
            list(self.kinds_aside),
            {name: AsideLimits(**fields) for name, fields in self.aside_reaches.items()},
            MoneyFilter(self.high_only, self.smallest_amount) if money else MoneyFilter(),
            self.order_by if money else BY_SCORE,
        )

    def box_notes(self) -> dict[str, str]:
        notes = {} if self.model is None else {SCORES: f"From the model '{self.model.name}'."}
        if self.data is not None and self.scoring_model() and not self.money_column():
            notes[MONEY] = "To rank by money, give a column the role Money in the detector."
        return notes
