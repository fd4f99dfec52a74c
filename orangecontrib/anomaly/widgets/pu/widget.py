"""The base of the widgets that score rows from known-normal and unlabeled ones."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
from AnyQt.QtCore import QSize
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets.widget import Input

from ...columns.formatting.wording import percent
from ...findings.outputs import scored
from ...learners.positive_unlabeled import PULearner
from ...learners.pu_chain import Chain
from ...training.fit import Fit
from ..base.background import Job, Outcome
from ..base.options import Option
from ..fitting.top_rows import RankedFit, TopRows
from ..fitting.widget import FittingWidget, fit_outcome
from ..plots.histogram import ScoreHistogram
from .options import label_notes, label_options, label_source, labels_line, upstream_lines


class Extension:
    """What one PU widget adds to the shared job, before and after the fit."""

    def prepare(self, learners: list[PULearner], table: Table) -> None:
        """Set up the learners before the fit."""

    def adjusted(self, fit: Fit) -> Fit:
        return fit

    def extended(self, outcome: Outcome) -> Outcome:
        return outcome


class PUWidget(FittingWidget, openclass=True):  # type: ignore[call-arg]
    """A widget that fits a PU learner, with the labels and settings from upstream."""

    class Inputs(FittingWidget.Inputs):
        preprocessor = Input("Preprocessor", Preprocess)

    # The learner's arguments that the chain may decide.
    chained: ClassVar[tuple[str, ...]] = ()
    known, revealed = label_options()

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    def is_published(self) -> bool:
        return False

    def inputs_changed(self) -> None:
        super().inputs_changed()
        self.chain = Chain.reaching(self.data, self.known_rows)

    def applies(self, option: Option) -> bool:
        decided = self.chain.decided(self.chained, self.is_published())
        return super().applies(option) and (option.argument or option.name) not in decided

    def arguments(self) -> dict[str, Any]:
        own = super().arguments() | {"known_normal": label_source(self)}
        return self.chain.settled(own, self.chained, self.is_published())

    def box_notes(self) -> dict[str, str]:
        return super().box_notes() | label_notes(self.chain)

    def build(self) -> None:
        self.top_rows, self.histogram = TopRows(), ScoreHistogram()
        self.add_plot(self.histogram, "Top rows", self.top_rows.above(self.histogram))

    def sizeHint(self) -> QSize:
        return QSize(1160, 660)

    def onDeleteWidget(self) -> None:
        self.top_rows.explainer.shutdown()
        super().onDeleteWidget()

    def job(self) -> Job:
        here = self.learner(known_normal=self.chain.source_here or label_source(self))
        taken = upstream_lines(self.chain, self.chain.taken(self.chained, self.is_published()))
        return partial(
            _learn, here, self.learner(), self.data, taken, self.earlier_result(), self.extension()
        )

    def extension(self) -> Extension:
        """Adds what is particular to the widget. It runs in the background, like the job."""
        return Extension()

    def draw(self, result: RankedFit | None) -> None:
        if result is None:
            self.histogram.clear_scores()
            self.top_rows.show_ranking(None)
            return
        known = result.training.known
        groups = {"Unlabeled": result.scores[~known], "Known normal": result.scores[known]}
        self.histogram.show_groups(groups, result.model.threshold)
        self.top_rows.show_ranking(result.ranking, result.model.threshold)


def _learn(
    here: PULearner,
    learner: PULearner,
    table: Table,
    taken: list[str],
    earlier: RankedFit | None,
    extension: Extension,
) -> Outcome:
    extension.prepare([here, learner], table)
    fit = extension.adjusted(earlier or RankedFit.of(here.train(table)))
    summary = [labels_line(fit.training, learner.source()), *taken]
    return extension.extended(fit_outcome(fit, learner, scored(fit), summary))


def expected_line(fit: Fit) -> str:
    unlabeled = np.count_nonzero(~fit.training.X_known)
    share = 1 - fit.estimator.prior_
    count = round(share * unlabeled)
    if not count:
        return "Expected anomalies: none that can be told from the normal rows."
    return f"Expected anomalies: at least {count:,} ({percent(share)} of the unlabeled)."
