"""How a model reads its times, for those who must check a file before it is scored."""

from typing import cast

from Orange.data import Variable

from ..columns.encoding.times import Times
from ..columns.roles.choice import TIME
from .anomaly_model import AnomalyModel


def time_readers(model: AnomalyModel) -> dict[Variable, Times]:
    readers = model.pipeline.preparation.readers
    return {reader.variable: cast(Times, reader) for reader in readers if reader.role == TIME}
