from functools import partial
from typing import Any

from Orange.data import Table
from Orange.widgets.widget import Output

from ..columns.formatting.wording import percent
from ..columns.roles.labels import Source
from ..findings.outputs import numbers_table
from ..learners.positive_unlabeled import cautions_for
from ..learners.prior import PriorFit, fit_prior
from ..learners.pu_chain import Chain
from .base.background import Job, Outcome
from .base.options import Choice, Flag
from .fitting.widget import FittingWidget
from .pu.options import (
    PRIOR_METHODS,
    label_notes,
    label_options,
    label_source,
    labels_line,
    manual_prior_option,
    upstream_lines,
)
from .pu.prior_curve import CurvePlot


class OWClassPrior(FittingWidget):
    """The widget that estimates the normal share of the unlabeled rows."""

    name = "Class-Prior Estimation"
    description = "Estimate how many of the unlabeled rows are anomalies."
    icon = "icons/ClassPrior.svg"
    priority = 50
    keywords = "positive unlabeled, prior, share, contamination, how many"

    class Outputs:
        data = Output("Data", Table, default=True)
        prior = Output("Prior", Table, explicit=True)

    known, revealed = label_options()
    method = Choice(
        "auto",
        "",
        "Automatic is the most accurate. Penalised L1 is the paper's method.",
        PRIOR_METHODS,
        argument="prior",
    )
    manual = Flag(
        False,
        "Set the share by hand",
        "Send your own figure downstream instead of the estimate.",
        argument=None,
        refits=False,
    )
    prior = manual_prior_option(when=lambda widget: widget.manual, refits=False)

    def build(self) -> None:
        self.curve = self.add_plot(CurvePlot(), "Evidence")

    def inputs_changed(self) -> None:
        super().inputs_changed()
        self.chain = Chain.reaching(self.data, self.known_rows)

    def box_notes(self) -> dict[str, str]:
        return label_notes(self.chain)

    def job(self) -> Job:
        source, earlier = label_source(self), self.earlier_result()
        arguments = self.chain.settled(self.arguments() | {"known_normal": source}, ())
        here, taken = self.chain.source_here or source, upstream_lines(self.chain, {})
        return partial(_estimate, self.data, here, self.method, arguments, taken, earlier)

    def draw(self, result: PriorFit | None) -> None:
        curve = result and result.estimator.curve_
        if curve:
            self.curve.show_curve(curve.x, curve.y, (curve.x_label, curve.y_label), curve.chosen_x)
        else:
            self.curve.clear_curve()


def _estimate(
    table: Table,
    here: Source,
    method: str,
    arguments: dict[str, Any],
    taken: list[str],
    earlier: PriorFit | None,
) -> Outcome:
    fit = earlier or fit_prior(table, here, method, arguments["use_columns"])
    estimator, training, source = fit.estimator, fit.training, arguments["known_normal"]
    known, unlabeled = int(training.X_known.sum()), int((~training.X_known).sum())
    prior, (low, high) = estimator.prior_, estimator.interval_
    summary = [
        f"About {percent(1 - prior)} of the {unlabeled:,} unlabeled rows look anomalous "
        f"({percent(1 - high)} to {percent(1 - low)}, a 90% interval). "
        f"That is about {round((1 - prior) * unlabeled):,} of them. Anomalies that look normal "
        'cannot be counted, so read it as "at least".',
        *filter(None, [fit.omissions.sentence(round((1 - prior) * unlabeled) > 0)]),
        labels_line(training, source),
        *taken,
    ]
    if not isinstance(arguments["prior"], str):
        prior = low = high = arguments["prior"]
        summary.insert(1, f"Your own figure is sent instead: {percent(1 - prior)} anomalous.")
    figures = {
        "Normal share": prior,
        "Normal share, low": low,
        "Normal share, high": high,
        "Anomaly share": 1 - prior,
        "Expected anomalies": round((1 - prior) * unlabeled),
        "Known-normal rows": known,
        "Unlabeled rows": unlabeled,
    }
    outputs = {
        "Data": Chain.sent_on(table, training.known, arguments),
        "Prior": numbers_table("Prior", list(figures), [list(figures.values())]),
    }
    notes = [*filter(None, [estimator.approximation_]), *training.notes]
    return Outcome(
        outputs, summary, [*training.cautions, *cautions_for(source, estimator)], notes, fit
    )
