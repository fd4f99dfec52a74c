"""Algorithms 1 and 2 of Zhang et al. 2019."""

from dataclasses import replace

import numpy as np

from .backed import DistanceBacked
from .classifier import Committee
from .estimate import Estimate
from .forest import RANDOM_FOREST, Forest
from .rounds import Learned, Rounds

STEP_FOREST = Forest(50, (RANDOM_FOREST,))
FINAL_FOREST = Forest(100, (RANDOM_FOREST,))
# The bounds on r, the share of the unlabeled rows that is labelled by rank.
RANKED_SHARE = (0.5, 0.95)
MIN_WEIGHT = 0.05


def ranked_share(estimate: Estimate) -> float:
    """Equation 11's r, with the ends of the interval standing for the prior's error."""
    if estimate.prior > 0.5:
        bound = (1 - estimate.high) / (1 - estimate.prior) if estimate.prior < 1 else 1
    else:
        bound = estimate.low / estimate.prior
    return float(np.clip(bound, *RANKED_SHARE))


def boosting_weight(mistakes: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Equation 17's ½ ln((1 − e)/e), with e smoothed so that the weight is finite and above 0."""
    return np.maximum(np.log((answers - mistakes + 1) / (mistakes + 1)) / 2, MIN_WEIGHT)


def as_published(rounds: Rounds, seeding: np.ndarray) -> Learned:
    """Seed, label the surest rows step by step, then split the rest by predicted class."""
    sample, labels, plan = rounds.sample, rounds.labels, rounds.plan
    backed = DistanceBacked(Committee((), ()), sample.centre, sample.distance)
    # Opinions of labelled rows are used only to estimate the error.
    held_out = plan.boosting and bool(plan.analyst.budget or labels.answered.any())

    def weights() -> np.ndarray:
        """Each α is fixed at its own step. Algorithm 1 uses the latest classifier alone."""
        if not any(rounds.answers):
            return np.eye(len(rounds.models))[-1]
        alphas = boosting_weight(np.array(rounds.mistakes), np.array(rounds.answers))
        return alphas / alphas.sum()

    def ranking() -> np.ndarray:
        return sample.distance.tie_break(sample.distances) + weights() @ np.array(rounds.opinions)

    seeds = plan.reliable_share * rounds.expected
    # K a step leads from the seeds to a share r of the expected anomalies.
    speed = max(ranked_share(rounds.estimate) * rounds.expected - seeds, 0) / max(plan.steps - 1, 1)
    normal_speed = speed * (rounds.unlabeled - rounds.expected) / (rounds.expected or 1)
    for step in range(plan.steps + 1):
        with rounds.progress(step):
            if step == 0:
                labels.take_ends(seeding, seeds, 0, 0)
            elif step < plan.steps:
                labels.take_ends(ranking(), seeds + step * speed, step * normal_speed, step)
            else:
                rest = np.flatnonzero(labels.open)
                labels.take(rest, ranking()[rest] > 0.5, step)
            last = step == plan.steps
            rounds.train(labels.anomaly, FINAL_FOREST if last else STEP_FOREST, held_out)
            doubt = -np.abs(rounds.opinions[-1] - 0.5)
            if not last:
                rounds.ask(step + 1, doubt)
            rounds.judge(backed)
    pairs = zip(rounds.models, weights().tolist(), strict=True)
    committee = Committee(*zip(*(pair for pair in pairs if pair[1] > 0), strict=True))
    return Learned(replace(backed, model=committee), 0.5, doubt, weights())
