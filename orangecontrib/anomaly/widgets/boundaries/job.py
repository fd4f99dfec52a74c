"""Boundary Plot's work: each learner's surfaces over one plane."""

from dataclasses import dataclass, replace

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ...columns.roles.labels import KnownAnomaly, class_anomalies, guess_truth, is_partial
from ...estimators.checks import DataError
from ...estimators.progress import progress_range
from ...learners.surfaces import Plane, Surface, line_name, surfaces
from ...training.learner import AnomalyLearner
from ...training.table import check_rows
from ..base.background import Outcome
from .points import Edit, edited, edits_line
from .truth import TrueClasses

MOST_DRAWN = 5_000


@dataclass(frozen=True)
class Comparison:
    """The surfaces of several learners over one plane, at each of their steps."""

    # The data with the user's edits.
    table: Table
    plane: Plane
    # For each learner: its name, what its line is, and its surface at each stage.
    names: list[str]
    lines: list[str]
    stages: list[list[Surface]]
    # None if no column holds the truth.
    truth: TrueClasses | None = None

    def at(self, step: int) -> list[Surface]:
        """A learner with fewer steps stays at its last."""
        return [stages[min(step, len(stages) - 1)] for stages in self.stages]

    def stories(self, step: int) -> list[str]:
        shown = zip(self.names, self.stages, self.at(step), strict=True)
        return [
            f"{name}, {now.stage.lower()}: {now.story}"
            if len(stages) > 1
            else f"{name}: {now.story}"
            for name, stages, now in shown
            if now.story
        ]

    def titles(self, step: int, truth: TrueClasses | None) -> list[tuple[str, str, str]]:
        def result(flagged: np.ndarray) -> str:
            return truth.title(flagged) if truth else f"{flagged.sum():,} flagged"

        shown = zip(self.names, self.at(step), self.lines, strict=True)
        return [
            (name, f"{now.stage}: {result(now.flagged)}", f"Line: {line}")
            for name, now, line in shown
        ]

    def true_stories(self, step: int, truth: TrueClasses) -> list[str]:
        shown = zip(self.names, self.at(step), strict=True)
        return [*(f"{name}: {truth.story(now.flagged)}" for name, now in shown), truth.scope()]


def _truth_column(table: Table, learners: list[Learner]) -> KnownAnomaly | None:
    """The class, read as the learners read it, or else another column that looks like the truth."""
    picked = (each.normal_value for each in learners if isinstance(each, AnomalyLearner))
    normal_value, domain = next(filter(None, picked), None), table.domain
    try:
        if domain.has_discrete_class and not is_partial(domain.class_var.values):
            return class_anomalies(table, normal_value)
        return guess_truth(table)
    except DataError:
        # The learner that names a value which the class lacks has reported it.
        return None


def compare(source: Table, edits: list[Edit], axes: list[str], learners: list[Learner]) -> Outcome:
    check_rows(len(source), "rows")
    table, (x, y) = edited(source, edits), (source.domain[name] for name in axes)
    plane = Plane.of(source, x, y, MOST_DRAWN).with_rows(table, [edit["row"] for edit in edits])
    comparison, problems, notes = Comparison(table, plane, [], [], []), [], []
    for index, learner in enumerate(learners):
        try:
            if not isinstance(learner, AnomalyLearner):
                raise DataError("It gives no outlier score. Use widgets of the Anomaly category.")
            with progress_range(index / len(learners), (index + 1) / len(learners)):
                comparison.stages.append(surfaces(learner, table, plane))
            comparison.names.append(learner.name)
            comparison.lines.append(line_name(learner))
        except DataError as error:
            problems.append(f"'{learner.name}' is not shown. {error}")
    if not comparison.names:
        raise DataError("\n".join(problems))
    if column := _truth_column(source, learners):
        fitted = [stages[-1] for stages in comparison.stages]
        comparison = replace(comparison, truth=TrueClasses.of(source, column, plane.drawn, fitted))
    if len(plane.drawn) < len(table):
        notes.append(
            f"{len(plane.drawn):,} of the {len(table):,} rows are drawn and counted: a sample if "
            f"there are over {MOST_DRAWN:,}, and none that lacks a value. A selection takes every "
            "row in its area."
        )
    summary = f"Each learner is fitted here on '{axes[0]}' and '{axes[1]}' alone."
    if len(source.domain.attributes) > len(axes):
        summary += " With more columns, its own widget may flag other rows."
    if edits:
        summary += f" {edits_line(source, edits)}"
    return Outcome({}, [summary], problems, notes, comparison)
