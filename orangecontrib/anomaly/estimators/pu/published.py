"""Algorithms 1 and 2 of Zhang et al. 2019."""

from dataclasses import replace

import numpy as np

from .backed import DistanceBacked
from .classifier import Committee
from .forest import RANDOM_FOREST, Forest
from .rounds import Learned, Rounds

STEP_FOREST = Forest(50, (RANDOM_FOREST,))
FINAL_FOREST = Forest(100, (RANDOM_FOREST,))


def as_published(rounds: Rounds, seeding: np.ndarray) -> Learned:
    """Seed, label the surest rows step by step, then split the rest by predicted class."""
    sample, labels, plan = rounds.sample, rounds.labels, rounds.plan
    backed = DistanceBacked(Committee((), ()), sample.centre, sample.distance)
    # Opinions of labelled rows are used only to estimate the error.
    held_out = plan.boosting and bool(plan.analyst.budget or labels.answered.any())

    def ranking() -> np.ndarray:
        return sample.distance.tie_break(sample.distances) + rounds.vote(backed)

    def doubt() -> np.ndarray:
        return -np.abs(ranking() - 0.5)

    for step in range(plan.steps + 1):
        with rounds.progress(step):
            rounds.ask(step, doubt)
            if step == 0:
                labels.take_ends(seeding, plan.reliable_share * rounds.expected, 0, 0)
            elif step < plan.steps:
                rounds.take_surest(ranking(), rounds.expected, step)
            else:
                rest = np.flatnonzero(labels.open)
                labels.take(rest, rounds.vote(backed)[rest] > 0.5, step)
            rounds.train(FINAL_FOREST if step == plan.steps else STEP_FOREST, held_out)
    pairs = zip(rounds.models, rounds.weights(backed).tolist(), strict=True)
    committee = Committee(*zip(*(pair for pair in pairs if pair[1] > 0), strict=True))
    return Learned(replace(backed, model=committee), 0.5, doubt())
