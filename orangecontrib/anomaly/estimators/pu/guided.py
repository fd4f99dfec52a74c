"""The default procedure: self-learning that keeps the out-of-sample evidence in view.

A classifier trained on its own labels only confirms them; the evidence and the answers can
contradict it.
"""

import numpy as np

from ..progress import progress_range
from ..threshold import threshold_for_share
from .backed import DistanceBacked
from .belief import Belief, current_belief
from .forest import EXTRA_TREES, RANDOM_FOREST, Forest
from .mixture import least_chance
from .rounds import Rounds, RunResult

STEP_FOREST = Forest(21, (EXTRA_TREES, EXTRA_TREES, RANDOM_FOREST))
FINAL_FOREST = Forest(100, STEP_FOREST.kinds)
# Trees on many rows are steadier, and on a large table scoring takes most of the time.
FOREST_OF_A_SAMPLE = Forest(48, STEP_FOREST.kinds)
# One place in this many of the order of questions checks a far row that no answer covers.
CHECK_EVERY = 30


def guided(rounds: Rounds, seeding: np.ndarray) -> RunResult:
    sample, labels, plan = rounds.sample, rounds.labels, rounds.plan
    # A forest can learn each row's chance. A given share or classifier calls for plain labels.
    by_chance = plan.revise_prior and rounds.trainer.classifier is None
    belief = current_belief(rounds)
    for step in range(plan.steps):
        with rounds.progress(step):
            count, done = _count(rounds, belief), step / plan.steps
            ranking = belief.ranking if step else np.where(belief.cleared, -np.inf, seeding)
            anomalies = (plan.reliable_share + done * (1 - plan.reliable_share)) * count
            labels.take_ends(ranking, anomalies, done * (rounds.unlabeled - count), step)
            rounds.train(labels.anomaly, STEP_FOREST, held_out=True)
            belief = current_belief(rounds, rounds.opinions[-1])
            if rounds.ask(step + 1, _doubt(rounds, belief)):
                belief = current_belief(rounds, rounds.opinions[-1])
            rounds.judge(_backed(rounds, belief, 0.5))
    with rounds.progress(plan.steps):
        _label_all(rounds, belief, _count(rounds, belief))
        forest = FOREST_OF_A_SAMPLE if sample.approximation else FINAL_FOREST
        rounds.train(belief.chance if by_chance else labels.anomaly, forest, held_out=True)
    threshold = 0.5
    if by_chance:
        # The forest also averages over the known rows, which are this common at the cut.
        cut, known = sample.cut(belief.chance), sample.known.mean()
        threshold = max(cut * (1 - known) / (1 - known * cut), least_chance(sample.known))
        threshold = max(threshold, _lowest_threshold(rounds, _backed(rounds, belief, threshold)))
    function = _backed(rounds, belief, threshold)
    rounds.judge(function, threshold)
    return RunResult(function, threshold, _doubt(rounds, belief), np.eye(plan.steps + 1)[-1])


def _backed(rounds: Rounds, belief: Belief, threshold: float) -> DistanceBacked:
    """The latest classifier, which alone has seen every answer. A remote row crosses the line."""
    sample = rounds.sample
    far = sample.X[belief.cleared & (sample.distances > sample.distance.radius)]
    distance = sample.distance.including(far)
    return DistanceBacked(rounds.models[-1], sample.centre, distance, threshold)


def _lowest_threshold(rounds: Rounds, function: DistanceBacked) -> float:
    """The threshold that flags as many rows as the known-normal rows and the answers justify."""
    sample, labels = rounds.sample, rounds.labels
    share = sample.most_to_flag + sample.share(labels.answered & labels.anomaly)
    if share >= 1:
        return 0.0
    rows = sample.X[sample.unlabeled] + sample.centre
    with progress_range(1, 1):
        scores = function(rows).repeat(sample.copies[sample.unlabeled].round().astype(int))
    return threshold_for_share(scores, share)


def _count(rounds: Rounds, belief: Belief) -> float:
    """How many rows to label as anomalies."""
    if not rounds.plan.revise_prior:
        return rounds.expected
    return int(np.count_nonzero(belief.chance > rounds.sample.cut(belief.chance)))


def _label_all(rounds: Rounds, belief: Belief, count: float) -> None:
    """Earlier labels get a second look: the ranking has learnt since they were given."""
    labels = rounds.labels
    at, anomaly, earlier = labels.at.copy(), labels.anomaly.copy(), ~labels.open
    labels.reopen(rounds.sample.unlabeled & ~labels.answered)
    labels.take_ends(belief.ranking, count, rounds.unlabeled, rounds.plan.steps)
    kept = earlier & (labels.anomaly == anomaly)
    labels.at[kept] = at[kept]


def _doubt(rounds: Rounds, belief: Belief) -> np.ndarray:
    sample, labels = rounds.sample, rounds.labels
    # Answered anomalies have used up part of the count.
    wanted = _count(rounds, belief) - np.count_nonzero(labels.answered & labels.anomaly)
    order = np.flatnonzero(sample.unlabeled & ~labels.answered)
    order = order[np.argsort(-belief.ranking[order], kind="stable")]
    places = np.full(len(sample.X), np.inf)
    places[order] = 2 * np.abs(np.arange(len(order)) + 0.5 - wanted)
    unchecked = rounds.rng.permutation(np.flatnonzero(sample.remote & ~belief.covered))
    checks = CHECK_EVERY * (np.arange(len(unchecked)) + 0.2)
    places[unchecked] = np.minimum(places[unchecked], checks)
    return -places
