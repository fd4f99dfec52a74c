"""Telling a log from a part of it. Among other neighbours, its readings would score otherwise."""

import numpy as np
from Orange.data import Table, Variable

from ..columns.lookup import all_variables
from ..estimators.checks import DataError
from ..findings.ranking import Ranking
from ..model.anomaly_model import AnomalyModel, model_behind

PART_OF_LOG = (
    "The log was filtered, sampled or changed after it was scored, so its scores are kept and "
    "there are no reasons. For reasons, connect the whole log, or filter it before it is scored."
)


class LogRanker:
    """Ranks by a log's model. A part of a log keeps the scores that it had in the whole."""

    def by_model(self, table: Table, model: AnomalyModel) -> Ranking | None:
        if not model.reads_neighbours:
            return None
        # No row is left out as a total, since that would change its neighbours' scores.
        scores, notes = model.score_with_notes(table)
        carried = carried_scores(table, model)
        if carried and is_part_of_log(table, carried, scores):
            return _ranking_of_part(table, carried, model)
        return Ranking(table, scores, model, notes=notes)

    def by_column(self, table: Table, variable: Variable, model: AnomalyModel) -> Ranking | None:
        is_part = model.reads_neighbours and not is_whole_log(table, variable)
        return _ranking_of_part(table, variable, model) if is_part else None


def _ranking_of_part(table: Table, variable: Variable, model: AnomalyModel) -> Ranking:
    return Ranking(
        table,
        table.get_column(variable).astype(float),
        None,
        variable,
        [PART_OF_LOG],
        kept_threshold=model.threshold,
        how_to_get_reasons="Connect the whole log to see reasons and kinds.",
    )


def carried_scores(table: Table, model: AnomalyModel) -> Variable | None:
    """The column that this model made, at any threshold."""
    behind = ((var, model_behind(var)) for var in all_variables(table.domain))
    return next((var for var, maker in behind if maker and maker.pipeline == model.pipeline), None)


def is_whole_log(table: Table, variable: Variable) -> bool:
    """Whether the model behind this column gives the table these very scores."""
    model = model_behind(variable)
    assert model is not None
    try:
        return _agree(table.get_column(variable).astype(float), model.score(table))
    except DataError:
        return False


def is_part_of_log(table: Table, variable: Variable, scores: np.ndarray) -> bool:
    """`scores` are what its model now gives. Rows that the column lacks have been added since."""
    carried = table.get_column(variable).astype(float)
    return not (_agree(carried, scores) or (np.isnan(carried) & ~np.isnan(scores)).any())


def _agree(carried: np.ndarray, scores: np.ndarray) -> bool:
    return bool(np.allclose(carried, scores, rtol=1e-9, atol=1e-12, equal_nan=True))
