"""The classifier that the user connects to Self-Learning."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from Orange.base import Learner, Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from ..estimators.checks import DataError


def _features(X: np.ndarray) -> list[ContinuousVariable]:
    return [ContinuousVariable(f"x{index}") for index in range(X.shape[1])]


def unusable_base(learner: Learner, cause: object) -> DataError:
    return DataError(
        f"The base learner '{learner.name}' cannot be used ({cause}). Connect a classifier such "
        "as Logistic Regression, or none for a random forest."
    )


@dataclass
class OrangeClassifier:
    """An Orange learner with scikit-learn's calls. Once fitted it keeps only the model."""

    learner: Learner | None
    model: Model | None = None

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        assert self.learner is not None
        domain = Domain(_features(X), DiscreteVariable("y", ("normal", "anomaly")))
        try:
            model = self.learner(Table.from_numpy(domain, X, y))
        except (TypeError, ValueError) as error:
            raise unusable_base(self.learner, error) from error
        # Orange's trees and forests would bring their training table into a saved model.
        for name in [name for name, value in vars(model).items() if isinstance(value, Table)]:
            setattr(model, name, None)
        self.learner, self.model = None, model
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        assert self.model is not None
        return self.model(Table.from_numpy(Domain(_features(X)), X), Model.Probs)
