"""The bases of the widgets that learn from known-normal and unlabeled rows."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
from Orange.data import Table

from ...learners import chain
from ...learners.base import Fit
from ...learners.labels import KnownNormal, Revealed, Source, guess_known_normal
from ...learners.pu import PULearner
from ...learners.results import scored
from ...learners.training import Training
from ..plots.histogram import ScoreHistogram
from .background import Job, Outcome
from .labels import Labels
from .options import EXPERT, KNOWN, Choice, Option, Percent
from .training import LearnerWidget, TrainingWidget, fit_outcome, percent

PRIOR_METHODS = {"auto": "Automatic", "best-bin": "Best bin", "penalised-l1": "Penalised L1"}
BASES = {"gaussian": "Gaussian (curved boundary)", "raw": "Raw (straight boundary)"}
LOSSES = {"squared": "Squared", "double-hinge": "Double hinge"}


def manual_prior_option(**options: Any) -> Percent:
    return Percent(
        95.0,
        "Normal share (π)",
        "The share of the unlabeled rows that you know to be normal.",
        (0.1, 100),
        decimals=2,
        argument="prior",
        **options,
    )


class PUWidget(TrainingWidget, openclass=True):  # type: ignore[call-arg]
    """Takes labels from the Known Normal input, else from upstream, else from its own control."""

    # The settings that an earlier PU widget may have fixed.
    inherits: ClassVar[tuple[str, ...]] = ()

    known = Labels(
        None,
        "",
        "The column that marks rows known to be normal; tick the values that mean normal. All "
        "other rows, blanks too, are unlabeled.",
        KnownNormal,
        lambda widget: widget.guessed_known,
        "Reveal from the class",
        group=KNOWN,
        when=lambda widget: widget.picks_labels(),
        argument=None,
    )
    revealed = Percent(
        50,
        "Share revealed",
        "For experiments: this share of the class's normal rows is known, and every other label "
        "is hidden.",
        (1, 100),
        group=KNOWN,
        when=lambda widget: widget.picks_labels() and isinstance(widget.source(), Revealed),
        argument=None,
    )

    def __init__(self) -> None:
        self.upstream: chain.Upstream | None = None
        self.guessed_known: KnownNormal | None = None
        super().__init__()

    def inputs_changed(self) -> None:
        super().inputs_changed()
        self.upstream = chain.upstream(self.data) if self.data else None
        self.guessed_known = None
        if self.data and self.picks_labels():
            self.guessed_known = guess_known_normal(self.data)

    def picks_labels(self) -> bool:
        return self.known_table is None and self.upstream is None

    def source(self, here: bool = False) -> Source:
        """For the Learner output or, with `here`, for the fit to this widget's own data."""
        if self.known_rows is not None:
            return self.known_rows
        if self.upstream is not None:
            return self.upstream.source_here if here else self.upstream.source
        return self.form.value("known") or Revealed(self.revealed / 100, self.normal_value or None)

    def inherited(self) -> dict[str, Any]:
        settings = self.upstream.settings if self.upstream else {}
        return {name: settings[name] for name in self.inherits if name in settings}

    def applies(self, option: Option) -> bool:
        return super().applies(option) and (option.argument or option.name) not in self.inherited()

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments() | self.inherited() | {"known_normal": self.source()}
        earlier = self.upstream.settings if self.upstream else {}
        arguments["normal_value"] = arguments["normal_value"] or earlier.get("normal_value")
        arguments["use_columns"] = earlier.get("use_columns", {}) | self.use_columns or None
        return arguments

    def box_notes(self) -> dict[str, str]:
        if self.picks_labels():
            return {}
        return {KNOWN: "From upstream." if self.known_rows is None else "From the second input."}

    def upstream_lines(self) -> list[str]:
        taken = [_setting_text(name, value) for name, value in self.inherited().items()]
        if self.upstream is not None and self.known_rows is None:
            taken.insert(0, "the known-normal rows")
        return [f"Taken from upstream: {'; '.join(taken)}."] if taken else []


def _setting_text(name: str, value: Any) -> str:
    if name == "prior" and isinstance(value, str):
        return f"the prior's method ({PRIOR_METHODS.get(value, value)})"
    if name in ("prior", "reliable_share"):
        return f"the {'normal' if name == 'prior' else 'reliable'} share ({percent(value)})"
    return f"the {name} ({(BASES | LOSSES).get(value, value).split(' (')[0]})"


def labels_line(training: Training, source: Source) -> str:
    known = int(training.X_known.sum())
    unlabeled = len(training.X_known) - known
    return f"Known normal: {known:,} ({source}). Unlabeled: {unlabeled:,}."


class PULearnerWidget(PUWidget, LearnerWidget, openclass=True):  # type: ignore[call-arg]
    def build(self) -> None:
        self.histogram = self.add_plot(ScoreHistogram(), "Scores")

    def job(self) -> Job:
        return partial(
            self.fit,
            self.learner(known_normal=self.source(here=True)),
            self.learner(),
            self.data,
            self.upstream_lines(),
        )

    @classmethod
    def fit(cls, own: PULearner, learner: PULearner, table: Table, taken: list[str]) -> Outcome:
        """Runs in the background, so it must not touch the widget."""
        fit = own._fit(table)
        summary = [labels_line(fit.training, learner._source()), *taken]
        outcome = fit_outcome(fit, learner, scored(fit), summary)
        cls.extend(outcome, own)
        return outcome

    @classmethod
    def extend(cls, outcome: Outcome, own: Any) -> None:
        """Add the outputs and lines that are particular to the widget."""

    def draw(self, result: Fit | None) -> None:
        if result is None:
            self.histogram.clear_scores()
            return
        known = result.training.known
        groups = {"Unlabeled": result.scores[~known], "Known normal": result.scores[known]}
        self.histogram.show_groups(groups, result.model.threshold)


def expected_line(fit: Fit) -> str:
    unlabeled = np.count_nonzero(~fit.training.X_known)
    share = 1 - fit.estimator.prior_
    return f"Expected anomalies: {round(share * unlabeled):,} ({percent(share)} of the unlabeled)."


def pretraining_options(group: str, when: Any) -> tuple[Choice, Percent, Choice, Choice, Percent]:
    """The settings of the convex model and of the prior behind it."""
    return (
        Choice(
            "auto",
            "Normal share of the unlabeled rows (π)",
            "How to estimate it. Class-Prior Estimation upstream shows the estimate's evidence.",
            PRIOR_METHODS | {"manual": "Set by hand"},
            group=EXPERT,
            argument="prior",
        ),
        manual_prior_option(group=EXPERT, when=lambda widget: widget.prior_from == "manual"),
        Choice(
            "gaussian",
            "Bases",
            "Raw columns give a straight boundary, as in the paper. Gaussian bases can surround "
            "the normal rows.",
            BASES,
            group=group,
            when=when,
        ),
        Choice(
            "squared",
            "Loss",
            "The squared loss is solved at once. The double hinge is slower.",
            LOSSES,
            group=EXPERT,
            when=when,
        ),
        Percent(
            70,
            "Share taken as reliable (s)",
            "This share of the expected anomalies, the surest first, counts as reliable.",
            (1, 100),
            slider=True,
            group=group,
        ),
    )
