"""The class prior of a table."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ..columns.roles.choice import Overrides
from ..columns.roles.labels import KnownNormal, Source, review_caution
from ..estimators import ClassPrior
from ..estimators.checks import DataError
from ..estimators.progress import progress_range
from ..model.unchecked import Omissions, lost_columns
from ..training.table import Features, Training, check_table, prepare


@dataclass(frozen=True)
class PriorFit:
    """A fitted class prior, with the prepared table that it was estimated from."""

    estimator: ClassPrior
    training: Training

    @property
    def omissions(self) -> Omissions:
        table, uses = self.training.table, self.training.uses
        counted = np.where(self.training.counted, 0, np.nan)
        return Omissions.of(self.training.preparation, table, counted, lost_columns(table, uses))


def fit_prior(table: Table, source: Source, method: str, use_columns: Overrides | None) -> PriorFit:
    if bias := review_caution(source, table):
        raise DataError(bias)
    estimator = ClassPrior(method)
    with progress_range(0, 0.1):
        check_table(table, estimator)
        labels = [source.column] if isinstance(source, KnownNormal) else []
        training = prepare(
            table, Features.chosen(table, labels, use_columns, compared=source), source
        )
    with progress_range(0.1, 1):
        return PriorFit(estimator.fit(training.X, training.X_known), training)
