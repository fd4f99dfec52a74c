"""How a model reads its times, for those who must check a file before it is scored."""

from Orange.data import Variable

from ..columns.encoding.times import Times
from .anomaly_model import AnomalyModel


def time_readers(model: AnomalyModel) -> dict[Variable, Times]:
    readers = model.pipeline.preparation.readers
    return {reader.variable: reader for reader in readers if isinstance(reader, Times)}
