"""One table under review: its first ranking, and the model after any answers."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from Orange.data import Table

from ..answers.finder import RowFinder
from ..answers.records import ANOMALY
from ..columns.preparation import Prepared
from ..estimators.active.search import Answered, Round, Search
from ..estimators.calibration import Calibration
from ..estimators.corrections import Corrections
from ..estimators.progress import portion
from ..estimators.questions import Analyst
from ..estimators.threshold import threshold_for_share
from ..model.pipeline import Review
from .fit import Fit


@dataclass(frozen=True)
class Reviewed(Fit):
    # The table's rows to ask about next, the best first.
    questions: np.ndarray
    # What was said of each of its rows, by label or by answer: NORMAL, ANOMALY or unknown.
    given: np.ndarray
    # What a column answered, by row and in the order of asking.
    simulated: dict[int, bool]
    # How many rows from outside the table taught the model.
    outside: int


@dataclass(frozen=True)
class Session:
    """Holds all that stays the same from one answer to the next."""

    first: Fit
    seed: int = 0

    @cached_property
    def finder(self) -> RowFinder:
        return RowFinder(self.first.training.table)

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.first.scores))

    @cached_property
    def _prepared(self) -> Prepared:
        return self.first.model.pipeline.prepared(self.first.training.table)

    @cached_property
    def _identity(self) -> np.ndarray:
        return self._prepared.identity

    @cached_property
    def _search(self) -> Search:
        X, fixed = self._prepared.X, self.first.model.pipeline.preparation.ready_scaled
        X = X if len(self._rows) == len(X) else X[self._rows]
        return Search(X, self.first.scores[self._rows], fixed, self.seed)

    def taught(
        self,
        given: np.ndarray,
        skipped: np.ndarray,
        outside: list[tuple[Table, np.ndarray]],
        truth: np.ndarray | None = None,
        budget: int = 0,
    ) -> Reviewed:
        """`outside` has further rows, with masks of their anomalies. `truth` plays the analyst."""
        search, rows, own = self._search, self._rows, given[self._rows]
        labelled = np.flatnonzero(~np.isnan(own))
        answers = dict(zip(labelled.tolist(), (own[labelled] == ANOMALY).tolist(), strict=True))
        answered, identities = self._outside(outside)
        count, asked = len(answered.X), {}
        if truth is not None:
            is_open = ~(search.settled(answers) | skipped[rows] | np.isnan(truth[rows]))
            with portion(0, 0.9):
                analyst = Analyst((truth[rows] == ANOMALY).__getitem__, budget)
                asked = search.asking(analyst, answered.joined(search.answered(answers)), is_open)
        answers |= asked
        answered = answered.joined(search.answered(answers))
        identities = np.vstack([identities, self._identity[rows[list(answers)]]])
        with portion(0.9 * (truth is not None), 1):
            last = search.round(answered, ~(search.settled(answers) | skipped[rows]))
        fit = self._finished(last, answered, identities) if last.lessons else self.first
        simulated, given = {int(rows[at]): said for at, said in asked.items()}, given.copy()
        given[list(simulated)] = list(simulated.values())
        details = {"given": given, "simulated": simulated, "outside": count}
        return Reviewed(**vars(fit), questions=rows[last.questions], **details)  # type: ignore[arg-type]

    def _outside(self, parts: list[tuple[Table, np.ndarray]]) -> tuple[Answered, np.ndarray]:
        pipeline = self.first.model.pipeline
        answered, identities = self._search.answered({}), self._identity[:0]
        for table, anomaly in parts:
            prepared = pipeline.prepared(table)
            own, filled = (prepared.X, pipeline.scores(prepared), anomaly), ~prepared.empty
            answered = answered.joined(Answered(*(part[filled] for part in own)))
            identities = np.vstack([identities, prepared.identity[filled]])
        return answered, identities

    def _finished(self, last: Round, answered: Answered, identities: np.ndarray) -> Fit:
        """It starts from the share that the first ranking flagged, and stands by every answer."""
        assert last.lessons is not None
        first, rows = self.first, self._rows
        share = float(np.mean(first.scores[rows] > first.model.threshold))
        threshold = last.threshold(threshold_for_share(last.scores, share), answered)
        own = last.lessons(answered.X, answered.first_scores)
        corrections = Corrections.of(identities, own, answered.anomaly, threshold)
        scores = first.scores.copy()
        scores[rows] = last.scores
        scores = np.where(np.isnan(scores), np.nan, corrections.apply(self._identity, scores))
        model = copy.copy(first.model)
        model.pipeline = model.pipeline.followed_by(Review(last.lessons, corrections))
        model.threshold, model.calibration = threshold, Calibration.fitted(scores[rows])
        model.quality, model.profile = None, model.profile and model.profile.with_scores(scores)
        return replace(first, model=model, scores=scores, training_scores=scores[rows])
