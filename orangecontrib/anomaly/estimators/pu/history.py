"""What each step of self-learning did, in figures and in words."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..blocks import RowFunction
from ..corrections import Corrected, Corrections
from ..stage import Stage, counted
from .estimator import roles
from .labelling import Snapshot
from .rounds import Rounds, RunResult


@dataclass(frozen=True)
class Step:
    """One step of self-learning; step 0 is the seeding."""

    # Rows that had no label before, whether the ranking or an answer gave it.
    anomalies_added: int
    normals_added: int
    # Earlier labels that were overturned.
    corrected: int
    questions: int
    error: float  # of this step's classifier on the answers; nan without any
    weight: float  # of this step's classifier in the committee; nan without boosting


@dataclass(frozen=True)
class History:
    """The labels before the seeding and after each step, with each step's figures and model."""

    snapshots: list[Snapshot]
    steps: list[Step]
    # The model after each step but the last.
    scores: list[RowFunction]

    @classmethod
    def of(cls, run: Rounds, learned: RunResult, known: np.ndarray, anomaly: np.ndarray) -> Self:
        """The masks are over all training rows. Those outside the sample wait for the last step."""
        nowhere = np.zeros_like(known)
        start, end = Snapshot(known, nowhere, nowhere), Snapshot(~nowhere, anomaly, nowhere)
        *early, last = run.snapshots
        rows = run.sample.rows
        snapshots = [start, *(start.with_rows(rows, s) for s in early), end.with_rows(rows, last)]
        weights = learned.weights if learned.committees else np.full(len(run.models), np.nan)
        steps = []
        for step, after in enumerate(snapshots[1:]):
            before = snapshots[step]
            added = after.anomaly[after.labelled & ~before.labelled]
            corrected = before.labelled & (before.anomaly != after.anomaly)
            counts = int(added.sum()), int((~added).sum()), int(corrected.sum())
            steps.append(Step(*counts, run.questions[step], run.errors[step], float(weights[step])))
        models = (learned.committees or run.models)[:-1]
        return cls(snapshots, steps, [replace(learned.function, model=model) for model in models])

    def stages(self, X: np.ndarray, model: RowFunction, threshold: float) -> list[Stage]:
        """`model` and `threshold` are the finished ones."""
        stages = []
        for step, after in enumerate(self.snapshots[1:]):
            before = self.snapshots[step]
            is_new = (after.labelled & ~before.labelled) | (after.anomaly != before.anomaly)
            asked = after.answered & ~before.answered
            parts = roles(after.labelled & ~after.anomaly, after.anomaly)
            parts |= {"Just labelled": np.flatnonzero(is_new), "Asked about": np.flatnonzero(asked)}
            is_last = step == len(self.scores)
            score = model if is_last else _corrected_by_answers(self.scores[step], X, after)
            name, story = f"Step {step}" if step else "Seeding", self._story(step, int(asked.sum()))
            stages.append(Stage(name, score, threshold if is_last else 0.5, parts, story))
        return stages

    def _story(self, number: int, answers: int) -> str:
        step, left = self.steps[number], int((~self.snapshots[number + 1].labelled).sum())
        anomalies = counted(step.anomalies_added, "anomaly", "anomalies")
        normals = counted(step.normals_added, "normal row")
        if number == 0:
            taken = f"{anomalies} and {normals}" if step.normals_added else anomalies
            parts = [f"Took {taken} as reliable; {left:,} still unlabeled."]
        elif number < len(self.scores):
            parts = [f"Added {anomalies} and {normals}; {left:,} still unlabeled."]
        else:
            parts = [f"Split the rest into {anomalies} and {normals}."]
        if answers:
            parts.append(f"Got {counted(answers, 'answer')}.")
        if step.corrected:
            parts.append(f"Overturned {counted(step.corrected, 'label')}.")
        if not np.isnan(step.weight + step.error):
            parts.append(
                f"The new classifier's error is {step.error:.2f}, and its final weight "
                f"{step.weight:.2f}."
            )
        return " ".join(parts)


def _corrected_by_answers(score: RowFunction, X: np.ndarray, labels: Snapshot) -> RowFunction:
    answered, answers = X[labels.answered], labels.anomaly[labels.answered]
    return Corrected(score, Corrections.of(answered, score(answered), answers, 0.5))
