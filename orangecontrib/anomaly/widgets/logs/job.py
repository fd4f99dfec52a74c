"""The work of Incident Timeline: which of its inputs has the say."""

from Orange.data import Table

from ...columns.reading import find
from ...estimators.checks import DataError
from ...estimators.progress import progress_range
from ...findings.score_sources import by_column, by_model
from ...logs.incidents import NOT_CHECKED
from ...logs.model import LogModel
from ...logs.parts import carried_scores, is_part_of_log
from ...model.anomaly_model import AnomalyModel, model_behind
from ..base.background import Outcome
from .judged_log import Judged, judged_outcome
from .merged_flags import Merging, merged_outcome
from .traced import Request, Traced


def trace(table: Table, request: Request, earlier: Traced | None) -> Outcome:
    with progress_range(0, 0 if earlier else 0.7):
        basis = earlier.basis if earlier else _basis(table, request)
    with progress_range(0 if earlier else 0.7, 1):
        if isinstance(basis, Judged):
            outcome = judged_outcome(basis, request)
        else:
            outcome = merged_outcome(basis, request)
    if request.known_normal is not None and (request.model is not None or request.score):
        outcome.cautions.append(
            "Known Normal is not used, since nothing is learnt from a Model or a column of scores. "
            "Connect it to the widget that made them."
        )
    traced = outcome.result
    traced.incidents.attributes[NOT_CHECKED] = traced.omissions.in_full()
    outcome.outputs.update({"Data": traced.annotated(), "Incidents": traced.incidents})
    return outcome


def log_model_of(table: Table | None, model: object, score: str | None) -> LogModel | None:
    """The one that is connected, or else the one behind the column of scores."""
    variable = find(table.domain, score) if table is not None and score else None
    found = model_behind(variable) if model is None and variable else model
    return found if isinstance(found, LogModel) else None


def _basis(table: Table, request: Request) -> Judged | Merging:
    if request.model is None and request.score is None:
        return Judged.fitted(table, request)
    if not isinstance(request.model, AnomalyModel | None):
        raise DataError(
            "This model does not give outlier scores. Connect the Model output of a widget from "
            "the Anomaly category, or disconnect it to have the readings judged here."
        )
    model = log_model_of(table, request.model, request.score)
    if model and (judged := _by_log_model(table, model, request)):
        return judged
    if request.model is None:
        return Merging.of(by_column(table, request.score, False), request, model)
    return Merging.of(by_model(table, request.model), request, model)


def _by_log_model(table: Table, model: LogModel, request: Request) -> Judged | None:
    """None for a part of a log that this model has scored."""
    try:
        found = model.trace(table)
    except DataError:
        if request.model is None:
            return None
        raise
    if (carried := carried_scores(table, model)) and is_part_of_log(table, carried, found.scores):
        return None
    return Judged.by_model(table, model, found, request)
