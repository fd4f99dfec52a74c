"""The Orange learner around an estimator."""

import copy
import inspect
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table
from sklearn.base import clone

from ..answers.finder import RowFinder
from ..answers.ledger import Ledger
from ..answers.records import NORMAL, Answer
from ..columns.choice import Overrides, misread_message
from ..columns.labels import KnownRows, Source, as_source, class_problem
from ..estimators.checks import DataError
from ..estimators.contract import OutlierEstimator
from ..estimators.progress import listening, portion
from ..model.anomaly_model import AnomalyModel
from .fit import Fit, finished_fit
from .training import Training, prepare


class AnomalyLearner(Learner):
    """Takes its estimator's arguments, and these:

    Parameters
    ----------
    known_normal : KnownNormal, Table or float
        A column of labels, a table of rows, or a share of the class's normal rows to reveal.
    normal_value : str
        The class value that means normal; by default, the most frequent.
    use_columns : dict
        Overrides guesses: True, False, or the role "amount", "category" or "time" for a column.
    preprocessors
        Applied to the chosen columns, before the add-on's own preparation.
    """

    _estimator_class: ClassVar[type[OutlierEstimator]]
    _default_name: ClassVar[str]
    # The share of the progress bar at which the estimator is fitted.
    _fitted_at: ClassVar[float] = 0.9

    def __init__(
        self,
        *args: Any,
        known_normal: Any = None,
        normal_value: str | None = None,
        use_columns: Overrides | None = None,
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
        # From review. They find their rows by value.
        self.answers: Sequence[Answer] = ()
        self.absent_answers_teach = True
        # Never features, like the column of known-normal rows.
        self.label_columns: Sequence[str] = ()

    def __init_subclass__(cls) -> None:
        """Show the estimator's arguments in help() and in editors."""
        if "_estimator_class" in vars(cls):
            parameters = dict(inspect.signature(cls._estimator_class).parameters)
            for base in cls.__mro__[: cls.__mro__.index(AnomalyLearner) + 1]:
                own = inspect.signature(base.__init__).parameters  # type: ignore[misc]
                leading = {
                    n: p for n, p in list(own.items())[1:] if p.kind is p.POSITIONAL_OR_KEYWORD
                }
                trailing = {name: p for name, p in own.items() if p.kind is p.KEYWORD_ONLY}
                parameters = leading | parameters | trailing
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

        learner = self
        if _is_being_tested():
            if problem := self.incompatibility_reason(data.domain):
                raise DataError(problem)
            # A row that a training fold lacks may be a test row.
            learner = copy.copy(self)
            learner.absent_answers_teach = False
        with listening(report):
            fit = learner.train(data)
        report(1)
        if message := misread_message(fit.training.uses):
            warnings.warn(message, stacklevel=2)
        return fit.model

    def source(self) -> Source | None:
        return as_source(self.known_normal, self.normal_value)

    def new_estimator(self) -> Any:
        return clone(self._estimator_class(**self.params))

    def train(self, table: Table) -> Fit:
        """The model, with all that a widget shows of its training."""
        estimator, ledger = self.new_estimator(), Ledger.of(RowFinder(table), self.answers)
        given = self._given(table, ledger)
        with portion(0, 0.1):
            training = self._prepare(table, estimator, trusted=given == NORMAL)
        if self.absent_answers_teach:
            training = replace(training, absent=ledger.absent)
        with portion(0.1, self._fitted_at):
            training = self._fit(estimator, training, given)
        with portion(self._fitted_at, 1):
            fit = finished_fit(estimator, training, given, self.normal_value, self.name)
        fit.model.learner = self
        return fit

    def _given(self, table: Table, ledger: Ledger) -> np.ndarray:
        """What the user has said of each row: NORMAL, ANOMALY or unknown."""
        return ledger.verdicts

    def _label_columns(self) -> list[str]:
        return list(self.label_columns)

    def _overrides(self, table: Table) -> Overrides:
        return self.use_columns or {}

    def _prepare(self, table: Table, estimator: Any, **options: Any) -> Training:
        return prepare(
            table,
            estimator,
            self.source(),
            preprocessors=self.active_preprocessors,
            use_columns=self._overrides(table),
            label_columns=self._label_columns(),
            **options,
        )

    def _fit(self, estimator: Any, training: Training, given: np.ndarray) -> Training:
        """Fit the estimator, and return `training` with any further notes."""
        raise NotImplementedError


def _is_being_tested() -> bool:
    """Orange's evaluation never asks `incompatibility_reason`, and takes flags for the class.

    It calls the learner and the model just as a script does, so only the stack can tell.
    """
    frames = traceback.walk_stack(None)
    return any(f.f_globals.get("__name__") == "Orange.evaluation.testing" for f, _ in frames)
