"""The default procedure: self-learning that keeps the out-of-sample evidence in view."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from ..blocks import map_blocks
from .backed import DistanceBacked
from .classifier import Constant
from .estimator import cut_for_count
from .evidence import weigh_views
from .forest import EXTRA_TREES, RANDOM_FOREST, Forest
from .rounds import Learned, Rounds

STEP_FOREST = Forest(21, (EXTRA_TREES, EXTRA_TREES, RANDOM_FOREST))
FINAL_FOREST = Forest(100, STEP_FOREST.kinds)
# Rows less likely than this to be anomalies are never labelled so.
MIN_CHANCE = 0.3
# The final cut follows the expected number of anomalies within these shares of the votes.
CUT_RANGE = (0.35, 0.6)
# An answer speaks for rows this many times closer to it than to the known-normal rows.
CLOSER = 2
MAX_SPEAKING = 500
# One place in this many of the order of questions checks a far row that no answer speaks for.
CHECK_EVERY = 30


def worthwhile_count(chance: np.ndarray) -> int:
    """How many rows to flag for the highest expected F1: those with a chance above half of it."""
    ranked = np.sort(chance)[::-1]
    f1 = 2 * np.cumsum(ranked) / (np.arange(1, len(ranked) + 1) + ranked.sum())
    return int(np.count_nonzero(chance > max(f1.max() / 2, MIN_CHANCE)))


def guided(rounds: Rounds, seeding: np.ndarray) -> Learned:
    return Guided(rounds).run(seeding)


class Guided:
    """Ranks rows by the classifiers' vote together with the views, weighted to fit the labels.

    A classifier trained on its own labels only confirms them; the views and the answers can
    contradict it.
    """

    def __init__(self, rounds: Rounds) -> None:
        self.rounds, self.sample, self.labels = rounds, rounds.sample, rounds.labels

    def run(self, seeding: np.ndarray) -> Learned:
        rounds, plan = self.rounds, self.rounds.plan
        self._spread_answers()
        self._reconsider()
        for step in range(plan.steps + 1):
            with rounds.progress(step):
                if rounds.ask(step, self._doubt):
                    self._spread_answers()
                    self._reconsider()
                if step == 0:
                    seeding = np.where(self.cleared, seeding.min(), seeding)
                    self.labels.take_ends(seeding, plan.reliable_share * self.count, 0, 0)
                elif step < plan.steps:
                    rounds.take_surest(self.ranking, self.count, step)
                else:
                    self._split_rest(step)
                rounds.train(FINAL_FOREST if step == plan.steps else STEP_FOREST, held_out=True)
                self._reconsider()
        # The last classifier alone: it is the only one that has seen every answer.
        function = replace(self.backed, model=rounds.models[-1])
        return Learned(function, self._threshold(), self._doubt())

    def _spread_answers(self) -> None:
        """Let one answer settle a whole group that lies apart from the known-normal rows."""
        sample, labels = self.sample, self.labels
        answered = np.flatnonzero(labels.answered)
        answered = answered[np.argsort(-sample.distances[answered], kind="stable")][:MAX_SPEAKING]
        self.spoken_for = labels.answered.copy()
        self.cleared = labels.answered & ~labels.anomaly
        far = np.flatnonzero((sample.distances > sample.distance.reach) & ~labels.answered)
        if len(answered) and len(far):
            gaps = map_blocks(lambda block: cdist(block, sample.X[answered]), sample.X[far], 256)
            self.spoken_for[far] = CLOSER * gaps.min(axis=1) < sample.distances[far]
            self.cleared[far] = self.spoken_for[far] & self.cleared[answered[gaps.argmin(axis=1)]]
        near = sample.distance.including(
            sample.X[self.cleared & (sample.distances > sample.distance.reach)]
        )
        self.backed = DistanceBacked(Constant(0), sample.centre, near, 1.0)

    def _reconsider(self) -> None:
        """Rank the rows and count the anomalies anew, from all that is known so far."""
        sample, labels = self.sample, self.labels
        views = sample.views
        if self.rounds.opinions:
            views = np.column_stack([views, self.rounds.vote(self.backed)])
        answered = np.flatnonzero(labels.answered)
        odds = weigh_views(views, sample.known, answered, labels.anomaly[answered])
        ranking = sample.remote_first(odds)
        self.ranking = np.where(self.cleared, ranking.min(), ranking)
        self.count = self.rounds.expected
        if self.rounds.plan.revise_prior:
            anomalies = np.where(labels.answered, labels.anomaly, sample.remote & ~self.cleared)
            normals = labels.answered & ~labels.anomaly
            posterior = sample.mixture.posterior(sample.evidence, anomalies, normals)
            chance = sample.mixture.chances(ranking, posterior)
            chance[anomalies], chance[self.cleared | sample.known] = 1, 0
            self.count = worthwhile_count(chance)

    def _split_rest(self, step: int) -> None:
        # Earlier labels get a second look: the ranking has learnt since they were given.
        labels = self.labels
        at, anomaly = labels.at.copy(), labels.anomaly.copy()
        earlier = ~labels.open
        labels.reopen(self.sample.unlabeled & ~labels.answered)
        labels.take_ends(self.ranking, self.count, self.rounds.unlabeled, step)
        kept = earlier & (labels.anomaly == anomaly)
        labels.at[kept] = at[kept]

    def _doubt(self) -> np.ndarray:
        sample, labels = self.sample, self.labels
        candidates = sample.unlabeled & ~labels.answered
        # Answered anomalies have used up part of the count.
        wanted = self.count - np.count_nonzero(labels.answered & labels.anomaly)
        order = np.flatnonzero(candidates)
        order = order[np.argsort(-self.ranking[order], kind="stable")]
        places = np.full(len(candidates), np.inf)
        places[order] = 2 * np.abs(np.arange(len(order)) + 0.5 - wanted)
        unchecked = self.rounds.rng.permutation(np.flatnonzero(sample.remote & ~self.spoken_for))
        checks = CHECK_EVERY * (np.arange(len(unchecked)) + 0.2)
        places[unchecked] = np.minimum(places[unchecked], checks)
        return -places

    def _threshold(self) -> float:
        opinions = self.rounds.opinions[-1]
        scores = self.backed.adjusted(opinions, self.sample.distances)
        scores[self.cleared] = opinions[self.cleared]
        cut = cut_for_count(scores[self.sample.unlabeled], self.labels.anomaly.sum())
        return float(np.clip(cut, *CUT_RANGE)) if self.labels.anomaly.any() else CUT_RANGE[1]
