"""How each of the columns that a model needs is to be read."""

from dataclasses import dataclass
from enum import Enum, auto

from Orange.data import Variable

from ..columns.encoding.times import Times
from ..columns.reading import sources
from ..columns.roles.choice import AMOUNT
from ..model.anomaly_model import AnomalyModel
from ..model.time_columns import time_readers


class Content(Enum):
    NUMBERS = auto()
    # Categories that were all numbers in training, such as vendor numbers.
    CODES = auto()
    TIMES = auto()
    # Times that the model takes as amounts. As on the canvas, plain numbers may stand for them.
    TIMES_OR_NUMBERS = auto()
    LABELS = auto()


@dataclass(frozen=True)
class Wanted:
    variable: Variable
    content: Content
    # The decimal mark of the training table, if its numbers came as text.
    trained_mark: str | None = None
    # The decimal mark of this file's column, once it has proved to hold more than plain numbers.
    mark: str | None = None
    # The model's reader of this column, if it goes by the hour and the weekday.
    times: Times | None = None
    # The order of day and month that this file shows, if the model knows none.
    order: str | None = None


def wanted_columns(model: AnomalyModel, matched: dict[str, Variable]) -> dict[str, Wanted]:
    """By the role that a column has in the model, which its type in training may not show."""
    roles, marks = model.roles, model.decimal_marks
    times = time_readers(model)
    written = {var.name for var in model.text_columns if not var.is_continuous}
    # Orange's transformations need their inputs in the original type.
    transformed = {source for var in model.columns if var.compute_value for source in sources(var)}

    def wanted(variable: Variable) -> Wanted:
        role = None if variable in transformed else roles.get(variable)
        if variable.name in written:
            return Wanted(variable, Content.LABELS)
        if role and variable in times:
            return Wanted(variable, Content.TIMES, times=times[variable])
        if variable.is_time:
            return Wanted(variable, Content.TIMES_OR_NUMBERS)
        if role == AMOUNT:
            return Wanted(variable, Content.NUMBERS, marks.get(variable.name))
        if not variable.is_continuous:
            return Wanted(variable, Content.LABELS)
        return Wanted(variable, Content.NUMBERS if role is None else Content.CODES)

    return {name: wanted(variable) for name, variable in matched.items()}
