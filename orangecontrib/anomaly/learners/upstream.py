"""The first ranking of a review: Automatic's, or the one that came with the data."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, Table
from Orange.data.util import get_unique_names
from Orange.preprocess.transformation import Identity

from ..columns import added
from ..columns.choice import AMOUNT
from ..columns.labels import KnownAnomaly
from ..estimators.blocks import OneColumn, RowFunction
from ..estimators.contract import Detector
from ..model.anomaly_model import AnomalyModel, model_behind
from .base import AnomalyLearner
from .detectors import DetectorLearner
from .fit import Fit
from .training import Training, check_rows


class ByColumn(Detector):
    def __init__(self, contamination: float = 0.05) -> None:
        self.contamination = contamination

    def _fit(self, X: np.ndarray) -> tuple[RowFunction, None]:
        return OneColumn(0), None


class ColumnLearner(DetectorLearner):
    """Ranks by a column of scores that has no model behind it. Its model reads that column."""

    _estimator_class = ByColumn
    _default_name = "Earlier scores"

    def __init__(self, score: ContinuousVariable, *args: Any, **arguments: Any) -> None:
        super().__init__(*args, **arguments)
        self.score = score

    def _prepare(self, table: Table, estimator: Any, **options: Any) -> Training:
        training = super()._prepare(table, estimator, leading={self.score: AMOUNT}, **options)
        # The other columns say which rows are alike, and must not lift any.
        muted = tuple(range(1, len(training.preparation.encoders)))
        preparation = replace(training.preparation, muted=muted, safeguards=())
        return replace(training, preparation=preparation, prepared=preparation.apply(table))


@dataclass(frozen=True)
class Upstream:
    """The ranking that a table brings along."""

    # With a plain column of scores under another name, so that new scores leave it be.
    table: Table
    scores: np.ndarray
    model: AnomalyModel | None
    # What fits the same ranking to other rows; None for a model from a file.
    learner: AnomalyLearner | None

    @property
    def source(self) -> str:
        return f"'{self.model.name}'" if self.model else "the column of scores"

    def fit(self) -> Fit:
        if self.model is None:
            assert self.learner is not None
            return self.learner.train(self.table)
        return as_fit(self.model, self.table, self.scores)


def upstream_of(table: Table) -> Upstream | None:
    variable = added.own_column(table, added.SCORE)
    if variable is None or not variable.is_continuous:
        return None
    scores = table.get_column(variable).astype(float)
    if model := model_behind(variable):
        return Upstream(table, scores, model, model.learner)
    if len(np.unique(scores[np.isfinite(scores)])) < 2:
        return None
    name, value = get_unique_names(table.domain, added.EARLIER_SCORE), variable.compute_value
    earlier = added.marked(ContinuousVariable(name, compute_value=value or Identity(variable)))
    flag = added.own_column(table, added.FLAG)
    share = np.mean(KnownAnomaly(flag.name, ["yes"]).read(table)[0]) if flag else 0.05
    table = added.with_columns(table, [(earlier, scores)], drop=(added.SCORE,))
    return Upstream(table, scores, None, ColumnLearner(earlier, float(share)))


def as_fit(model: AnomalyModel, table: Table, scores: np.ndarray | None = None) -> Fit:
    """A model's view of a table, as if it had been fitted to it."""
    prepared = model.pipeline.prepared(table)
    scores = model.pipeline.scores(prepared) if scores is None else scores
    rows, nobody = np.flatnonzero(~np.isnan(scores)), np.zeros(len(table), bool)
    check_rows(len(rows), "rows with a score")
    uses, preparation = model.uses(table), model.pipeline.preparation
    parts = prepared.X[rows], nobody[rows], prepared.cells[:0]
    training = Training(table, uses, preparation, prepared, nobody, rows, *parts, [], [])
    return Fit(model, None, training, scores, scores[rows], [], prepared.notes())
