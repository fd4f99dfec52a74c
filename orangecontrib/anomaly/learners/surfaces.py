"""A learner's score over a plane of two features, at each stage of its fit."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import Domain, Table, Variable

from ..columns.formatting.wording import percent
from ..columns.lookup import all_variables
from ..estimators.blocks import Constant
from ..estimators.checks import DataError
from ..estimators.copies import row_keys
from ..estimators.progress import progress_range
from ..estimators.stage import Stage
from ..estimators.svm.one_class import BOUNDARY
from ..estimators.threshold import BREAK
from ..model.pipeline import Pipeline, combined
from ..training.learner import AnomalyLearner

GRID = 60
MARGIN = 0.12


@dataclass(frozen=True)
class Plane:
    """The plane of two features: the table's points in it, and the extent of the grid."""

    features: tuple[Variable, Variable]
    # The two values of every row of the table, and the rows among them to draw.
    points: np.ndarray
    drawn: np.ndarray
    # One row a feature: the lowest and the highest value on the grid.
    extent: np.ndarray

    @classmethod
    def of(cls, table: Table, x: Variable, y: Variable, most_drawn: int) -> "Plane":
        points, placed = _placed(table, (x, y))
        if not len(placed):
            raise DataError(f"No row has both '{x.name}' and '{y.name}'. Pick other features.")
        low, high = points[placed].min(axis=0), points[placed].max(axis=0)
        margin = np.where(high > low, MARGIN * (high - low), np.maximum(np.abs(low), 1) / 10)
        drawn = np.sort(np.random.default_rng(0).permutation(placed)[:most_drawn])
        return cls((x, y), points, drawn, np.column_stack([low - margin, high + margin]))

    def with_rows(self, table: Table, changed: Sequence[int]) -> "Plane":
        """For the table with these rows moved or added. The frame grows only if it must."""
        points, placed = _placed(table, self.features)
        drawn = np.intersect1d(np.r_[self.drawn, np.array(changed, int)], placed)
        held = np.vstack([self.extent.T, points[drawn]])
        extent = np.column_stack([held.min(axis=0), held.max(axis=0)])
        return Plane(self.features, points, drawn, extent)

    def grid(self) -> Table:
        """The centres of the grid's cells."""
        share = (np.arange(GRID) + 0.5) / GRID
        axes = [low + share * (high - low) for low, high in self.extent]
        cells = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
        return Table.from_numpy(Domain(self.features), cells)


def _placed(table: Table, features: Sequence[Variable]) -> tuple[np.ndarray, np.ndarray]:
    """Every row's two values, and the rows that have both."""
    points = np.column_stack([table.get_column(feature) for feature in features])
    return points, np.flatnonzero((np.abs(points) < 1e30).all(axis=1))


@dataclass(frozen=True)
class Surface:
    """A model's scores over the grid at one stage of its fit, and the part that each row plays."""

    stage: str
    story: str
    grid: np.ndarray
    threshold: float
    # Masks over the drawn rows.
    flagged: np.ndarray
    roles: dict[str, np.ndarray]
    known: np.ndarray
    # At any stage.
    answered: np.ndarray


def line_name(learner: AnomalyLearner) -> str:
    """What the learner's threshold is."""
    rule = learner.params.get("contamination")
    if rule == BOUNDARY:
        return "the model's boundary"
    if rule == BREAK:
        return "where scores break off"
    if rule is not None:
        return f"the top {percent(rule)} of scores"
    return "half the votes" if learner.params.get("procedure") == "published" else "the threshold"


def surfaces(learner: AnomalyLearner, table: Table, plane: Plane) -> list[Surface]:
    """Fit on the plane's two features alone. The last surface is the finished model."""
    learner = copy.copy(learner)
    learner.use_columns = {var.name: var in plane.features for var in all_variables(table.domain)}
    with progress_range(0, 0.8):
        fit = learner.train(table)
    pipeline, training = fit.model.pipeline, fit.training
    grid, drawn = pipeline.prepared(plane.grid()), table[plane.drawn]
    points, known = pipeline.prepared(drawn), training.known[plane.drawn]
    # An answer also gives away the rows that lie on the same spot.
    answered = np.isin(row_keys(plane.points[plane.drawn]), row_keys(plane.points[fit.answered]))

    def at_stage(stage: Stage) -> Pipeline:
        scorers = tuple(scorer.with_method(stage.score) for scorer in pipeline.scorers)
        return Pipeline(pipeline.preparation, scorers)

    def surface(stage: Stage, threshold: float, staged: Pipeline) -> Surface:
        on_grid, at_points = combined(staged.scorers, grid), staged.scores(drawn, points)
        roles = {
            role: np.isin(plane.drawn, training.table_rows(rows))
            for role, rows in stage.roles.items()
        }
        masks = at_points > threshold, roles, known, answered
        return Surface(stage.name, stage.story, on_grid.reshape(GRID, GRID), threshold, *masks)

    with progress_range(0.8, 0.8):
        finished = [Stage("Fitted", Constant(0.0), fit.model.threshold)]
        *earlier, last = fit.estimator.stages(training.X) if fit.estimator else finished
        return [
            *(surface(s, s.threshold, at_stage(s)) for s in earlier),
            surface(last, fit.model.threshold, pipeline),
        ]
