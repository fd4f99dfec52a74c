from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize
from Orange.data import Table
from Orange.widgets.widget import Msg, Output

from ..answers.records import Answer
from ..columns.added import SCORE, added_columns, finding_roles
from ..columns.roles.labels import guess_known_normal
from ..learners import ActiveDetectorLearner, KnownNormal
from ..learners.pu_chain import Chain
from ..storage.workflows import keep_threshold
from .base.background import BackgroundWidget, Job
from .base.labels import OptionalLabels
from .base.options import FEEDBACK, KNOWN, Choice, Flag
from .fitting.detector import RULES, threshold_options
from .fitting.widget import LearnerOutputs
from .panels.export import WorkbookButton
from .review.job import ReviewResult, review
from .review.widget import MODES, ReviewingInputs, ReviewingOutputs, ReviewingWidget


def _guess_known(table: Table) -> KnownNormal | None:
    carried = Chain.reaching(table, None).source_here
    return carried if isinstance(carried, KnownNormal) else guess_known_normal(table)


def _makes_first_ranking(widget: "OWReview") -> bool:
    return SCORE not in (widget.guessed(added_columns) or {}).values()


def _has_findings(widget: "OWReview") -> bool:
    return any(role in finding_roles() for role in (widget.guessed(added_columns) or {}).values())


class OWReview(ReviewingWidget):
    """The Review widget, which asks about one row at a time and learns from the answers."""

    name = "Review"
    description = "Judge the oddest rows one at a time. The ranking learns from each answer."
    icon = "icons/Review.svg"
    priority = 18
    keywords = "answer, feedback, active learning, triage, label, audit, anomaly"

    class Inputs(BackgroundWidget.Inputs, ReviewingInputs):
        pass

    class Outputs(LearnerOutputs, ReviewingOutputs):
        confirmed = Output("Confirmed", Table, explicit=True)

    class Error(ReviewingWidget.Error):
        not_saved = Msg("{}")

    class Information(ReviewingWidget.Information):
        saved = Msg("Saved {}")

    known = OptionalLabels(
        None,
        "",
        "Optional: a column and its values that mark rows you know to be normal.",
        KnownNormal,
        lambda widget: widget.guessed(_guess_known),
        "None",
        group=KNOWN,
        argument=None,
    )
    mode = Choice(
        "review",
        "",
        "A column with the truth can play the analyst, for teaching and for Test & Score.",
        MODES,
        group=FEEDBACK,
        argument=None,
    )
    findings_first = Flag(
        True,
        "Findings of Audit Tests first",
        "Untick it to be asked about the rows that the ranking puts highest.",
        group=FEEDBACK,
        when=lambda widget: widget.mode == "review" and _has_findings(widget),
        argument=None,
        refits=False,
    )
    threshold_from, contamination = threshold_options(
        lambda widget: RULES, when=_makes_first_ranking, refits=True
    )

    # Whether the card is to move on once the questions come in their new order.
    _is_reordered = False

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        super().migrate_settings(settings, version)
        keep_threshold(settings, version)

    @Inputs.answers
    def set_answers(self, table: Table | None) -> None:
        self.answers_table = table

    def sizeHint(self) -> QSize:
        return QSize(1100, 640)

    def build(self) -> None:
        self.build_review()
        self.workbook = WorkbookButton()
        self.controlArea.layout().addWidget(self.workbook)
        self.workbook.saved.connect(
            lambda path: (self.Error.not_saved.clear(), self.Information.saved(path))
        )
        self.workbook.failed.connect(
            lambda text: (self.Information.saved.clear(), self.Error.not_saved(text))
        )

    def _changed(self, answers: list[Answer]) -> None:
        self.workbook.offer(None)
        super()._changed(answers)

    def label_source(self) -> KnownNormal | None:
        return self.form.value("known")

    def create_learner(self, **arguments: Any) -> ActiveDetectorLearner:
        arguments.update(known_normal=self.label_source(), answers=self.answers_table)
        return ActiveDetectorLearner(**arguments)

    def job(self) -> Job:
        findings_first = self.findings_first and self.mode == "review"
        return partial(review, self.learner(), self.data, self.earlier_result(), findings_first)

    def set_options(self, **values: Any) -> None:
        self._is_reordered |= "findings_first" in values
        super().set_options(**values)

    def draw(self, result: ReviewResult | None) -> None:
        if self._is_reordered:
            self.review.row, self._is_reordered = None, False
        self.show_state(result.review_state if result else None, self.mode == "review")
        self.workbook.setVisible(_has_findings(self))
        # A result that an answer has overtaken would give a paper without that answer.
        is_current = self.outcome is not None and self._ranked_with is self.answers
        self.workbook.offer(result.workbook if result and is_current else None)
        if result and self.mode == "column":
            self.review.card.say("A column is answering. Choose 'I answer here' to take over.")
            self.review.show_found(np.fromiter(result.fit.simulated.values(), bool))
