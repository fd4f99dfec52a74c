"""The learner that improves any first ranking with an analyst's answers."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np
from Orange.data import Table

from .. import estimators
from ..answers.ledger import Ledger
from ..answers.records import ANOMALY, NORMAL, Answer, salt_of
from ..answers.sheet import imported_answers
from ..answers.simulated import simulated_answers
from ..answers.teaching import prepared_answers
from ..columns.roles.labels import KnownAnomaly, KnownNormal, guess_known_anomaly, known_rows
from ..estimators.checks import DataError
from ..estimators.limits import check_setting
from ..estimators.progress import progress_range
from ..model.anomaly_model import AnomalyModel
from ..training.fit import Fit
from ..training.learner import AnomalyLearner, EstimatorLearner
from .detectors import AutoDetectorLearner
from .session import ReviewFit, Session
from .upstream import as_fit


class ActiveDetectorLearner(EstimatorLearner):
    """`ActiveDetector` for Orange tables. Known-normal rows count as answers.

    A row that the first ranking flags stays flagged, in any table, unless it is answered itself.

    Parameters
    ----------
    start : learner or model of this add-on
        Gives the first ranking, and the threshold; by default, Automatic.
    answers : Table
        Answered rows, as the Review widget sends them. They need not be in the data.
    known_anomalies : KnownAnomaly
        Rows already labelled as anomalies. By default, those with a value such as "fault" or
        "anomaly" in the `known_normal` column.
    feedback : KnownAnomaly or "class"
        Simulates an analyst: this column answers up to `budget` questions.

    Examples
    --------
    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> ActiveDetectorLearner(budget=5, feedback="class")(iris).score(iris).shape
    (150,)
    """

    _estimator_class = estimators.ActiveDetector
    _default_name = "Review"

    def __init__(
        self,
        *args: Any,
        start: AnomalyLearner | AnomalyModel | None = None,
        answers: Table | None = None,
        known_anomalies: KnownAnomaly | None = None,
        feedback: KnownAnomaly | str | None = None,
        **arguments: Any,
    ) -> None:
        super().__init__(*args, **arguments)
        self.start, self.sheet = start, answers
        self.known_anomalies, self.feedback = known_anomalies, feedback

    def train(self, table: Table) -> ReviewFit:
        with progress_range(0, 0.5):
            session = self.session(self.first_fit(table))
        with progress_range(0.5, 1):
            answers = [*self.imported(session), *self.answers]
            return self.taught(session, self.ledger(session.finder, answers))

    def first_fit(self, table: Table) -> Fit:
        if isinstance(self.start, AnomalyModel):
            return as_fit(self.start, table)
        settings = {name: self.params[name] for name in ("contamination", "random_state")}
        start = copy.copy(self.start) or AutoDetectorLearner(
            preprocessors=self.preprocessors, **settings
        )
        start.use_columns = {**(start.use_columns or {}), **(self.use_columns or {})}
        start.normal_value = self.normal_value or start.normal_value
        start.absent_answers_teach = self.absent_answers_teach
        labels = self.known_normal, self.known_anomalies, self.feedback
        named = (label.column for label in labels if isinstance(label, KnownNormal | KnownAnomaly))
        start.label_columns = [*start.label_columns, *self.label_columns, *named]
        return start.train(table)

    def session(self, first: Fit) -> Session:
        return Session(first, self.params["random_state"])

    def teaching_columns(self, session: Session) -> dict[str, str]:
        """The columns that the model learns from an answered row, with their roles."""
        return session.teaching

    def imported(self, session: Session) -> list[Answer]:
        table, teaching = session.first.training.table, self.teaching_columns(session)
        return imported_answers(table, self.sheet, teaching, salt_of(self.answers))

    def _check_testable(self, data: Table) -> None:
        super()._check_testable(data)
        if self.absent_answers_teach and self.sheet is not None:
            raise DataError(
                "An answer about a row that a fold lacks may be about a test row. To test this "
                "learner, give it absent_answers_teach=False."
            )

    def taught(
        self, session: Session, ledger: Ledger, held: np.ndarray | bool = False
    ) -> ReviewFit:
        """`held` marks further rows that stay flagged until they are judged."""
        training = session.first.training
        verdicts, outside = self._labels(training.table)
        said = ledger.verdicts
        verdicts = np.where(np.isnan(said), verdicts, said)
        settled = ~np.isnan(ledger.codes) & np.isnan(said)
        absent = ledger.absent if self.absent_answers_teach else []
        if earlier := prepared_answers(
            absent, training.preparation, training.table, session.finder
        ):
            outside.append((earlier.rows, earlier.anomaly))
        truth = None
        if self.feedback:
            check_setting("budget", self.params["budget"])
            truth = simulated_answers(training.table, self.feedback, self.normal_value)
        fit = session.taught(verdicts, settled, outside, truth, self.params["budget"], held)
        model = copy.copy(fit.model)
        model.name, model.learner = self.name, self
        return replace(fit, model=model)

    def _labels(self, table: Table) -> tuple[np.ndarray, list[tuple[Table, np.ndarray]]]:
        """What columns say of the table's rows, and known-normal rows from outside it."""
        verdicts, outside = np.full(len(table), np.nan), []
        if source := self.source():
            known, others = known_rows(source, table)
            verdicts[known] = NORMAL
            if others is not None:
                outside.append((others, np.zeros(len(others), bool)))
        labelled = self.known_anomalies or guess_known_anomaly(source, table)
        if labelled and labelled.values:
            verdicts[labelled.read(table)[0]] = ANOMALY
        return verdicts, outside
