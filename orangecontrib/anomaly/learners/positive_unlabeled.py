"""Learners from known-normal and unlabeled rows."""

from typing import Any, ClassVar

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from .. import estimators
from ..answers.ledger import Ledger
from ..answers.records import ANOMALY, matching_columns
from ..answers.simulated import simulated_answers
from ..answers.teaching import prepared_answers
from ..columns.choice import choose_columns
from ..columns.labels import (
    DEFAULT_REVEALED,
    KnownAnomaly,
    KnownNormal,
    Revealed,
    Source,
    guess_known_anomaly,
)
from ..estimators.contract import OutlierEstimator
from ..model.classifier import OrangeClassifier, unusable_base
from .base import AnomalyLearner
from .training import Training, check_rows


class PULearner(AnomalyLearner):
    """Without `known_normal`, reveals half of the class's normal rows."""

    def source(self) -> Source:
        return super().source() or Revealed(DEFAULT_REVEALED, self.normal_value)

    def _fit(self, estimator: Any, training: Training, given: np.ndarray) -> Training:
        estimator.fit(training.X, training.X_known)
        return training


class SelfLearningPULearner(PULearner):
    """`SelfLearningPU` for Orange tables. `classifier` may be an Orange learner.

    Parameters
    ----------
    known_anomalies : KnownAnomaly
        Rows already labelled as anomalies. By default, those with a value such as "fault" or
        "anomaly" in the `known_normal` column.
    """

    _estimator_class: ClassVar[type[OutlierEstimator]] = estimators.SelfLearningPU
    _default_name = "Self-Learning PU"

    def __init__(
        self, *args: Any, known_anomalies: KnownAnomaly | None = None, **arguments: Any
    ) -> None:
        super().__init__(*args, **arguments)
        self.known_anomalies = known_anomalies

    def new_estimator(self) -> Any:
        estimator = super().new_estimator()
        if isinstance(estimator.classifier, AnomalyLearner):
            raise unusable_base(estimator.classifier, "it is an anomaly detector")
        if isinstance(estimator.classifier, Learner):
            estimator.classifier = OrangeClassifier(estimator.classifier)
        return estimator

    def _labelled(self, table: Table) -> KnownAnomaly | None:
        labelled = self.known_anomalies or guess_known_anomaly(self.source(), table)
        return labelled if labelled and labelled.values else None

    def _label_columns(self) -> list[str]:
        own = [self.known_anomalies.column] if self.known_anomalies else []
        return [*super()._label_columns(), *own]

    def matching_columns(self, table: Table) -> list[str]:
        """By which answers find their rows."""
        check_rows(len(table), "rows")
        source = self.source()
        labels = [
            *self._label_columns(),
            *([source.column] if isinstance(source, KnownNormal) else []),
        ]
        return matching_columns(choose_columns(table, labels, self.use_columns))

    def _given(self, table: Table, ledger: Ledger) -> np.ndarray:
        """An answer outranks a label."""
        given = super()._given(table, ledger)
        if labelled := self._labelled(table):
            given[labelled.read(table)[0] & np.isnan(given)] = ANOMALY
        return given

    def _fit(
        self, estimator: Any, training: Training, given: np.ndarray, **options: Any
    ) -> Training:
        own = given[training.rows]
        answers = {int(row): bool(own[row]) for row in np.flatnonzero(~np.isnan(own))}
        if labelled := self._labelled(training.table):
            options["reported"] = np.flatnonzero(labelled.read(training.table)[0][training.rows])
            training = training.noting(f"Rows where {labelled} are taken as known anomalies.")
        if earlier := prepared_answers(training.absent, training.preparation, training.table):
            options["earlier"] = earlier.X, earlier.anomaly
        estimator.fit(training.X, training.X_known, answers=answers, **options)
        return training


class BoostedPULearner(SelfLearningPULearner):
    """`BoostedPU` for Orange tables.

    Parameters
    ----------
    feedback : KnownAnomaly or "class"
        Simulates an analyst: this column answers up to `budget` questions.
    """

    _estimator_class = estimators.BoostedPU
    _default_name = "Boosted PU"

    def __init__(
        self, *args: Any, feedback: KnownAnomaly | str | None = None, **arguments: Any
    ) -> None:
        super().__init__(*args, **arguments)
        self.feedback = feedback

    def _label_columns(self) -> list[str]:
        own = [self.feedback.column] if isinstance(self.feedback, KnownAnomaly) else []
        return [*super()._label_columns(), *own]

    def _fit(
        self, estimator: Any, training: Training, given: np.ndarray, **options: Any
    ) -> Training:
        if not self.feedback:
            return super()._fit(estimator, training, given)
        truth = simulated_answers(training.table, self.feedback, self.normal_value)
        rows = training.rows[~training.known[training.rows]]
        if not np.isnan(truth[rows]).any():
            feedback = (truth[training.rows] == 1).__getitem__
            return super()._fit(estimator, training, given, feedback=feedback)
        # A blank cell cannot answer, so the budget goes to rows that are filled in.
        filled = rows[~np.isnan(truth[rows])]
        drawn = np.random.default_rng(0).permutation(filled)[: estimator.budget]
        given = given.copy()
        given[drawn] = truth[drawn]
        note = f"The answer column has blanks; {len(drawn):,} filled rows were used."
        return super()._fit(estimator, training.noting(note), given)


class ConvexPULearner(PULearner):
    _estimator_class = estimators.ConvexPU
    _default_name = "Convex PU"


class SpyEMLearner(PULearner):
    _estimator_class = estimators.SpyEM
    _default_name = "S-EM"


class LPULearner(PULearner):
    _estimator_class = estimators.LPU
    _default_name = "LPU"


class BaggingPULearner(PULearner):
    _estimator_class = estimators.BaggingPU
    _default_name = "Bagging PU"
