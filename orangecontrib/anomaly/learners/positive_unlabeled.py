"""Learners from known-normal and unlabeled rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from .. import estimators
from ..answers.ledger import Ledger
from ..answers.records import ANOMALY, Answer
from ..answers.simulated import simulated_answers
from ..answers.teaching import prepared_answers
from ..columns.roles.choice import choose_columns
from ..columns.roles.labels import (
    DEFAULT_REVEALED,
    KnownAnomaly,
    RevealedShare,
    Source,
    guess_known_anomaly,
)
from ..estimators.contract import OutlierEstimator, apply_function
from ..estimators.pu.cautions import UNREPRESENTATIVE
from ..model.anomaly_model import AnomalyModel
from ..model.classifier import OrangeClassifier, unusable_base
from ..training.fit import Scoring, method_scorer
from ..training.learner import AnomalyLearner, EstimatorLearner
from ..training.table import Features, Training, check_rows


def cautions_for(source: Source, estimator: Any) -> tuple[str, ...]:
    """Rows that are revealed from the class are a random draw, and so represent it."""
    is_random = isinstance(source, RevealedShare)
    return tuple(c for c in estimator.cautions_ if not (is_random and c == UNREPRESENTATIVE))


def has_learnt_from_answers(model: AnomalyModel | None) -> bool:
    """Self-Learning is fitted anew with the answers; a review adds a scorer or overrules rows."""
    if model is None:
        return False
    learner, pipeline = model.learner, model.pipeline
    is_refitted = isinstance(learner, BoostedPULearner) and (learner.feedback or learner.answers)
    return bool(
        is_refitted or pipeline.verdicts or any(s.follows_answers for s in pipeline.scorers)
    )


class PULearner(EstimatorLearner):
    """The base of the PU learners. Without `known_normal`, half of the normal class is revealed."""

    def source(self) -> Source:
        return super().source() or RevealedShare(DEFAULT_REVEALED, self.normal_value)

    def _features(self, table: Table) -> Features:
        choices = self._label_columns(), self.use_columns, self.active_preprocessors
        return Features.chosen(table, *choices, compared=self.source())

    def _fit(self, training: Training, verdicts: np.ndarray, absent: Sequence[Answer]) -> Scoring:
        estimator = self.new_estimator().fit(training.X, training.X_known)
        return replace(Scoring.of(estimator), cautions=cautions_for(self.source(), estimator))


class SelfLearningPULearner(PULearner):
    """`SelfLearningPU` for Orange tables. `classifier` may be an Orange learner.

    Parameters
    ----------
    known_anomalies : KnownAnomaly
        Rows already labelled as anomalies. By default, those with a value such as "fault" or
        "anomaly" in the `known_normal` column.

    Examples
    --------
    >>> from Orange.data import Table
    >>> SelfLearningPULearner(known_normal=0.5)(Table("iris")).score(Table("iris")).shape
    (150,)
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
        named = [self.known_anomalies.column] if self.known_anomalies else []
        return [*super()._label_columns(), *named]

    def teaching_columns(self, table: Table) -> dict[str, str]:
        """The columns that the model learns from an answered row, with their roles."""
        check_rows(len(table), "rows")
        uses = choose_columns(table, self._label_columns(), self.use_columns)
        return {use.name: use.role for use in uses if use.used}

    def _verdicts(self, table: Table, ledger: Ledger) -> np.ndarray:
        """An answer outranks a label."""
        verdicts = super()._verdicts(table, ledger)
        if labelled := self._labelled(table):
            verdicts[labelled.read(table)[0] & np.isnan(verdicts)] = ANOMALY
        return verdicts

    def _fit(
        self, training: Training, verdicts: np.ndarray, absent: Sequence[Answer], **options: Any
    ) -> Scoring:
        said, notes = verdicts[training.rows], []
        answers = {int(row): bool(said[row]) for row in np.flatnonzero(~np.isnan(said))}
        if labelled := self._labelled(training.table):
            options["reported"] = np.flatnonzero(labelled.read(training.table)[0][training.rows])
            notes.append(f"Rows where {labelled} are taken as known anomalies.")
        if earlier := prepared_answers(absent, training.preparation, training.table):
            options["earlier"] = earlier.X, earlier.anomaly
        estimator = self.new_estimator().fit(
            training.X, training.X_known, answers=answers, **options
        )
        # The estimator overrules all rows with an answered row's numbers. A table tells them apart.
        function, scores = estimator.learned_function_, estimator.training_scores_.copy()
        overruled = np.isin(scores, estimator.score_function_.corrections.scores)
        if overruled.any():
            scores[overruled] = apply_function(function, training.X[overruled])
        scoring = Scoring.of(estimator)
        return replace(
            scoring,
            scorers=(method_scorer(function, scores),),
            scores=scores,
            quality=(estimator.quality_, estimator.fresh_quality_),
            cautions=cautions_for(self.source(), estimator),
            notes=(*scoring.notes, *notes),
        )


class BoostedPULearner(SelfLearningPULearner):
    """`BoostedPU` for Orange tables.

    Parameters
    ----------
    feedback : KnownAnomaly or "class"
        Simulates an analyst: this column answers up to `budget` questions.

    Examples
    --------
    >>> from Orange.data import Table
    >>> BoostedPULearner(budget=5, feedback="class")(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.BoostedPU
    _default_name = "Boosted PU"

    def __init__(
        self, *args: Any, feedback: KnownAnomaly | str | None = None, **arguments: Any
    ) -> None:
        super().__init__(*args, **arguments)
        self.feedback = feedback

    def _label_columns(self) -> list[str]:
        named = [self.feedback.column] if isinstance(self.feedback, KnownAnomaly) else []
        return [*super()._label_columns(), *named]

    def _fit(
        self, training: Training, verdicts: np.ndarray, absent: Sequence[Answer], **options: Any
    ) -> Scoring:
        notes = []
        if self.feedback:
            truth = simulated_answers(training.table, self.feedback, self.normal_value)
            rows = training.rows[~training.known[training.rows]]
            if np.isnan(truth[rows]).any():
                # A blank cell cannot answer, so the budget goes to rows that are filled in.
                filled = rows[~np.isnan(truth[rows])]
                budget = self.new_estimator().budget_for(len(rows))
                drawn = np.random.default_rng(0).permutation(filled)[:budget]
                verdicts = verdicts.copy()
                verdicts[drawn] = truth[drawn]
                notes = [f"The answer column has blanks; {len(drawn):,} filled rows were used."]
            else:
                options["feedback"] = (truth[training.rows] == ANOMALY).__getitem__
        scoring = super()._fit(training, verdicts, absent, **options)
        answers = scoring.estimator.answers_.items()
        simulated = {int(training.rows[row]): anomaly for row, anomaly in answers}
        return replace(scoring, simulated=simulated, notes=(*scoring.notes, *notes))


class ConvexPULearner(PULearner):
    """`ConvexPU` for Orange tables.

    >>> from Orange.data import Table
    >>> ConvexPULearner(known_normal=0.5)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.ConvexPU
    _default_name = "Convex PU"


class SpyEMLearner(PULearner):
    """`SpyEM` for Orange tables.

    >>> from Orange.data import Table
    >>> SpyEMLearner(known_normal=0.5)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.SpyEM
    _default_name = "S-EM"


class LPULearner(PULearner):
    """`LPU` for Orange tables.

    >>> from Orange.data import Table
    >>> LPULearner(known_normal=0.5)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.LPU
    _default_name = "LPU"


class BaggingPULearner(PULearner):
    """`BaggingPU` for Orange tables.

    >>> from Orange.data import Table
    >>> BaggingPULearner(known_normal=0.5)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.BaggingPU
    _default_name = "Bagging PU"
