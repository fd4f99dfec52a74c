"""The base of the widgets that need no labels."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets.widget import Input, Output

from ...estimators import AutoDetector, EtaOCSVM, RobustOCSVM, StandardOCSVM
from ...estimators.threshold import BREAK, FALSE_ALARM_RATE, SHARE
from ...findings.outputs import scored
from ...learners.detectors import DetectorLearner, SVMLearner
from ...storage.workflows import keep_threshold
from ..base.background import Job, Outcome
from ..base.options import EXPERT, THRESHOLD, Choice, Number, Percent
from ..plots.histogram import ScoreHistogram
from .top_rows import RankedFit, TopRows
from .widget import FittingWidget, LearnerOutputs, detector_outcome

RULES = {BREAK: "Where the scores break off", SHARE: "A share of the rows"}
# A detector's cut takes a rate, and with known-normal rows needs no break in the scores.
DETECTOR_RULES = RULES | {BREAK: "A rate of false alarms"}
SVM_RULES = DETECTOR_RULES | {"boundary": "The model's boundary"}


def share_option(refits: bool = False, **options: Any) -> Percent:
    return Percent(
        5.0,
        "Share of rows to flag",
        "About this share of the rows is flagged. Rows with equal scores share one flag.",
        (0, 100),
        decimals=3,
        group=THRESHOLD,
        refits=refits,
        **options,
    )


class ThresholdRule(Choice):
    """A rule stays stored while a method that lacks it is tried, which gets the default."""

    def stored(self, widget: Any) -> str:
        rule = super().stored(widget)
        return rule if rule in self._choices(widget) else self.default


def threshold_options(
    rules: Callable[[Any], Mapping[str, str]],
    when: Callable[[Any], object] = lambda widget: True,
    refits: bool = False,
) -> tuple[Choice, Percent]:
    """For a widget's `threshold_from` and `contamination`."""
    rule = ThresholdRule(
        BREAK,
        "",
        "Flag the rows whose scores are too high for normal rows; or a share of the rows; or, with "
        "an SVM, all that lie outside its boundary.",
        rules,
        group=THRESHOLD,
        when=when,
        argument="contamination",
        refits=refits,
    )
    return rule, share_option(
        when=lambda widget: when(widget) and widget.form.value("threshold_from") == SHARE,
        refits=refits,
    )


def false_alarm_rate_option(refits: bool = False) -> Percent:
    return Percent(
        100 * FALSE_ALARM_RATE,
        "Normal rows flagged, at most",
        "The share of normal rows that may raise a false alarm. A lower rate flags fewer rows, and "
        "misses more anomalies.",
        decimals=2,
        group=THRESHOLD,
        when=lambda widget: widget.form.value("threshold_from") == BREAK,
        refits=refits,
    )


def _kernel_is(*kernels: str) -> Any:
    return lambda widget: widget.is_svm() and widget.kernel in kernels


class DetectorWidget(FittingWidget, openclass=True):  # type: ignore[call-arg]
    """A widget that fits a detector, and shows its top rows above a histogram of the scores."""

    class Inputs(FittingWidget.Inputs):
        preprocessor = Input("Preprocessor", Preprocess)

    class Outputs(LearnerOutputs):
        outliers = Output("Outliers", Table, explicit=True)

    threshold_from, contamination = threshold_options(
        lambda widget: SVM_RULES if widget.is_svm() else DETECTOR_RULES
    )
    false_alarm_rate = false_alarm_rate_option()
    kernel = Choice(
        "rbf",
        "Kernel",
        "How rows are compared. RBF finds unusual rows in every direction.",
        {"rbf": "RBF (Gaussian)", "linear": "Linear", "poly": "Polynomial"},
        group=EXPERT,
        when=lambda widget: widget.is_svm(),
    )
    gamma_from = Choice(
        "auto",
        "Detail of the boundary (γ)",
        "A larger γ follows the data more closely, and fits more slowly.",
        {"auto": "Automatic", "published": "Automatic, as published", "manual": "Set by hand"},
        group=EXPERT,
        when=_kernel_is("rbf", "poly"),
        argument="gamma",
    )
    gamma = Number(
        0.1,
        "γ",
        "On standardised columns. 1 divided by the number of columns is a common value.",
        (1e-6, 1000),
        decimals=6,
        slider=True,
        group=EXPERT,
        when=lambda widget: _kernel_is("rbf", "poly")(widget) and widget.gamma_from == "manual",
    )
    degree = Number(
        3, "Degree", "The power d in (γ x·y + c)^d.", group=EXPERT, when=_kernel_is("poly")
    )
    coef0 = Number(
        0.0,
        "Constant (c)",
        "The constant c in (γ x·y + c)^d.",
        decimals=2,
        group=EXPERT,
        when=_kernel_is("poly"),
    )

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    def is_svm(self) -> bool:
        return True

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        super().migrate_settings(settings, version)
        keep_threshold(settings, version)

    def sizeHint(self) -> QSize:
        return QSize(1160, 640)

    def build(self) -> None:
        self.top_rows, self.histogram = TopRows(), ScoreHistogram(movable=True)
        self.add_plot(self.histogram, "Top rows", self.top_rows.above(self.histogram))
        self.histogram.dropped.connect(self._threshold_dropped)

    def _threshold_dropped(self, threshold: float) -> None:
        fit = self.earlier_result()
        if fit is not None:
            scores = fit.training_scores if fit.held_out is None else fit.held_out
            share = np.mean(scores > threshold)
            self.set_options(threshold_from=SHARE, contamination=round(100 * float(share), 3))

    def job(self) -> Job:
        return partial(_detect, self.learner(), self.data, self.earlier_result())

    def draw(self, result: RankedFit | None) -> None:
        if result is None:
            self.histogram.clear_scores()
            self.top_rows.show_ranking(None)
        else:
            self.histogram.show_flags(result.scores, result.model.threshold)
            self.top_rows.show_ranking(result.ranking, result.model.threshold)

    def onDeleteWidget(self) -> None:
        self.top_rows.explainer.shutdown()
        super().onDeleteWidget()


class SVMOutputs(DetectorWidget.Outputs):
    """A detector's outputs, and the support vectors."""

    support_vectors = Output("Support Vectors", Table, explicit=True)


def _detect(learner: DetectorLearner, table: Table, earlier: RankedFit | None) -> Outcome:
    fit = earlier or RankedFit.of(learner.train(table))
    fit = fit.with_threshold(learner.cut(fit))
    outcome = detector_outcome(fit, learner, scored(fit), _details(fit.estimator))
    if isinstance(learner, SVMLearner):
        rows = fit.training.table_rows(np.sort(fit.estimator.support_))
        outcome.outputs["Support Vectors"] = outcome.outputs["Data"][rows]
    return outcome


def _details(estimator: Any) -> list[str]:
    lines = []
    if isinstance(estimator, StandardOCSVM | RobustOCSVM | EtaOCSVM):
        gamma = "" if estimator.kernel == "linear" else f"; γ = {estimator.gamma_:.4g}"
        lines.append(f"Support vectors: {len(estimator.support_):,}{gamma}.")
    if isinstance(estimator, EtaOCSVM) and (rounds := estimator.rounds_):
        discarded = len(rounds[-1].discarded)
        lines.append(f"Rounds: {len(rounds)}. Rows left out of the last: {discarded:,}.")
    if isinstance(estimator, AutoDetector) and estimator.members_:
        lines.append(
            f"Combines {len(estimator.members_)} scores (see the Members tab). Their agreement "
            f"is {estimator.agreement_:.2f}, where 0 is none and 1 is full."
        )
    return lines
