"""How each of the columns that a model needs is to be read."""

from dataclasses import dataclass
from enum import Enum, auto

from Orange.data import Variable

from ..columns.encoding.times import Times
from ..columns.lookup import sources
from ..columns.roles.choice import AMOUNT
from ..files.time_columns import Join
from ..model.anomaly_model import AnomalyModel
from ..model.time_columns import time_readers


class Content(Enum):
    """What the cells of an input's column are read as."""

    NUMBERS = auto()
    # Categories that were all numbers in training, such as vendor numbers.
    CODES = auto()
    TIMES = auto()
    # Times that the model takes as amounts. As on the canvas, plain numbers may stand for them.
    TIMES_OR_NUMBERS = auto()
    LABELS = auto()


@dataclass(frozen=True)
class ColumnSpec:
    """How to read one column of an input for the model."""

    variable: Variable
    content: Content
    # The decimal mark of the training table, if its numbers came as text.
    trained_mark: str | None = None
    # The decimal mark of this file's column, once the whole file has been looked at.
    mark: str | None = None
    # Whether its numbers have no currency, separators or words among them.
    is_plain: bool = True
    # The model's reader of this column, if it goes by the hour and the weekday.
    times: Times | None = None
    # The order of day and month that the user chose or, if the model knows none, the file shows.
    order: str | None = None
    join: Join | None = None


def column_specs(model: AnomalyModel, matched: dict[str, Variable]) -> dict[str, ColumnSpec]:
    """A spec for each matched column, by its role in the model, which its type may not show."""
    roles, marks = model.roles, model.decimal_marks
    times = time_readers(model)
    written = {var.name for var in model.text_columns if not var.is_continuous}
    # Orange's transformations need their inputs in the original type.
    transformed = {source for var in model.columns if var.compute_value for source in sources(var)}

    def spec(variable: Variable) -> ColumnSpec:
        role = None if variable in transformed else roles.get(variable)
        if variable.name in written:
            return ColumnSpec(variable, Content.LABELS)
        if role and variable in times:
            return ColumnSpec(variable, Content.TIMES, times=times[variable])
        if variable.is_time:
            return ColumnSpec(variable, Content.TIMES_OR_NUMBERS)
        if role == AMOUNT:
            return ColumnSpec(variable, Content.NUMBERS, marks.get(variable.name))
        if not variable.is_continuous:
            return ColumnSpec(variable, Content.LABELS)
        return ColumnSpec(variable, Content.NUMBERS if role is None else Content.CODES)

    return {name: spec(variable) for name, variable in matched.items()}
