"""The Orange learner around an estimator."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table
from sklearn.base import clone

from ..estimators.base import Scorer, Stage
from ..estimators.progress import listening, portion
from .columns.choice import misread_message
from .labels import KnownRows, Source, as_source, class_problem, normal_index, truth_class
from .model import AnomalyModel
from .reasons import normal_references
from .scoring import Calibration, Scoring
from .training import Training, prepare

ALL_EQUAL = (
    "The scores cannot tell the rows apart: all are equal, so none is flagged. "
    "Use columns in which the rows differ."
)


@dataclass(frozen=True)
class Fit:
    """A model, with all that its training can show. The model itself keeps none of the rest."""

    model: AnomalyModel
    estimator: Any
    training: Training
    # For each row of the table.
    scores: np.ndarray
    cautions: list[str]
    notes: list[str]

    @property
    def training_scores(self) -> np.ndarray:
        return finished_training_scores(self.training, self.scores, self.estimator.training_scores_)

    def with_threshold(self, threshold: float) -> "Fit":
        return replace(self, model=self.model._with_threshold(threshold))


class AnomalyLearner(Learner):
    """Takes its estimator's arguments, and these:

    Parameters
    ----------
    known_normal : KnownNormal, Table or float
        A column of labels, a table of rows, or a share of the class's normal rows to reveal.
    normal_value : str
        The class value that means normal; by default, the most frequent.
    use_columns : dict of str to bool
        Overrides the guess of whether to use a column.
    preprocessors
        Applied to the chosen columns, before the add-on's own preparation.
    """

    _estimator_class: ClassVar[type[Scorer]]
    _default_name: ClassVar[str]

    def __init__(
        self,
        *args: Any,
        known_normal: Any = None,
        normal_value: str | None = None,
        use_columns: Mapping[str, bool] | None = None,
        preprocessors: Any = None,
        **params: Any,
    ) -> None:
        super().__init__(preprocessors)
        self.params = self._estimator_class(*args, **params).get_params(deep=False)
        is_table = isinstance(known_normal, Table)
        self.known_normal = KnownRows(known_normal) if is_table else known_normal
        self.normal_value = normal_value
        self.use_columns = use_columns
        self.name = self._default_name

    def __init_subclass__(cls) -> None:
        """Show the estimator's arguments in help() and in editors."""
        if "_estimator_class" in vars(cls):
            parameters = dict(inspect.signature(cls._estimator_class).parameters)
            for base in cls.__mro__[: cls.__mro__.index(AnomalyLearner) + 1]:
                own = inspect.signature(base.__init__).parameters  # type: ignore[misc]
                parameters |= {name: p for name, p in own.items() if p.kind is p.KEYWORD_ONLY}
            cls.__signature__ = inspect.Signature(list(parameters.values()))
            cls.__doc__ = cls.__doc__ or f"`{cls._estimator_class.__name__}` for Orange tables."

    def _reprable_items(self) -> Any:
        for name, parameter in self.__signature__.parameters.items():
            value = self.params[name] if name in self.params else getattr(self, name)
            if not self._reprable_omit_param(name, parameter.default, value):
                yield name, parameter.default, value

    def incompatibility_reason(self, domain: Domain) -> str | None:
        """Such data still gets a model and scores; only testing it is refused."""
        return class_problem(domain)

    def __call__(
        self, data: Table, progress_callback: Callable[[float], Any] | None = None
    ) -> AnomalyModel:
        def report(done: float | None) -> None:
            if progress_callback and done is not None:
                progress_callback(done)

        with listening(report):
            fit = self._fit(data)
        report(1)
        if message := misread_message(fit.training.uses):
            warnings.warn(message, stacklevel=2)
        return fit.model

    def _source(self) -> Source | None:
        return as_source(self.known_normal, self.normal_value)

    def _prepare(self, table: Table, estimator: Scorer, **options: Any) -> Training:
        return prepare(
            table,
            estimator,
            self._source(),
            preprocessors=self.active_preprocessors,
            use_columns=self.use_columns,
            **options,
        )

    def _train(self, table: Table, estimator: Any) -> Training:
        """Prepare the table and fit the estimator to it."""
        raise NotImplementedError

    def _threshold(self, estimator: Any, scores: np.ndarray) -> float:
        """The model's threshold, given the finished scores of the training rows."""
        return estimator.threshold_

    def _stages(self, fit: Fit) -> list[Stage]:
        return fit.estimator._stages()

    def _fit(self, table: Table) -> Fit:
        estimator = clone(self._estimator_class(**self.params))
        with portion(0, 0.9):
            training = self._train(table, estimator)
        own = estimator.training_scores_
        ceiling = max(float(own.max()), estimator.threshold_)
        spread = float(np.ptp(own)) or 1.0
        scoring = Scoring(training.preparation, estimator._for_scoring(), ceiling, spread)

        scores = training.per_table_row(own)
        unscored = np.isnan(scores) & ~training.prepared.empty
        if unscored.any():
            with portion(0.9, 1):
                scores[unscored] = estimator.outlier_score(training.prepared.X[unscored])
        scores = scoring.finished(scores, training.prepared)
        trained_on = finished_training_scores(training, scores, own)
        threshold = self._threshold(estimator, trained_on)

        normal = training.X[(trained_on <= max(threshold, trained_on.min())) | training.X_known]
        class_var = truth_class(table.domain)
        model = AnomalyModel(
            replace(scoring, preparation=training.preparation.with_typical(normal)),
            threshold,
            Calibration.fitted(trained_on),
            normal_references(normal),
            class_var,
            normal_index(table, self.normal_value) if class_var else 0,
        )
        model.name = self.name
        if class_var is None:
            model._unsuitable_class = table.domain.class_vars

        cautions = [*training.cautions, *getattr(estimator, "cautions_", ())]
        if np.nanmax(scores, initial=-np.inf) == np.nanmin(scores, initial=np.inf):
            cautions.insert(0, ALL_EQUAL)
        notes = [*filter(None, [estimator.approximation_]), *training.notes]
        return Fit(model, estimator, training, scores, cautions, notes)


def finished_training_scores(training: Training, scores: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The scores of the estimator's rows: the table's as finished, then those from outside."""
    return np.r_[scores[training.rows], own[len(training.rows) :]]
