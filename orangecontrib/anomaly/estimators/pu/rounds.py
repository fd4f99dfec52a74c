"""What both self-learning procedures work on: labels, a classifier a step, and questions."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np

from ..blocks import RowFunction
from ..copies import without_copies
from ..progress import portion
from .backed import DistanceBacked
from .classifier import Trainer
from .estimate import Estimate
from .forest import RANDOM_FOREST, Forest
from .labelling import Labelling
from .questions import Analyst, diverse_first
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


@dataclass(frozen=True)
class Learned:
    function: DistanceBacked
    threshold: float
    # Higher for rows whose answer would teach more.
    doubt: np.ndarray


class Rounds:
    def __init__(self, sample: Sample, estimate: Estimate, trainer: Trainer, plan: Plan) -> None:
        self.sample, self.estimate, self.trainer, self.plan = sample, estimate, trainer, plan
        self.labels = Labelling(sample.known)
        self.unlabeled = int(sample.unlabeled.sum())
        self.expected = self.unlabeled * (1 - estimate.prior)
        self.rng = sample.rng()
        self.models: list[RowFunction] = []
        self.opinions: list[np.ndarray] = []
        self.questions = [0] * (plan.steps + 1)
        self.importances: np.ndarray | None = None

    def progress(self, step: int) -> AbstractContextManager[None]:
        steps = self.plan.steps
        return portion(step / (steps + 2), (step + 1 + (step == steps)) / (steps + 2))

    def take_surest(self, ranking: np.ndarray, expected: float, step: int) -> None:
        """Equal steps up to a share r of each class; the seeds count towards the anomalies."""
        r, seeded = ranked_share(self.estimate), self.plan.reliable_share
        done = step / (self.plan.steps - 1)
        anomalies = (seeded + done * max(0, r - seeded)) * expected
        self.labels.take_ends(ranking, anomalies, done * r * (self.unlabeled - expected), step)

    def train(self, forest: Forest, held_out: bool) -> None:
        # Answers count a little more, so that they are kept when a user's classifier gets a sample.
        weight = ~self.labels.open + 0.25 * self.labels.answered
        model, opinion, self.importances = self.trainer.fit(
            self.labels.anomaly, weight, forest, held_out
        )
        self.models.append(model)
        self.opinions.append(opinion)

    def ask(self, step: int, doubt: Callable[[], np.ndarray]) -> bool:
        """Spend this step's part of the budget; say whether anything was asked."""
        analyst, labels, X = self.plan.analyst, self.labels, self.sample.X
        count = analyst.budget * step // self.plan.steps - sum(self.questions)
        if count <= 0:
            return False
        candidates = np.flatnonzero(self.sample.unlabeled & ~labels.answered)
        if analyst.at_random:
            order = self.rng.permutation(candidates)
        else:
            order = candidates[np.argsort(-doubt()[candidates], kind="stable")]
        order = without_copies(X, order, np.flatnonzero(labels.answered))
        rows = (order if analyst.at_random else diverse_first(X, order, count))[:count]
        if len(rows):
            labels.answer(rows, analyst.ask(self.sample.rows[rows]), step)
        self.questions[step] = len(rows)
        return bool(len(rows))

    def mistakes(self, backed: DistanceBacked) -> np.ndarray | None:
        """Each step's on the answers, each judged by a fit that did not see it; if boosting."""
        answered = self.labels.answered
        if not (self.plan.boosting and answered.any()):
            return None
        opinions = np.array(self.opinions)[:, answered]
        predicted = backed.adjusted(opinions, self.sample.distances[answered]) > 0.5
        return (predicted != self.labels.anomaly[answered]).sum(axis=1)

    def weights(self, backed: DistanceBacked) -> np.ndarray:
        """Of the classifiers so far, summing to 1. Algorithm 1 uses the latest alone."""
        mistakes = self.mistakes(backed)
        if mistakes is None:
            return np.eye(len(self.models))[-1]
        weights = boosting_weight(mistakes, int(self.labels.answered.sum()))
        return weights / weights.sum()

    def vote(self, backed: DistanceBacked) -> np.ndarray:
        return self.weights(backed) @ np.array(self.opinions)

    def column_importances(self) -> np.ndarray:
        """From the last forest, or from one fitted to the final labels for this purpose."""
        if self.importances is not None:
            return self.importances
        X, forest = self.sample.X, Forest(50, (RANDOM_FOREST,))
        return forest.grow(X, self.labels.anomaly, np.ones(len(X)), self.rng).importances
