"""Algorithms 1 and 2 of Zhang et al. 2019. The manual's PU page lists the departures."""

import math
from dataclasses import replace

import numpy as np

from ..limits import LIMITS
from .backed import DistanceBacked
from .classifier import Committee
from .estimate import Estimate
from .forest import RANDOM_FOREST, Forest
from .rounds import Plan, Rounds, RunResult

STEP_FOREST = Forest(50, (RANDOM_FOREST,))
FINAL_FOREST = Forest(100, (RANDOM_FOREST,))
# The last step needs some rows to split.
MOST_RANKED = 0.95
# At an error of ½ or more, equation 17 would give no weight, or a negative one.
WORST_ERROR = 0.49
SEEDS_FILL_SHARE = (
    "The share labelled by rank (r) is below the share taken as reliable (s), so only the seeding "
    "and the last step add anomalies. Raise r, or lower s."
)


def ranked_share(estimate: Estimate, reliable_share: float) -> float:
    """Equation 11's r, with the ends of the interval standing for the prior's error.

    It is at least halfway from the seeds' share to 1: at or below that share, the loop is empty.
    """
    if estimate.prior > 0.5:
        bound = (1 - estimate.high) / (1 - estimate.prior) if estimate.prior < 1 else 1
    else:
        bound = estimate.low / estimate.prior
    return min(max(bound, (1 + reliable_share) / 2), MOST_RANKED)


def paced(
    plan: Plan, estimate: Estimate, unlabeled: int, share: float | None, size: int | None
) -> tuple[Plan, list[str]]:
    """The plan with the paper's r (`share`) and K (`size`), and cautions about those two."""
    share = ranked_share(estimate, plan.reliable_share) if share is None else share
    anomalies = max(share - plan.reliable_share, 0) * unlabeled * (1 - estimate.prior)
    cautions = [SEEDS_FILL_SHARE] if share < plan.reliable_share else []
    if size is None:
        done = [step / max(plan.steps - 1, 1) for step in range(plan.steps)]
    else:
        most_steps = int(LIMITS["steps"][1])
        if size < (smallest := math.ceil(anomalies / (most_steps - 1))):
            cautions.append(
                f"A step size (K) of {size:,} would take more than {most_steps} steps, so "
                f"{smallest:,} is used. Raise K to that or more."
            )
            size = smallest
        done = [0.0, *(count / anomalies for count in range(size, round(anomalies), size)), 1.0]
    return replace(plan, steps=len(done), labelled_share=share, done=tuple(done)), cautions


def boosting_weights(errors: np.ndarray, all_answers: int) -> np.ndarray:
    """Equation 17's ½ ln((1 − e)/e). An error of 0 counts as half a mistake in all the answers."""
    bounded = np.clip(np.nan_to_num(errors, nan=WORST_ERROR), 0.5 / all_answers, WORST_ERROR)
    return np.log((1 - bounded) / bounded) / 2


def as_published(rounds: Rounds, seeding: np.ndarray) -> RunResult:
    """Seed, label the surest rows step by step, then split the rest by predicted class."""
    sample, labels, plan = rounds.sample, rounds.labels, rounds.plan
    backed = DistanceBacked(Committee((), ()), sample.centre, sample.distance)
    all_answers = min(plan.analyst.budget + int(labels.answered.sum()), rounds.unlabeled)
    boosting = plan.boosting and all_answers > 0
    seeds, share = plan.reliable_share * rounds.expected, plan.labelled_share
    # What the ranked steps add, so that a share r of each class ends up labelled.
    anomalies = max(share * rounds.expected - seeds, 0)
    normals = share * (rounds.unlabeled - rounds.expected)
    ranking, committees = seeding, []
    for step in range(plan.steps + 1):
        with rounds.progress(step):
            last = step == plan.steps
            if last:
                rest = np.flatnonzero(labels.open)
                labels.take(rest, ranking[rest] > 0.5, step)
            else:
                done = plan.done[step]
                # As in the paper, no other row makes up for a label that an answer overturns.
                totals = seeds + done * anomalies + labels.gained, done * normals - labels.gained
                labels.take_ends(ranking, *totals, step)
            # Opinions of labelled rows are used only to estimate the error.
            rounds.train(labels.anomaly, FINAL_FOREST if last else STEP_FOREST, held_out=boosting)
            doubt = -np.abs(rounds.opinions[-1] - 0.5)
            if not last:
                rounds.ask(step + 1, doubt)
            rounds.judge(backed)
            weights = _weights(rounds.errors, all_answers)
            committees.append(Committee.of(rounds.models, weights))
            ranking = backed.adjusted(weights @ np.array(rounds.opinions), sample.distances)
    function = replace(backed, model=committees[-1])
    return RunResult(function, 0.5, doubt, weights, tuple(committees) if boosting else ())


def _weights(errors: list[float], all_answers: int) -> np.ndarray:
    """Until there is an answer, as in Algorithm 1, the latest classifier stands alone."""
    if np.isnan(errors).all():
        return np.eye(len(errors))[-1]
    alphas = boosting_weights(np.array(errors), all_answers)
    return alphas / alphas.sum()
