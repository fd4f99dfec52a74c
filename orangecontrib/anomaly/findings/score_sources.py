"""Where a ranking gets its scores: from a model, or from a column."""

from typing import Protocol

import numpy as np
from Orange.data import Table, Variable
from Orange.preprocess.transformation import Normalizer

from .. import registry
from ..columns import added
from ..columns.lookup import all_variables, find
from ..columns.roles.totals import totals_rows
from ..estimators.checks import DataError
from ..model.anomaly_model import AnomalyModel, model_behind
from .ranking import Ranking
from .source import CarriedFindings


class Ranker(Protocol):
    """A feature's own way to rank by its models. It returns None to leave it to the usual way."""

    def by_model(self, table: Table, model: AnomalyModel) -> Ranking | None: ...

    def by_column(self, table: Table, variable: Variable, model: AnomalyModel) -> Ranking | None:
        """`model` made the scores in `variable`."""


def by_model(table: Table, model: object) -> Ranking:
    if not isinstance(model, AnomalyModel):
        raise DataError(
            "This model does not give outlier scores. Connect the Model output of a widget from "
            "the Anomaly category, or disconnect it and pick a column of scores."
        )
    model = model.revealed_by(table)
    for ranker in registry.rankers():
        if ranking := ranker.by_model(table, model):
            return ranking
    totals, scores = totals_rows(table), np.full(len(table), np.nan)
    records = table[~totals] if totals.any() else table
    scores[~totals], notes = model.score_with_notes(records)
    profile = model.profile_of(records)
    counts = int((scores > model.threshold).sum()), int((~np.isnan(scores)).sum())
    drift = model.drift(profile, *counts)
    cautions = [drift] if drift else []
    return Ranking(table, scores, model, notes=notes, cautions=cautions, totals=totals)


def by_column(table: Table, name: str | None, low_is_anomalous: bool) -> Ranking:
    """A score column of ours brings its model along."""
    if name is None:
        raise DataError("There are no scores. Connect a Model, or pick a numeric column of scores.")
    variable = find(table.domain, name)
    if variable is None or not variable.is_continuous:
        raise DataError(f"The data has no numeric column '{name}'. Pick another column of scores.")
    scores, model = table.get_column(variable).astype(float), model_behind(variable)
    for ranker in registry.rankers():
        if model and (ranking := ranker.by_column(table, variable, model)):
            return ranking
    scored_by = maker_of_scores(added.added_columns(table).get(variable.name))
    low_is_anomalous &= scored_by is None
    if model is None and (low_is_anomalous or name != added.SCORE):
        sign = -1 if low_is_anomalous else 1
        signed = added.exact_variable(added.SCORE, Normalizer(variable, 0, sign))
        variable, scores = added.marked(signed), sign * scores
    # A model that reads neighbours has scored every row, so none is left out as a total.
    totals = np.zeros(len(table), bool) if model and model.reads_neighbours else totals_rows(table)
    blank = np.count_nonzero(np.isnan(scores[~totals]))
    notes = [f"Rows with an unknown score, and so no flag: {blank:,}."] if blank else []
    # An infinite score ranks first, and leaves room for a threshold below it.
    scores = np.where(totals, np.nan, np.clip(scores, -1e300, 1e300))
    return Ranking(table, scores, model, variable, notes, totals=totals, scored_by=scored_by)


def maker_of_scores(role: str | None) -> type[CarriedFindings] | None:
    """The carried findings whose own column of scores has this role."""
    return next((c for c in registry.carried_findings() if c.score_role == role), None)


def guess_score_column(table: Table) -> str | None:
    named = [var for var in all_variables(table.domain) if "score" in var.name.lower()]
    candidates = [added.with_role(table.domain, added.SCORE), find(table.domain, added.SCORE)]
    candidates += [added.with_role(table.domain, role) for role in added.feature_score_roles()]
    return next((var.name for var in (*candidates, *named) if var and var.is_continuous), None)
