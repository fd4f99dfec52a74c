"""The first ranking of a review: Automatic's, or the one that came with the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, Table
from Orange.data.util import get_unique_names
from Orange.preprocess.transformation import Identity

from ..answers.records import Answer
from ..columns import added
from ..columns.encoding.features import features
from ..columns.roles.choice import AMOUNT, choose_columns
from ..columns.roles.labels import KnownAnomaly
from ..columns.roles.totals import totals_rows
from ..estimators.blocks import OneColumn
from ..estimators.threshold import BREAK, SHARE, Cut
from ..model.anomaly_model import AnomalyModel, model_behind
from ..training.fit import Fit, Scoring, method_scorer
from ..training.learner import AnomalyLearner
from ..training.table import Features, Training, check_rows, check_table, prepare


class ColumnLearner(AnomalyLearner):
    """Ranks by a column of scores that has no model behind it. Its model reads that column."""

    _default_name = "Earlier scores"

    def __init__(self, score: ContinuousVariable, cut: Cut, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.score, self.cut = score, cut

    def _prepare(self, table: Table, dismissed: np.ndarray) -> Training:
        check_table(table)
        uses = choose_columns(table, self._label_columns(), self.use_columns)
        return prepare(
            table, Features(uses, {self.score: AMOUNT} | features(table, uses, ())), None
        )

    def _fit(self, training: Training, verdicts: np.ndarray, absent: Sequence[Answer]) -> Scoring:
        """The other columns say which rows are alike, and must not lift any."""
        at = training.preparation.names.index(self.score.name)
        column = training.preparation.spans[at].start
        scores = training.X[:, column]
        scorer = method_scorer(OneColumn(column), scores)
        return Scoring((scorer,), scores, self.cut.threshold, novel_columns=[at])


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
    variable = added.added_column(table, added.SCORE)
    if variable is None or not variable.is_continuous:
        return None
    scores = table.get_column(variable).astype(float)
    # A review scores rows one by one, which a log's model cannot.
    if (model := model_behind(variable)) and not model.reads_neighbours:
        return Upstream(table, scores, model, model.learner)
    if len(np.unique(scores[np.isfinite(scores)])) < 2:
        return None
    name, value = get_unique_names(table.domain, added.EARLIER_SCORE), variable.compute_value
    earlier = added.marked(added.exact_variable(name, value or Identity(variable)))
    flag = added.added_column(table, added.FLAG)
    flagged = KnownAnomaly(flag.name, ["yes"]).read(table)[0] if flag else None
    cut = Cut.of(BREAK) if flagged is None else Cut(SHARE, float(flagged.mean()))
    table = added.with_columns(table, [(earlier, scores)], drop=(added.SCORE,))
    return Upstream(table, scores, None, ColumnLearner(earlier, cut))


def as_fit(model: AnomalyModel, table: Table, scores: np.ndarray | None = None) -> Fit:
    """A model's view of a table, as if it had been fitted to it."""
    prepared = model.pipeline.prepared(table)
    if scores is None:
        scores = np.where(totals_rows(table), np.nan, model.pipeline.scores(table, prepared))
    rows, nobody = np.flatnonzero(~np.isnan(scores)), np.zeros(len(table), bool)
    check_rows(len(rows), "rows with a score")
    uses, preparation = model.uses(table), model.pipeline.preparation
    parts = prepared.X[rows], nobody[rows], prepared.cells[:0]
    training = Training(
        table, uses, preparation, prepared, nobody, ~np.isnan(scores), rows, *parts, [], [], None
    )
    return Fit(model, None, training, scores, scores[rows], [], prepared.notes(), nobody)
