"""What a detector's threshold means for normal rows, in words."""

import math

import numpy as np

from ..columns.formatting.wording import percent
from ..estimators.limits import LIMITS
from ..estimators.threshold import BREAK, TIE, conformal_rate, threshold_at_break
from ..training.fit import Fit
from ..training.one_class import OneClassLearner

LOWEST_RATE = LIMITS["false_alarm_rate"][0]
MOST_NAMED = 5


def false_alarm_lines(fit: Fit, learner: OneClassLearner) -> list[str]:
    rate, by_rate = learner.false_alarm_rate, learner.params["contamination"] == BREAK
    if learner.known_normal is None:
        return [
            f"Going by the bulk of the scores, about {percent(rate)} of the normal rows or fewer "
            "are flagged; more if some kinds of them are rare. Known-normal rows would tell."
        ] * by_rate
    trained = f"Trained on {len(fit.training.X):,} known-normal rows alone."
    held_out = fit.held_out
    if held_out is None:
        return [f"{trained} That is too few to tell how many rows like them are flagged."]
    count = len(held_out)
    expected = (np.count_nonzero(held_out > fit.model.threshold) + 1) / (count + 1)
    line = (
        f"{trained} Of other rows like them, expect about {percent(expected)} to be flagged "
        f"(1 in {1 / expected:,.0f})."
    )
    # The rate that was asked for or, if these rows suffice for it, the next round one.
    is_short = by_rate and conformal_rate(count, rate) > rate + TIE
    lower = rate if is_short else 10.0 ** -math.ceil(math.log10(count + 2))
    if lower >= LOWEST_RATE:
        line += f" A rate of {percent(lower)} needs {math.ceil(1 / lower - 1 - TIE):,} such rows."
    return [line]


def odd_known_cautions(fit: Fit, learner: OneClassLearner) -> list[str]:
    """One anomaly among the known-normal rows lifts the threshold over all that are like it."""
    training, held_out, saturation = fit.training, fit.held_out, fit.saturation
    if training.held_out is None or held_out is None or learner.params["contamination"] != BREAK:
        return []
    without = threshold_at_break(held_out, saturation, LOWEST_RATE)
    others = fit.scores[~training.known]
    hidden = np.count_nonzero((others > without) & (others <= fit.model.threshold))
    odd = np.flatnonzero(training.held_out * (saturation or 1) > without)
    if not (hidden and len(odd)):
        return []
    rows = ", ".join(map(str, training.table_rows(odd)[:MOST_NAMED] + 1))
    return [
        f"Known-normal rows that are far from the others: {len(odd):,}"
        + f" (see row {rows})" * bool(rows)
        + f". They lift the threshold over {hidden:,} more rows. Check that they really are normal."
    ]
