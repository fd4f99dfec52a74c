"""The class prior of a table."""

from dataclasses import dataclass

from Orange.data import Table

from ..columns.choice import Overrides
from ..columns.labels import KnownNormal, Source, review_caution
from ..estimators import ClassPrior
from ..estimators.checks import DataError
from ..estimators.progress import portion
from .training import Features, Training, check_table, prepare


@dataclass(frozen=True)
class PriorFit:
    estimator: ClassPrior
    training: Training


def fit_prior(table: Table, source: Source, method: str, use_columns: Overrides | None) -> PriorFit:
    if bias := review_caution(source, table):
        raise DataError(bias)
    estimator = ClassPrior(method)
    with portion(0, 0.1):
        check_table(table, estimator)
        labels = [source.column] if isinstance(source, KnownNormal) else []
        training = prepare(
            table, Features.chosen(table, labels, use_columns, compared=source), source
        )
    with portion(0.1, 1):
        return PriorFit(estimator.fit(training.X, training.X_known), training)
