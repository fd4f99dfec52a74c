from typing import Any

from Orange.data import Table
from Orange.widgets.widget import Output

from ..learners import ConvexPULearner
from ..learners.pu_chain import Chain
from .base.background import Outcome
from .base.options import METHOD
from .fitting.top_rows import RankedFit
from .fitting.widget import LearnerOutputs
from .plots.bars import Bars
from .pu.coefficients import NO_COEFFICIENTS, coefficient_bars
from .pu.options import pretraining_options
from .pu.widget import Extension, PUWidget, expected_line


class ReliableAnomaliesExtension(Extension):
    """Adds the Reliable Anomalies output, and passes the settings on downstream."""

    def extended(self, outcome: Outcome) -> Outcome:
        fit, outputs = outcome.result, outcome.outputs
        learner = outputs["Learner"]
        data = Chain.sent_on(outputs["Data"], fit.training.known, learner.params | vars(learner))
        reliable = data[fit.training.table_rows(fit.estimator.reliable_)]
        outputs.update({"Data": data, "Reliable Anomalies": reliable})
        outcome.summary.insert(1, f"{expected_line(fit)} Reliable anomalies: {len(reliable):,}.")
        return outcome


class OWPUPretraining(PUWidget):
    """The widget for the convex PU model, which finds reliable anomalies."""

    name = "PU Pretraining"
    description = "Find reliable anomalies from known-normal and unlabeled rows."
    icon = "icons/PUPretraining.svg"
    priority = 60
    keywords = "positive unlabeled, convex, reliable negatives"

    class Outputs(LearnerOutputs):
        reliable_anomalies = Output("Reliable Anomalies", Table, explicit=True)

    chained = ("prior",)
    prior_from, prior, basis, loss, reliable_share = pretraining_options(METHOD, lambda _: True)

    def create_learner(self, **arguments: Any) -> ConvexPULearner:
        return ConvexPULearner(**arguments)

    def extension(self) -> Extension:
        return ReliableAnomaliesExtension()

    def build(self) -> None:
        super().build()
        self.coefficients = self.add_plot(
            Bars("Size of the standardised coefficient"), "Coefficients"
        )

    def draw(self, result: RankedFit | None) -> None:
        super().draw(result)
        if result is None:
            self.coefficients.show_bars({})
        else:
            self.coefficients.show_bars(coefficient_bars(result), NO_COEFFICIENTS)
            self.histogram.mark("Reliable above", result.estimator.reliable_threshold_)
