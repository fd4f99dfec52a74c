from typing import Any

from AnyQt.QtWidgets import QVBoxLayout, QWidget
from Orange.base import Learner
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..learners import BoostedPULearner, KnownAnomaly, SelfLearningPULearner, results
from ..learners.answers import make_answer
from ..learners.columns.choice import OVERRIDDEN
from ..learners.labels import guess_known_anomaly, guess_truth
from ..learners.pu import CLASS
from .base.background import Job
from .base.fitting import LearnerOutputs
from .base.labels import Labels
from .base.options import EXPERT, FEEDBACK, THRESHOLD, Choice, Number
from .base.pu import PUWidget
from .base.pu_options import FALSE_ALARMS, false_alarms_option, label_source, pretraining_options
from .jobs.self_learning import Reviewed, SelfLearning
from .panels.review import ReviewPanel
from .plots.bars import Bars
from .plots.frame import BLUE, GREEN, GREY, VERMILION
from .plots.steps import StepBars


class OWSelfLearning(PUWidget):
    name = "Self-Learning / Boosted PU"
    description = "Learn from known-normal and unlabeled rows, and from your answers."
    icon = "icons/SelfLearning.svg"
    priority = 70
    keywords = "positive unlabeled, boosting, review, feedback, active learning"

    class Inputs(PUWidget.Inputs):
        learner = Input("Learner", Learner)

    class Outputs(LearnerOutputs):
        outliers = Output("Outliers", Table)
        steps = Output("Steps", Table)
        doubtful_labels = Output("Doubtful Labels", Table)

    chained = ("prior", "seeding", "basis", "loss", "reliable_share", "questions")
    answers = Setting([], schema_only=True)
    procedure = Choice(
        "auto",
        "",
        "Automatic is the most accurate. As published is the paper's; see the manual for details.",
        {"auto": "Automatic", "published": "As published"},
    )
    mode = Choice(
        "none",
        "",
        "Answers about a few rows improve the model (boosting).",
        {"none": "None", "review": "I answer here", "column": "From a column (simulated)"},
        group=FEEDBACK,
        argument=None,
    )
    feedback = Labels(
        None,
        "Answers, and values that mean anomaly",
        "The column that plays the analyst. It is read only for the rows asked about.",
        KnownAnomaly,
        lambda widget: widget.guessed(guess_truth),
        "The class",
        group=FEEDBACK,
        when=lambda widget: widget.mode == "column",
    )
    budget = Number(
        100,
        "Questions",
        "The most rows that are asked about.",
        group=FEEDBACK,
        when=lambda widget: widget.mode == "column",
    )
    known_anomalies = Labels(
        None,
        "Anomalies already labelled",
        "A column and its values that mark rows you know to be anomalies.",
        KnownAnomaly,
        lambda widget: (
            (widget.data and guess_known_anomaly(label_source(widget), widget.data)) or None
        ),
        "None",
        group=FEEDBACK,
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
        super().__init__()

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.base_learner = learner

    def build(self) -> None:
        self.review = ReviewPanel()
        self.review.answered.connect(self._answered)
        self.review.undone.connect(self._undone)
        self.review.continued.connect(lambda: self.commit.now())
        self.tabs.addTab(self.review, "Review")
        super().build()
        page = QWidget()
        self.taken = self.add_plot(StepBars("Rows taken", ",.0f"), "Steps", page)
        self.weights = self.add_plot(StepBars("Classifier", ".2f"), "Steps", page)
        layout = QVBoxLayout(page)
        layout.addWidget(self.taken)
        layout.addWidget(self.weights)
        self.features = self.add_plot(Bars("Importance (%)"), "Features")
        self.show_tab(self.review, self.mode == "review")

    def set_options(self, **values: Any) -> None:
        super().set_options(**values)
        self.show_tab(self.review, self.mode == "review")
        if values.get("mode") == "review":
            self.tabs.setCurrentWidget(self.review)
            self.review.view.setFocus()

    def is_published(self) -> bool:
        return self.procedure == "published"

    def create_learner(self, **arguments: Any) -> SelfLearningPULearner:
        arguments["classifier"] = self.base_learner
        if self.known_anomalies is not None and arguments["known_anomalies"] is None:
            arguments["known_anomalies"] = KnownAnomaly("", [])
        learner: SelfLearningPULearner
        if self.mode == "none":
            arguments.pop("questions", None)
            learner = SelfLearningPULearner(**arguments)
        else:
            if self.mode == "column" and self._answers_from_class():
                arguments["feedback"] = CLASS
            learner = BoostedPULearner(**arguments)
            learner.answers = self.answers if self.mode == "review" else ()
        learner.name += " (as published)" * self.is_published()
        return learner

    def _answers_from_class(self) -> bool:
        """Unless a column was picked, the class is read with the normal value in use."""
        if self.feedback is not None:
            return not isinstance(self.feedback, dict)
        return self.guessed(guess_truth) is None or self.data.domain.has_discrete_class  # type: ignore

    def job(self) -> Job:
        self.review.clear()
        return super().job()

    def fit_settings(self) -> list[Any]:
        return [*super().fit_settings(), self.answers]

    def extension(self) -> SelfLearning:
        wanted = self.form.value("false_alarms") if self.threshold_from in FALSE_ALARMS else None
        return SelfLearning(self.answers, self.mode == "review", wanted)

    def draw(self, result: Any) -> None:
        super().draw(result)
        if result is None:
            self.review.clear()
            self.taken.show_steps({})
            self.weights.show_steps({})
            self.features.show_bars({})
            return
        _, anomalies, normals, _, errors, weights = results.steps_table(result).X.T
        self.taken.show_steps({"As normal": (normals, BLUE), "As anomaly": (anomalies, VERMILION)})
        self.weights.show_steps({"Weight": (weights, GREEN), "Estimated error": (errors, GREY)})
        importances = results.column_importances(result)
        self.features.show_bars({name: 100 * value for name, value in importances.items()})
        if isinstance(result, Reviewed):
            order = result.training.table_rows(result.estimator.review_order_)
            self.review.show_batch(result.training.table, order, result.scores, result.codes)

    def _answered(self, row: int, code: int) -> None:
        # Unticking a column later must not make the answer fit other rows.
        columns = [use.name for use in self.columns.uses if use.used or use.why == OVERRIDDEN]
        self.answers = [*self.answers, make_answer(self.data, row, columns, code)]

    def _undone(self) -> None:
        if not self.answers:
            return
        self.answers = self.answers[:-1]
        if self.review.marked:
            self.review.unmark_last()
        else:
            self.commit.now()
