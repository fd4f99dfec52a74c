"""Algorithms 1 and 2 of Zhang et al. 2019."""

from dataclasses import dataclass

import numpy as np

from ..progress import portion
from .base import RowFunction, Score
from .classifier import Committee, Trainer
from .estimate import Estimate
from .forest import RANDOM_FOREST, Forest, TreeKind
from .labelling import Labelling
from .questions import Analyst, distinct_rows, diverse_first
from .sample import Sample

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


def boosting_weight(mistakes: np.ndarray, answers: int) -> np.ndarray:
    """Equation 17's ½ ln((1 − e)/e), with e smoothed so that the weight is finite and above 0."""
    return np.maximum(np.log((answers - mistakes + 1) / (mistakes + 1)) / 2, MIN_WEIGHT)


@dataclass(frozen=True)
class Plan:
    """The settings of a run."""

    steps: int
    reliable_share: float
    revise_prior: bool  # whether the count of anomalies may depart from the prior's
    boosting: bool
    analyst: Analyst


class Published:
    """Seed, label the surest rows step by step, then split the rest by predicted class."""

    step_trees = 50
    final_trees = 100
    tree_kinds: tuple[TreeKind, ...] = (RANDOM_FOREST,)

    def __init__(self, sample: Sample, estimate: Estimate, trainer: Trainer, plan: Plan) -> None:
        self.sample, self.estimate, self.trainer, self.plan = sample, estimate, trainer, plan
        self.labels = Labelling(sample.known)
        self.unlabeled = int(sample.unlabeled.sum())
        self.rng = sample.rng()
        self.models: list[RowFunction] = []
        self.opinions: list[np.ndarray] = []
        self.questions: list[int] = []

    def run(self, seeding: np.ndarray) -> None:
        """`seeding` ranks the rows for step 0; answers given so far must be in `labels`."""
        steps = self.plan.steps
        for step in range(steps + 1):
            with portion(step / (steps + 2), (step + 1 + (step == steps)) / (steps + 2)):
                self.questions.append(self._ask(step) if step else 0)
                if step == 0:
                    self._seed(seeding)
                elif step < steps:
                    self._take_surest(step)
                else:
                    self._split_rest(step)
                self._train(step)

    def _seed(self, seeding: np.ndarray) -> None:
        self.labels.take_ends(seeding, self.plan.reliable_share * self._expected(), 0, 0)

    def _expected(self) -> float:
        """How many of the unlabeled rows are anomalies."""
        return self.unlabeled * (1 - self.estimate.prior)

    def _ranking(self) -> np.ndarray:
        return self.sample.distance.tie_break(self.sample.distances) + self._vote()

    def _vote(self) -> np.ndarray:
        return self.weights() @ np.array(self.opinions)

    def _take_surest(self, step: int) -> None:
        """Equal steps up to a share r of each class; the seeds count towards the anomalies."""
        r, seeded = ranked_share(self.estimate), self.plan.reliable_share
        done = step / (self.plan.steps - 1)
        anomalies = (seeded + done * max(0, r - seeded)) * self._expected()
        normals = done * r * (self.unlabeled - self._expected())
        self.labels.take_ends(self._ranking(), anomalies, normals, step)

    def _split_rest(self, step: int) -> None:
        rest = np.flatnonzero(self.labels.open)
        self.labels.take(rest, self._vote()[rest] > 0.5, step)

    def _train(self, step: int) -> None:
        labels, last = self.labels, step == self.plan.steps
        # Answers count a little more, so that they are kept when a user's classifier gets a sample.
        weight = ~labels.open + 0.25 * labels.answered
        model, opinion = self.trainer.fit(
            labels.anomaly,
            weight,
            Forest(self.final_trees if last else self.step_trees, self.tree_kinds),
            held_out=self._needs_held_out(),
        )
        self.models.append(model)
        self.opinions.append(opinion)

    def _needs_held_out(self) -> bool:
        """Whether opinions of labelled rows will be used: here, to estimate the error."""
        return self.plan.boosting and bool(self.plan.analyst.budget or self.labels.answered.any())

    def _ask(self, step: int) -> int:
        analyst, labels = self.plan.analyst, self.labels
        count = analyst.budget * step // self.plan.steps - sum(self.questions)
        if count <= 0:
            return 0
        candidates = np.flatnonzero(self.sample.unlabeled & ~labels.answered)
        if analyst.at_random:
            order = self.rng.permutation(candidates)
        else:
            order = candidates[np.argsort(-self.doubt()[candidates], kind="stable")]
        order = distinct_rows(self.sample.X, order, np.flatnonzero(labels.answered))
        rows = (order if analyst.at_random else diverse_first(self.sample.X, order, count))[:count]
        if len(rows):
            labels.answer(rows, analyst.ask(self.sample.rows[rows]), step)
        return len(rows)

    def doubt(self) -> np.ndarray:
        """Higher for rows whose answer would teach more."""
        return -np.abs(self._ranking() - 0.5)

    def _mistakes(self) -> np.ndarray:
        answered = self.labels.answered
        opinions = np.array(self.opinions)[:, answered]
        predicted = (
            self.score(self.models[-1]).adjusted(opinions, self.sample.distances[answered]) > 0.5
        )
        return (predicted != self.labels.anomaly[answered]).sum(axis=1)

    def errors(self) -> np.ndarray:
        """Each step's error on the answers, each judged by a fit that did not see it."""
        if not (self.plan.boosting and self.labels.answered.any()):
            return np.full(len(self.models), np.nan)
        return self._mistakes() / self.labels.answered.sum()

    def weights(self) -> np.ndarray:
        """Of the classifiers so far, summing to 1. Algorithm 1 uses the latest alone."""
        if not (self.plan.boosting and self.labels.answered.any()):
            return np.eye(len(self.models))[-1]
        weights = boosting_weight(self._mistakes(), int(self.labels.answered.sum()))
        return weights / weights.sum()

    def final_model(self) -> RowFunction:
        pairs = [(m, float(w)) for m, w in zip(self.models, self.weights(), strict=True) if w > 0]
        return Committee(*zip(*pairs, strict=True))

    def importances(self) -> np.ndarray:
        """From the last forest, or from one fitted to the final labels for this purpose."""
        forest, X = self.models[-1], self.sample.X
        if not isinstance(forest, Forest):
            forest = Forest(self.step_trees, self.tree_kinds)
            forest.fit_predict(X, self.labels.anomaly, np.ones(len(X)), self.rng)
        return forest.importances()

    def score(self, model: RowFunction) -> Score:
        return Score(model, self.sample.centre, self.sample.distance)

    def threshold(self) -> float:
        return 0.5
