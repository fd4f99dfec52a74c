"""Learners from known-normal and unlabeled rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from Orange.base import Learner, Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from sklearn.base import BaseEstimator

from .. import estimators
from ..estimators.base import DataError, Scorer
from ..estimators.progress import portion
from .answers import ANOMALY, NORMAL, SKIP, Answer, answer_codes
from .base import AnomalyLearner
from .labels import (
    DEFAULT_REVEALED,
    KnownAnomaly,
    Revealed,
    Source,
    guess_known_anomaly,
    normal_index,
)
from .training import Training

CLASS = "class"


class PULearner(AnomalyLearner):
    """Without `known_normal`, reveals half of the class's normal rows."""

    def _source(self) -> Source:
        return super()._source() or Revealed(DEFAULT_REVEALED, self.normal_value)

    def _train(self, table: Table, estimator: Any) -> Training:
        with portion(0, 0.1):
            training = self._prepare(table, estimator)
        with portion(0.1, 1):
            estimator.fit(training.X, training.X_known)
        return training


class OrangeClassifier(BaseEstimator):
    """An Orange learner as the classifier of a self-learning step."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        features = [ContinuousVariable(f"x{index}") for index in range(X.shape[1])]
        domain = Domain(features, DiscreteVariable("y", ("normal", "anomaly")))
        try:
            if isinstance(self.learner, AnomalyLearner):
                raise TypeError("it is an anomaly detector")
            self.model_ = self.learner(Table.from_numpy(domain, X, y))
        except (TypeError, ValueError) as error:
            raise DataError(
                f"The base learner '{self.learner.name}' cannot be used ({error}). Connect a "
                "classifier such as Logistic Regression, or none for a random forest."
            ) from error
        self.model_.original_data = None
        self.features_ = Domain(features)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.model_(Table.from_numpy(self.features_, X), Model.Probs)


class SelfLearningPULearner(PULearner):
    """`SelfLearningPU` for Orange tables. `classifier` may be an Orange learner."""

    _estimator_class: ClassVar[type[Scorer]] = estimators.SelfLearningPU
    _default_name = "Self-Learning PU"

    def _prepare(self, table: Table, estimator: Any, **options: Any) -> Training:
        if isinstance(estimator.classifier, Learner):
            estimator.classifier = OrangeClassifier(estimator.classifier)
        return super()._prepare(table, estimator, **options)


class BoostedPULearner(SelfLearningPULearner):
    """`BoostedPU` for Orange tables.

    Parameters
    ----------
    feedback : KnownAnomaly or "class"
        Simulates an analyst: this column answers up to `budget` questions.
    known_anomalies : KnownAnomaly
        Rows already labelled as anomalies. By default, those with a value such as "fault" or
        "anomaly" in the `known_normal` column.
    """

    _estimator_class = estimators.BoostedPU
    _default_name = "Boosted PU"

    def __init__(
        self,
        *args: Any,
        feedback: KnownAnomaly | str | None = None,
        known_anomalies: KnownAnomaly | None = None,
        **arguments: Any,
    ) -> None:
        super().__init__(*args, **arguments)
        self.feedback = feedback
        self.known_anomalies = known_anomalies
        # From the review list. They find their rows by value, so a fold gets only its own.
        self._answers: Sequence[Answer] = ()

    def _train(self, table: Table, estimator: Any) -> Training:
        labelled = self.known_anomalies or guess_known_anomaly(self._source(), table)
        columns = [c.column for c in (labelled, self.feedback) if isinstance(c, KnownAnomaly)]
        given = self._given(table, labelled)
        with portion(0, 0.1):
            training = self._prepare(
                table, estimator, label_columns=columns, trusted=given == NORMAL
            )
        given, notes = given[training.rows], []
        if labelled and labelled.values:
            notes.append(f"Rows where {labelled} are taken as known anomalies.")

        truth = self._truth(table)[training.rows] if self.feedback else None
        if truth is not None and np.isnan(truth[~training.known[training.rows]]).any():
            # A blank cell cannot answer, so the budget goes to rows that are filled in.
            filled = np.flatnonzero(~np.isnan(truth) & ~training.known[training.rows])
            drawn = np.random.default_rng(0).permutation(filled)[: estimator.budget]
            given[drawn], truth = truth[drawn], None
            notes.append(f"The answer column has blanks; {len(drawn):,} filled rows were used.")
        answers = {int(row): bool(given[row]) for row in np.flatnonzero(~np.isnan(given))}
        feedback = None if truth is None else (truth == 1).__getitem__
        with portion(0.1, 1):
            estimator.fit(training.X, training.X_known, feedback=feedback, answers=answers)
        return replace(training, notes=[*notes, *training.notes])

    def _given(self, table: Table, labelled: KnownAnomaly | None) -> np.ndarray:
        """For each row NORMAL, ANOMALY or unknown. An answer outranks a label."""
        given, _ = answer_codes(table, self._answers)
        given[given == SKIP] = np.nan
        if labelled and labelled.values:
            given[labelled._read(table)[0] & np.isnan(given)] = ANOMALY
        return given

    def _truth(self, table: Table) -> np.ndarray:
        if isinstance(self.feedback, KnownAnomaly):
            anomaly, blank = self.feedback._read(table)
            if not self.feedback.values:
                raise DataError("No value of the answer column means anomaly. Tick one.")
        elif self.feedback == CLASS and table.domain.has_discrete_class:
            anomaly, blank = normal_index(table, self.normal_value) != table.Y, np.isnan(table.Y)
        else:
            raise DataError(
                "Simulated answers need a categorical class, or a column and its anomaly values. "
                "Pick a column that holds the answers."
            )
        return np.where(blank, np.nan, anomaly)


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
