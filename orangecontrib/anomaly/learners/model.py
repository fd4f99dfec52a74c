"""The Orange model that every learner returns, and the score columns that it adds."""

import copy
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Instance, Table, Variable
from Orange.data.util import SharedComputeValue, get_unique_names

from ..estimators.base import DataError
from . import reasons
from .columns import added
from .labels import class_problem
from .scoring import Calibration, Scoring

FORMAT_VERSION = 1
FLAG_VALUES = ("No", "Yes")


class AnomalyModel(Model):
    """Scores rows, and predicts the training class or, without one, `Outlier` (No, Yes).

    Attributes
    ----------
    threshold : float
        Rows that score above it are flagged.
    """

    def __init__(
        self,
        scoring: Scoring,
        threshold: float,
        calibration: Calibration,
        references: np.ndarray,
        class_var: Variable | None,
        normal_index: int,
    ) -> None:
        variables = scoring.preparation.variables
        if class_var is None:
            name = get_unique_names([var.name for var in variables], added.FLAG)
            class_var = DiscreteVariable(name, FLAG_VALUES)
        features = [var for var in variables if var.is_primitive()]
        super().__init__(Domain(features, class_var, [var for var in variables if var.is_string]))
        self.used_vals = [np.arange(2)]
        self.threshold = threshold
        self._scoring = scoring
        self._calibration = calibration
        self._references = references
        self._normal_index = normal_index
        # The class of the training data, if it was one that cannot be predicted.
        self._unsuitable_class: tuple[Variable, ...] = ()
        self._format_version = FORMAT_VERSION

    def annotate(self, table: Table) -> Table:
        """The same rows, ids and columns, plus the metas `Outlier score` and `Outlier`."""
        return self._annotated(table, self._scoring(table))

    def _annotated(self, table: Table, scores: np.ndarray) -> Table:
        score = ContinuousVariable(added.SCORE, compute_value=ScoreValue(self))
        flag = DiscreteVariable(added.FLAG, FLAG_VALUES, compute_value=FlagValue(self))
        columns = [
            (added.marked(score), scores),
            (added.marked(flag), flags(scores, self.threshold)),
        ]
        earlier = added.with_role(table.domain, added.SCORE)
        if earlier is not None and earlier.compute_value != score.compute_value:
            table = added.set_aside(table, earlier)
        return added.with_columns(table, columns, drop=(added.RANK, added.REASON))

    def _with_threshold(self, threshold: float) -> Self:
        changed = copy.copy(self)
        changed.threshold = threshold
        return changed

    def _explain(self, table: Table, most: int = 2) -> list[list[reasons.Reason]]:
        return reasons.explain(self._scoring, self._references, table, most)

    def __call__(self, data: Any, ret: int = Model.Value) -> Any:
        if isinstance(data, Table) and self._unsuitable_class and ret != Model.Probs:
            # Only evaluation asks for exactly these, with the training class still in place.
            asked_for = Model.ValueProbs if data.domain.has_discrete_class else Model.Value
            if data.domain.class_vars == self._unsuitable_class and ret == asked_for:
                raise DataError(class_problem(data.domain))
        return super().__call__(data, ret)

    def get_backmappers(self, data: Table) -> tuple[Any, list[int]]:
        """A class other than the model's own is no obstacle to flagging rows."""
        if data.domain.class_vars != self.domain.class_vars:
            return None, []
        return super().get_backmappers(data)

    def data_to_model_domain(self, data: Table, progress_callback: Any = None) -> Table:
        """Orange would blank absent columns and new categories; preparation needs to see them."""
        return data

    def predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        table = Table.from_numpy(Domain(self.domain.attributes), X[:0].copy())
        with table.unlocked_reference():
            # from_numpy would overwrite inf, in the caller's array too.
            table.X = X.copy() if sp.issparse(X) else np.array(X, float)
            table.Y = table.metas = table.W = np.empty((X.shape[0], 0))
            table.ids = np.arange(X.shape[0])
        return self.predict_storage(table)

    def predict_storage(self, data: Table | Instance) -> tuple[np.ndarray, np.ndarray]:
        scores = self._scoring(data)
        anomaly = self._calibration.probability(scores, self.threshold)
        probabilities = np.column_stack([1 - anomaly, anomaly])
        values = (scores > self.threshold).astype(float)
        if self._normal_index:
            return 1 - values, probabilities[:, ::-1]
        return values, probabilities

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["_format_version"] > FORMAT_VERSION:
            raise DataError("This model was saved by a newer Orange3-Anomaly. Update the add-on.")
        self.__dict__.update(state)

    def __repr__(self) -> str:
        return f"AnomalyModel({self._scoring.estimator!r}, threshold={self.threshold:.6g})"


def flags(scores: np.ndarray, threshold: float) -> np.ndarray:
    """1 above the threshold, else 0; unknown where the score is."""
    return np.where(np.isnan(scores), np.nan, scores > threshold)


class ScoreValue(SharedComputeValue):
    """Computes `Outlier score`. It also carries the model to the widgets downstream."""

    InheritEq = True

    def __init__(self, model: AnomalyModel) -> None:
        super().__init__(model._scoring)
        self.model = model

    def compute(self, data: Table, shared_data: np.ndarray) -> np.ndarray:
        return shared_data


class FlagValue(SharedComputeValue):
    """Computes `Outlier`."""

    def __init__(self, model: AnomalyModel) -> None:
        super().__init__(model._scoring)
        self.threshold = model.threshold

    def compute(self, data: Table, shared_data: np.ndarray) -> np.ndarray:
        return flags(shared_data, self.threshold)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, FlagValue)
            and super().__eq__(other)
            and self.threshold == other.threshold
        )

    def __hash__(self) -> int:
        return hash((super().__hash__(), self.threshold))


def model_behind(variable: Variable) -> AnomalyModel | None:
    """The model that computed this score column, if it is one of ours."""
    value = variable.compute_value
    return value.model if isinstance(value, ScoreValue) else None
