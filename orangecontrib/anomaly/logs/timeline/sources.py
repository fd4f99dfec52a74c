"""Chooses where the incidents come from: the readings, a model, or a column of scores."""

from Orange.data import Table

from ...columns.lookup import find
from ...estimators.checks import DataError
from ...findings.score_sources import by_column, by_model
from ...model.anomaly_model import AnomalyModel, model_behind
from ..model import LogModel, as_log_model
from ..parts import carried_scores, is_part_of_log
from .flags import FlagSource
from .readings import ReadingSource
from .request import TimelineRequest
from .result import IncidentSource


def incident_source(table: Table, request: TimelineRequest) -> IncidentSource:
    """Scores the table as the request asks. With no model and no scores, it fits a log's model."""
    if request.model is None and request.score is None:
        return ReadingSource.fitted(table, request)
    if (model := _own(request.model)) is not request.model:
        raise DataError(
            "This model does not give outlier scores. Connect the Model output of a widget from "
            "the Anomaly category, or disconnect it to have the readings judged here."
        )
    log_model = log_model_of(table, model, request.score)
    if log_model and (source := _by_log_model(table, log_model, request)):
        return source
    if model is None:
        return FlagSource.of(by_column(table, request.score, False), request, log_model)
    return FlagSource.of(by_model(table, model), request, log_model)


def log_model_of(table: Table | None, model: object, score: str | None) -> LogModel | None:
    """The log's model that is connected, or else the one behind the column of scores."""
    variable = find(table.domain, score) if table is not None and score else None
    return as_log_model(model_behind(variable) if model is None and variable else _own(model))


def _own(model: object) -> AnomalyModel | None:
    """The Model input takes any of Orange's models, and the others have none of our interface."""
    return model if isinstance(model, AnomalyModel) else None


def _by_log_model(table: Table, model: LogModel, request: TimelineRequest) -> ReadingSource | None:
    """None if the table is only a part of the log that was scored, and must keep its scores."""
    try:
        chart = model.trace(table)
    except DataError:
        if request.model is None:
            return None
        raise
    if (carried := carried_scores(table, model)) and is_part_of_log(table, carried, chart.scores):
        return None
    return ReadingSource.by_model(table, model, chart, request)
