from typing import Any

import numpy as np
from AnyQt.QtWidgets import QVBoxLayout, QWidget
from Orange.base import Learner
from Orange.data import Table
from Orange.widgets.widget import Input, Output

from ..columns.roles.labels import Source
from ..findings import outputs as results
from ..learners import BoostedPULearner, SelfLearningPULearner
from ..training.fit import Fit
from .base.false_alarms import FALSE_ALARMS, false_alarms_option
from .base.options import EXPERT, FEEDBACK, THRESHOLD, Choice, Number, Option, Percent
from .fitting.widget import LearnerOutputs
from .plots.bars import Bars
from .plots.frame import BLUE, GREEN, GREY, VERMILION
from .pu.options import label_source, pretraining_options
from .pu.self_learning import SelfLearningExtension
from .pu.step_bars import StepBars
from .pu.step_figures import ESTIMATED_F1, TRUE_F1
from .pu.widget import PUWidget
from .review.widget import MODES, ReviewingInputs, ReviewingOutputs, ReviewingWidget


class OWSelfLearning(ReviewingWidget, PUWidget):
    """The widget for self-learning, which as published and with answers is Boosted PU."""

    name = "Self-Learning / Boosted PU"
    description = "Learn from known-normal and unlabeled rows, and from your answers."
    icon = "icons/SelfLearning.svg"
    priority = 70
    keywords = "positive unlabeled, boosting, review, feedback, active learning"

    class Inputs(PUWidget.Inputs, ReviewingInputs):
        # Explicit, or a drag from one of our own widgets would offer a detector as the classifier.
        learner = Input("Learner", Learner, explicit=True)

    class Outputs(LearnerOutputs, ReviewingOutputs):
        outliers = Output("Outliers", Table, explicit=True)
        steps = Output("Steps", Table, explicit=True)
        doubtful_labels = Output("Doubtful Labels", Table, explicit=True)

    chained = ("prior", "seeding", "basis", "loss", "reliable_share", "questions")
    procedure = Choice(
        "auto",
        "",
        "Automatic is the most accurate. As published is the paper's; see the manual for details.",
        {"auto": "Automatic", "published": "As published"},
    )
    step_size = Number(
        0,
        "Step size (K)",
        "How many anomalies a step adds; normal rows are added in proportion. Automatic divides "
        "them equally among the Steps of Expert settings.",
        zero="Automatic",
        when=lambda widget: widget.is_published(),
    )
    labelled_share = Percent(
        0,
        "Labelled by rank (r)",
        "This share of each class is labelled from the ends of the ranking, and the last step "
        "splits the rest. Automatic takes it from how sure the prior is.",
        zero="Automatic",
        when=lambda widget: widget.is_published(),
    )
    asked_share = Percent(
        0,
        "Share asked about (p)",
        "This share of the unlabeled rows is asked about, in place of a number of questions. The "
        "paper's p is 20%.",
        zero="Not set",
        group=FEEDBACK,
        when=lambda widget: widget.is_published() and widget.mode == "column",
        last=True,
    )
    mode = Choice(
        "none",
        "",
        "Answers teach the model. As published, they also weight its classifiers (boosting).",
        {"none": "None"} | MODES,
        group=FEEDBACK,
        argument=None,
    )
    threshold_from = Choice(
        "model",
        "",
        "Automatic balances false alarms against missed anomalies.",
        {"model": "Automatic"} | FALSE_ALARMS,
        group=THRESHOLD,
        argument=None,
        refits=False,
    )
    false_alarms = false_alarms_option()
    questions = Choice(
        "informative",
        "Ask about",
        "The rows in most doubt teach the model most. The paper asks about random rows.",
        {"informative": "The most informative rows", "random": "Random rows"},
        group=EXPERT,
        when=lambda widget: widget.mode != "none",
    )
    seeding = Choice(
        "auto",
        "Seeding",
        "What picks the first, reliable anomalies.",
        {"auto": "Automatic", "convex": "PU Pretraining's convex model"},
        group=EXPERT,
    )
    prior_from, prior, basis, loss, reliable_share = pretraining_options(
        EXPERT, lambda widget: widget.seeding == "convex" or widget.is_published()
    )
    steps = Number(
        0,
        "Steps",
        "How many times rows are added after the seeding.",
        zero="Automatic",
        group=EXPERT,
    )

    def __init__(self) -> None:
        self.base_learner: Learner | None = None
        # The fit without answers, and the settings that it was made with.
        self._unanswered: tuple[list[Any], list[Fit]] = [], []
        super().__init__()

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.base_learner = learner

    @Inputs.answers
    def set_answers(self, table: Table | None) -> None:
        self.answers_table = table

    def inputs_changed(self) -> None:
        super().inputs_changed()
        self._unanswered = [], []

    def build(self) -> None:
        self.build_review()
        super().build()
        page = QWidget()
        self.taken = self.add_plot(StepBars("Rows", ",.0f"), "Steps", page)
        self.f1 = self.add_plot(StepBars("F1", ".2f"), "Steps", page)
        layout = QVBoxLayout(page)
        layout.addWidget(self.taken)
        layout.addWidget(self.f1)
        self.weights = self.add_plot(StepBars("Weight and error", ".2f"), "Weights")
        self.features = self.add_plot(Bars("Importance (%)"), "Features")
        self._show_review_tabs()

    def _show_review_tabs(self) -> None:
        for page in (self.review, self.answers_list):
            self.show_tab(page, self.mode == "review")

    def set_options(self, **values: Any) -> None:
        super().set_options(**values)
        self._show_review_tabs()
        if values.get("mode") == "review":
            self.tabs.setCurrentWidget(self.review)

    def is_published(self) -> bool:
        return self.procedure == "published"

    def applies(self, option: Option) -> bool:
        """The paper's K and p, once set, take the place of the counts of steps and questions."""
        is_replaced = {"steps": self.step_size, "budget": self.asked_share}.get(option.name)
        return super().applies(option) and not (self.is_published() and is_replaced)

    def create_learner(self, **arguments: Any) -> SelfLearningPULearner:
        arguments["classifier"] = self.base_learner
        learner: SelfLearningPULearner
        if self.mode == "none":
            arguments.pop("questions", None)
            learner = SelfLearningPULearner(**arguments)
        else:
            learner = BoostedPULearner(**arguments)
        if self.is_published():
            learner.name += " (as published)"
        elif self.mode != "none":
            learner.name = "Self-Learning PU (with answers)"
        return learner

    def label_source(self) -> Source:
        return label_source(self)

    def fit_settings(self) -> list[Any]:
        return [*super().fit_settings(), self.answers]

    def extension(self) -> SelfLearningExtension:
        wanted = self.form.value("false_alarms") if self.threshold_from in FALSE_ALARMS else None
        if (settings := super().fit_settings()) != self._unanswered[0]:
            self._unanswered = settings, []
        in_review, unanswered = self.mode == "review", self._unanswered[1]
        return SelfLearningExtension(
            self.answers, self.answers_table, in_review, wanted, unanswered
        )

    def draw(self, result: Any) -> None:
        super().draw(result)
        self.show_state(result and result.review_state, self.mode == "review")
        is_boosted = result is not None and not np.isnan(result.steps.get_column("Weight")).all()
        self.show_tab(self.weights, is_boosted)
        if result is None:
            for plot in (self.taken, self.f1, self.weights):
                plot.show_steps({})
            self.features.show_bars({})
            return
        column = result.steps.get_column
        normals, anomalies = column("Normals added"), column("Anomalies added")
        self.taken.show_steps(
            {"Taken as normal": (normals, BLUE), "Taken as anomaly": (anomalies, VERMILION)}
        )
        rows = " on unanswered rows" * bool(result.estimator.history_.snapshots[-1].answered.any())
        f1 = {ESTIMATED_F1: GREY, TRUE_F1: GREEN}
        self.f1.show_steps({name + rows: (column(name), colour) for name, colour in f1.items()})
        weights = {
            "Weight in the vote": (column("Weight"), GREEN),
            "Error on the answers": (column("Estimated error"), GREY),
        }
        self.weights.show_steps(weights if is_boosted else {})
        importances = results.column_importances(result)
        self.features.show_bars({name: 100 * value for name, value in importances.items()})
