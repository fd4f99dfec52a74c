"""What both self-learning procedures work on: labels, a classifier a step, and questions."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..blocks import RowFunction
from ..copies import without_copies
from ..progress import progress_range
from ..questions import Analyst, diverse_first
from .backed import DistanceBacked
from .classifier import Trainer
from .estimate import Estimate
from .forest import EXTRA_TREES, RANDOM_FOREST, Forest
from .labelling import Labelling, Snapshot
from .sample import Sample

# Earlier anomalies are told from this many random rows. A full vote counts as this many SD.
BACKGROUND, EARLIER_VOTE = 400, 4.0


@dataclass(frozen=True)
class Plan:
    """The settings of a run."""

    steps: int
    reliable_share: float
    revise_prior: bool  # whether the count of anomalies may depart from the prior's
    boosting: bool
    analyst: Analyst
    # Only the published procedure has these: the share r that is labelled by rank, and the part
    # of that work which is done after each step before the last.
    labelled_share: float = 1.0
    done: tuple[float, ...] = ()


@dataclass(frozen=True)
class RunResult:
    """The model that a self-learning procedure ends with."""

    function: DistanceBacked
    threshold: float
    # Higher for rows whose answer would teach more.
    doubt: np.ndarray
    # The weight of each step's classifier in the model.
    weights: np.ndarray
    # With boosting, the model after each step.
    committees: tuple[RowFunction, ...] = ()


class Rounds:
    """The state of one self-learning run: its labels, classifiers and questions so far."""

    def __init__(self, sample: Sample, estimate: Estimate, trainer: Trainer, plan: Plan) -> None:
        self.sample, self.estimate, self.trainer, self.plan = sample, estimate, trainer, plan
        self.labels = Labelling(sample.known)
        self.unlabeled = int(sample.unlabeled.sum())
        self.expected = self.unlabeled * (1 - estimate.prior)
        self.rng = sample.rng()
        self.models: list[RowFunction] = []
        self.opinions: list[np.ndarray] = []
        # For each classifier: the labels that it learnt, and its error on the answers up to then.
        self.snapshots: list[Snapshot] = []
        self.errors: list[float] = []
        self.questions = [0] * (plan.steps + 1)
        self.importances: np.ndarray | None = None

    @property
    def earlier(self) -> tuple[np.ndarray, np.ndarray]:
        """The answered rows from outside the table, and a mask of their anomalies."""
        return self.trainer.X[len(self.sample.X) :], self.trainer.earlier

    @cached_property
    def views(self) -> np.ndarray:
        """The sample's views, plus each row's likeness to the earlier anomalies, if any."""
        size, anomaly = len(self.sample.X), self.trainer.earlier
        if not anomaly.any():
            return self.sample.views
        weight = np.r_[np.full(size, min(BACKGROUND / size, 0.5)), np.full(len(anomaly), 2)]
        target, forest = np.r_[np.zeros(size), anomaly], Forest(60, (EXTRA_TREES,))
        votes = forest.grow(self.trainer.X, target, weight, self.sample.rng()).opinions[:size]
        return np.column_stack([self.sample.views, EARLIER_VOTE * votes])

    def progress(self, step: int) -> AbstractContextManager[None]:
        steps = self.plan.steps
        return progress_range(step / (steps + 2), (step + 1 + (step == steps)) / (steps + 2))

    def train(self, target: np.ndarray, forest: Forest, held_out: bool) -> None:
        # Answers count a little more, so that they are kept when a user's classifier gets a sample.
        weight = ~self.labels.open + 0.25 * self.labels.answered
        model, opinion, self.importances = self.trainer.fit(
            self.labels.anomaly if self.trainer.classifier is not None else target,
            weight,
            forest,
            held_out,
        )
        self.models.append(model)
        self.snapshots.append(self.labels.snapshot())
        self.opinions.append(opinion)

    def ask(self, step: int, doubt: np.ndarray) -> bool:
        """Spend this step's part of the budget; say whether anything was asked."""
        analyst, labels, X = self.plan.analyst, self.labels, self.sample.X
        count = analyst.budget * step // self.plan.steps - sum(self.questions)
        if count <= 0:
            return False
        candidates = np.flatnonzero(self.sample.unlabeled & ~labels.answered)
        if analyst.at_random:
            order = self.rng.permutation(candidates)
        else:
            order = candidates[np.argsort(-doubt[candidates], kind="stable")]
        order = without_copies(X, order, np.flatnonzero(labels.answered))
        rows = (order if analyst.at_random else diverse_first(X, order, count))[:count]
        if len(rows):
            labels.answer(rows, analyst.ask(self.sample.rows[rows]), step)
        self.questions[step] = len(rows)
        return bool(len(rows))

    def judge(self, backed: DistanceBacked, threshold: float = 0.5) -> None:
        """Measure the latest classifier's error on the answers so far, out of sample."""
        answered = self.labels.answered & self.plan.boosting
        predicted = backed.adjusted(self.opinions[-1], self.sample.distances)[answered] > threshold
        wrong = predicted != self.labels.anomaly[answered]
        self.errors.append(float(wrong.mean()) if len(wrong) else np.nan)

    def column_importances(self) -> np.ndarray:
        """From the last forest, or from one fitted to the final labels for this purpose."""
        if self.importances is not None:
            return self.importances
        X, forest = self.sample.X, Forest(50, (RANDOM_FOREST,))
        return forest.grow(X, self.labels.anomaly, np.ones(len(X)), self.rng).importances
