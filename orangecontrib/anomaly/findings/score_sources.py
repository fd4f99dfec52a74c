"""Where a ranking gets its scores: from a model, or from a column."""

import numpy as np
from Orange.data import Table, Variable
from Orange.preprocess.transformation import Normalizer

from ..columns import added
from ..columns.reading import all_variables, find
from ..columns.roles.totals import totals_rows
from ..estimators.checks import DataError
from ..logs.parts import PART_OF_LOG, carried_scores, is_part_of_log, is_whole_log
from ..model.anomaly_model import AnomalyModel, model_behind
from .ranking import Ranking


def by_model(table: Table, model: object) -> Ranking:
    if not isinstance(model, AnomalyModel):
        raise DataError(
            "This model does not give outlier scores. Connect the Model output of a widget from "
            "the Anomaly category, or disconnect it and pick a column of scores."
        )
    model = model.revealed_by(table)
    if model.reads_neighbours:
        return _by_log_model(table, model)
    totals, scores = totals_rows(table), np.full(len(table), np.nan)
    records = table[~totals] if totals.any() else table
    scores[~totals], notes = model.score_with_notes(records)
    profile = model.profile_of(records)
    counts = int((scores > model.threshold).sum()), int((~np.isnan(scores)).sum())
    drift = model.drift(profile, *counts)
    cautions = [drift] if drift else []
    return Ranking(table, scores, model, notes=notes, cautions=cautions, totals=totals)


def _by_log_model(table: Table, model: AnomalyModel) -> Ranking:
    """No row is left out as a total: that would change its neighbours' scores."""
    scores, notes = model.score_with_notes(table)
    carried = carried_scores(table, model)
    if carried and is_part_of_log(table, carried, scores):
        return _by_part_of_log(table, carried, model)
    return Ranking(table, scores, model, notes=notes)


def _by_part_of_log(table: Table, variable: Variable, model: AnomalyModel) -> Ranking:
    scores = table.get_column(variable).astype(float)
    return Ranking(table, scores, None, variable, [PART_OF_LOG], log_threshold=model.threshold)


def by_column(table: Table, name: str | None, low_is_anomalous: bool) -> Ranking:
    """A score column of ours brings its model along."""
    if name is None:
        raise DataError("There are no scores. Connect a Model, or pick a numeric column of scores.")
    variable = find(table.domain, name)
    if variable is None or not variable.is_continuous:
        raise DataError(f"The data has no numeric column '{name}'. Pick another column of scores.")
    scores, model = table.get_column(variable).astype(float), model_behind(variable)
    is_of_log = model is not None and model.reads_neighbours
    if model and is_of_log and not is_whole_log(table, variable):
        return _by_part_of_log(table, variable, model)
    is_by_audit = added.added_columns(table).get(variable.name) == added.AUDIT_SCORE
    low_is_anomalous &= not is_by_audit
    if model is None and (low_is_anomalous or name != added.SCORE):
        sign = -1 if low_is_anomalous else 1
        signed = added.exact_number(added.SCORE, Normalizer(variable, 0, sign))
        variable, scores = added.marked(signed), sign * scores
    totals = np.zeros(len(table), bool) if is_of_log else totals_rows(table)
    blank = np.count_nonzero(np.isnan(scores[~totals]))
    notes = [f"Rows with an unknown score, and so no flag: {blank:,}."] if blank else []
    # An infinite score ranks first, and leaves room for a threshold below it.
    scores = np.where(totals, np.nan, np.clip(scores, -1e300, 1e300))
    return Ranking(table, scores, model, variable, notes, totals=totals, is_by_audit=is_by_audit)


def guess_score_column(table: Table) -> str | None:
    named = [var for var in all_variables(table.domain) if "score" in var.name.lower()]
    candidates = [added.with_role(table.domain, added.SCORE), find(table.domain, added.SCORE)]
    candidates.append(added.with_role(table.domain, added.AUDIT_SCORE))
    return next((var.name for var in (*candidates, *named) if var and var.is_continuous), None)
