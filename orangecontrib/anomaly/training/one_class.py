"""Learners that model normal rows alone: the whole table, or its known-normal rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from Orange.data import Table

from ..answers.records import Answer
from ..columns.roles.labels import Source
from ..estimators.progress import progress_range
from ..estimators.svm.one_class import BOUNDARY, BOUNDARY_SCORE
from ..estimators.threshold import BREAK, FALSE_ALARM_RATE, Cut, conformal_threshold
from ..model.pipeline import Pipeline, saturation_of, threshold_for
from ..model.scorers.base import Scorer
from ..model.scorers.shared_cause import SharedCauseScorer
from .fit import Fit, Scoring, novelty_scorer
from .folds import FOLDS, known_folds
from .learner import AnomalyLearner
from .table import Features, Training, prepare


class OneClassLearner(AnomalyLearner):
    """A learner that models normal rows alone.

    Given `known_normal`, it trains on those rows, and sets its threshold by cross-validation.

    Parameters
    ----------
    false_alarm_rate : float
        With `contamination="break"`, the share of normal rows that may be flagged.
    """

    def __init__(
        self, *args: Any, false_alarm_rate: float = FALSE_ALARM_RATE, **arguments: Any
    ) -> None:
        super().__init__(*args, **arguments)
        self.false_alarm_rate = false_alarm_rate

    def cut(self, fit: Fit) -> float:
        """Its threshold for a fit that may have been made with another."""
        return self._threshold(fit.training, fit.model.pipeline.scorers, fit.training_scores)

    def _threshold(
        self, training: Training, scorers: Sequence[Scorer], scores: np.ndarray
    ) -> float:
        """`scores` are those of the rows that were trained on."""
        if self.params["contamination"] == BOUNDARY:
            return BOUNDARY_SCORE
        rule = Cut.of(self.params["contamination"], self.false_alarm_rate)
        return cut_for(training, scorers, rule, scores)

    def _natural_break(self, training: Training, scoring: Scoring) -> float:
        """Where the scores so far break off, whichever threshold the user has chosen."""
        rule = Cut.of(BREAK, self.false_alarm_rate)
        return cut_for(training, scoring.scorers, rule, scoring.scores)

    @property
    def _prepared_at(self) -> float:
        return 0.1 if self.known_normal is None else 0.7

    def _check(self, table: Table) -> None:
        """Refuses at once what would be refused after long work."""
        raise NotImplementedError

    def _scoring(self, training: Training) -> Scoring:
        raise NotImplementedError

    def _training(
        self, table: Table, chosen: Features, source: Source | None, dismissed: np.ndarray | bool
    ) -> Training:
        return prepare(table, chosen, source, dismissed, without_labels=True)

    def _prepare(self, table: Table, dismissed: np.ndarray) -> Training:
        self._check(table)
        chosen, source = self._features(table), self.source()
        with progress_range(0, 0.1 if source else 1):
            training = self._training(table, chosen, source, dismissed)
        if source is None:
            return training
        with progress_range(0.1, 1):
            return replace(training, held_out=self._held_out(training, chosen))

    def _held_out(self, training: Training, chosen: Features) -> np.ndarray | None:
        """The preparation is refitted too, so that a category can be new to a fold."""
        scores = np.full(len(training.X), np.nan)
        for number, fold in enumerate(known_folds(training)):
            with progress_range(number / FOLDS, (number + 1) / FOLDS), progress_range(0, 0):
                rest = self._training(fold.table, chosen, fold.source, False)
                scoring = self._scoring(rest)
                scorers = *scoring.scorers, novelty_scorer(scoring, rest.preparation)
                pipeline, unit = Pipeline(rest.preparation, scorers), saturation_of(scorers) or 1
                scores[fold.is_held] = np.concatenate([*map(pipeline, fold.held)]) / unit
        return None if np.isnan(scores).all() else scores

    def _fit(self, training: Training, verdicts: np.ndarray, absent: Sequence[Answer]) -> Scoring:
        scoring = self._scoring(training)
        return replace(scoring, cut=partial(self._threshold, training, scoring.scorers))


def with_shared_causes(scoring: Scoring, training: Training, floor: float) -> Scoring:
    """Keeps one flagged category from filling the top of the list, in data of unknown rows."""
    if training.X_known.any():
        return scoring
    is_category = np.array([bool(e.categories) for e in training.preparation.encoders])
    scorer = SharedCauseScorer.fitted(training.cells, is_category, scoring.scores, floor)
    if scorer is None:
        return scoring
    scores = scorer.scores(training.cells, scoring.scores)
    return replace(scoring, scorers=(*scoring.scorers, scorer), scores=scores)


def cut_for(training: Training, scorers: Sequence[Scorer], rule: Cut, scores: np.ndarray) -> float:
    """A model scores the normal rows that it has seen too low, so held-out scores come first."""
    held_out = training.held_out_scores(saturation_of(scorers))
    if held_out is None:
        return threshold_for(scorers, rule, scores)
    cut = partial(conformal_threshold, rate=rule.value) if rule.rule == BREAK else rule.threshold
    # Where many rows are equal, a slight difference between the fits must not flag them all.
    return max(cut(held_out), cut(scores))
