"""What all learners share."""

import inspect
import traceback
import warnings
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table
from sklearn.base import clone

from ..answers.finder import RowFinder
from ..answers.ledger import Ledger
from ..answers.records import NORMAL, Answer
from ..answers.teaching import as_preprocessed
from ..columns.roles.choice import Overrides, misread_message
from ..columns.roles.labels import KnownNormal, KnownRows, Source, as_source, class_problem
from ..estimators.checks import DataError
from ..estimators.contract import OutlierEstimator
from ..estimators.progress import listening, progress_range
from ..model.anomaly_model import AnomalyModel
from ..model.kept_scores import KeptScores
from .fit import Fit, Scoring, finished_fit
from .table import Features, Training, check_table, prepare


class AnomalyLearner(Learner):
    """The base of all learners. Each takes its method's arguments, and these:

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
    absent_answers_teach : bool
        Whether answers teach when their rows are not in the data. In cross-validation they must
        not, since such a row may be a test row.
    """

    _default_name: ClassVar[str]

    def __init__(
        self,
        *,
        known_normal: Any = None,
        normal_value: str | None = None,
        use_columns: Overrides | None = None,
        preprocessors: Any = None,
        absent_answers_teach: bool = True,
    ) -> None:
        super().__init__(preprocessors)
        self.params: dict[str, Any] = {}
        is_table = isinstance(known_normal, Table)
        self.known_normal = KnownRows(known_normal) if is_table else known_normal
        self.normal_value = normal_value
        self.use_columns = use_columns
        self.name = self._default_name
        self.answers: Sequence[Answer] = ()
        self.absent_answers_teach = absent_answers_teach
        # Never features, like the column of known-normal rows.
        self.label_columns: Sequence[str] = ()

    def __init_subclass__(cls) -> None:
        """Show all the arguments in help() and in editors."""
        parameters = cls._method_parameters()
        for base in cls.__mro__[: cls.__mro__.index(AnomalyLearner) + 1]:
            _, *declared = inspect.signature(base.__init__).parameters.values()  # type: ignore[misc]
            leading = {p.name: p for p in declared if p.kind is p.POSITIONAL_OR_KEYWORD}
            parameters = (
                leading | parameters | {p.name: p for p in declared if p.kind is p.KEYWORD_ONLY}
            )
        cls.__signature__ = inspect.Signature(list(parameters.values()))

    @classmethod
    def _method_parameters(cls) -> dict[str, inspect.Parameter]:
        return {}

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

        if _is_being_tested():
            self._check_testable(data)
        with listening(report):
            fit = self.train(data)
        report(1)
        if message := misread_message(fit.training.uses):
            warnings.warn(message, stacklevel=2)
        if not fit.model.reads_neighbours:
            fit.model.kept_scores = KeptScores.of(fit.model.pipeline, data, fit.scores)
        return fit.model

    def _check_testable(self, data: Table) -> None:
        if problem := self.incompatibility_reason(data.domain):
            raise DataError(problem)

    def source(self) -> Source | None:
        return as_source(self.known_normal, self.normal_value)

    def train(self, table: Table) -> Fit:
        """The model, with all that a widget shows of its training."""
        ledger = self.ledger(RowFinder(table), self.answers)
        verdicts = self._verdicts(table, ledger)
        with progress_range(0, self._prepared_at):
            training = self._prepare(table, verdicts == NORMAL)
        with progress_range(self._prepared_at, 0.9):
            scoring = self._fit(
                training, verdicts, ledger.absent if self.absent_answers_teach else []
            )
        with progress_range(0.9, 1):
            fit = finished_fit(scoring, training, verdicts, self.normal_value, self.name)
        fit.model.learner = self
        return fit

    @property
    def _prepared_at(self) -> float:
        """The share of the progress bar that comes before the fit."""
        return 0.1

    def ledger(self, finder: RowFinder, answers: Sequence[Answer]) -> Ledger:
        """In a fold, answers that came without ids may have to pass a preprocessor first."""
        ledger = Ledger.of(finder, answers)
        if self.absent_answers_teach or any(len(case.rows) for case in ledger.cases):
            return ledger
        return Ledger.of(
            finder, as_preprocessed([a for a in answers if "ids" not in a], finder.table)
        )

    def _verdicts(self, table: Table, ledger: Ledger) -> np.ndarray:
        """What the user has said of each row: NORMAL, ANOMALY or unknown."""
        return ledger.verdicts

    def _label_columns(self) -> list[str]:
        source = self.source()
        return [*self.label_columns, *([source.column] if isinstance(source, KnownNormal) else [])]

    def _features(self, table: Table) -> Features:
        labels, preprocessors = self._label_columns(), self.active_preprocessors
        return Features.chosen(table, labels, self.use_columns, preprocessors)

    def _prepare(self, table: Table, dismissed: np.ndarray) -> Training:
        raise NotImplementedError

    def _fit(self, training: Training, verdicts: np.ndarray, absent: Sequence[Answer]) -> Scoring:
        """`absent` are the answers that teach although the table lacks their rows."""
        raise NotImplementedError


class EstimatorLearner(AnomalyLearner):
    """A learner around one of the estimators, whose arguments it takes."""

    _estimator_class: ClassVar[type[OutlierEstimator]] = OutlierEstimator

    def __init__(self, *args: Any, **arguments: Any) -> None:
        names = [name for name in self._method_parameters() if name in arguments]
        settings = {name: arguments.pop(name) for name in names}
        super().__init__(**arguments)
        self.params = self._estimator_class(*args, **settings).get_params(deep=False)

    @classmethod
    def _method_parameters(cls) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(cls._estimator_class).parameters)

    def new_estimator(self) -> Any:
        return clone(self._estimator_class(**self.params))

    def _prepare(self, table: Table, dismissed: np.ndarray) -> Training:
        check_table(table, self.new_estimator())
        return prepare(table, self._features(table), self.source(), dismissed)


def _is_being_tested() -> bool:
    """Orange's evaluation never asks `incompatibility_reason`, and takes flags for the class.

    It calls the learner and the model just as a script does, so only the stack can tell.
    """
    frames = traceback.walk_stack(None)
    return any(f.f_globals.get("__name__") == "Orange.evaluation.testing" for f, _ in frames)
