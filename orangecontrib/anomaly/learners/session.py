"""One table under review: its first ranking, and the model after any answers."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from Orange.data import Table

from ..answers.finder import RowFinder
from ..answers.records import ANOMALY
from ..answers.teaching import source_roles
from ..columns.encoding.prepared import PreparedRows
from ..estimators.active.search import AnsweredArrays, Search, SearchResult
from ..estimators.calibration import Calibration
from ..estimators.questions import Analyst
from ..estimators.threshold import threshold_for_share
from ..model.pipeline import Pipeline, combined
from ..model.scorers.feedback import FeedbackScorer
from ..model.scorers.unanswered import UnansweredScorer
from ..training.fit import Fit, with_verdicts

# In log-odds. Answers add no row to the flagged ones that is more likely normal than not.
EVEN_ODDS = 0.0


@dataclass(frozen=True)
class ReviewFit(Fit):
    """A fit after an analyst's answers, with the rows to ask about next."""

    # The table's rows to ask about next, the best first.
    questions: np.ndarray
    # What was said of each of its rows, by label or by answer: NORMAL, ANOMALY or unknown.
    verdicts: np.ndarray
    # What a column answered, by row and in the order of asking.
    simulated: dict[int, bool]
    # How many rows from outside the table taught the model.
    outside: int


@dataclass(frozen=True)
class Session:
    """One table under review. It holds all that stays the same from one answer to the next."""

    first: Fit
    seed: int = 0

    @cached_property
    def finder(self) -> RowFinder:
        return RowFinder(self.first.training.table)

    @cached_property
    def teaching(self) -> dict[str, str]:
        return source_roles(self.first.training.preparation, self.first.training.table)

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.first.scores))

    @cached_property
    def _prepared(self) -> PreparedRows:
        prepared = self.first.model.pipeline.prepared(self.first.training.table)
        return prepared.where(~np.isnan(self.first.scores))

    @cached_property
    def _search(self) -> Search:
        """It starts from the scores as they were before any answer overruled them."""
        pipeline, scores = self.first.model.pipeline, self.first.scores[self._rows]
        scores = combined(pipeline.scorers, self._prepared) if pipeline.verdicts else scores
        fixed, copies = pipeline.preparation.ready_scaled, self.finder.copy_groups[self._rows]
        return Search(self._prepared.X, scores, fixed, self.seed, copies)

    def taught(
        self,
        verdicts: np.ndarray,
        skipped: np.ndarray,
        outside: list[tuple[Table, np.ndarray]],
        truth: np.ndarray | None = None,
        budget: int = 0,
        held: np.ndarray | bool = False,
    ) -> ReviewFit:
        """`outside` has further rows, with masks of their anomalies. `truth` plays the analyst.

        The `skipped` rows are not asked about, and the `held` ones stay flagged unless judged.
        """
        rows, said, barred, analyst = self._rows, verdicts[self._rows], skipped[self._rows], None
        labelled = np.flatnonzero(~np.isnan(said))
        answers = dict(zip(labelled.tolist(), (said[labelled] == ANOMALY).tolist(), strict=True))
        if truth is not None:
            analyst = Analyst((truth[rows] == ANOMALY).__getitem__, budget)
            barred |= np.isnan(truth[rows])
        earlier = self._outside(outside)
        last = self._search.run(answers, analyst, earlier, barred)
        simulated, verdicts = (
            {int(rows[at]): word for at, word in last.asked.items()},
            verdicts.copy(),
        )
        verdicts[list(simulated)] = list(simulated.values())
        fit = self._finished(last, verdicts, held) if last.feedback_model else self.first
        fit = replace(fit, answered=fit.answered | ~np.isnan(verdicts))
        details = {"verdicts": verdicts, "simulated": simulated, "outside": len(earlier.X)}
        return ReviewFit(**vars(fit), questions=rows[last.questions], **details)  # type: ignore[arg-type]

    def _outside(self, parts: list[tuple[Table, np.ndarray]]) -> AnsweredArrays:
        pipeline, answered = self.first.model.pipeline, self._search.answered({})
        for table, anomaly in parts:
            prepared = pipeline.prepared(table)
            columns = prepared.X, combined(pipeline.scorers, prepared), anomaly
            answered = answered.joined(AnsweredArrays(*(part[~prepared.empty] for part in columns)))
        return answered

    def _finished(self, last: SearchResult, verdicts: np.ndarray, held: np.ndarray | bool) -> Fit:
        """It keeps the first ranking's threshold and flags, and keeps to every answer."""
        assert last.feedback_model is not None
        first, rows, model = self.first, self._rows, copy.copy(self.first.model)
        was_flagged, before = first.scores > model.threshold, self._search.first_scores
        same_share = threshold_for_share(last.scores, was_flagged[rows].mean())
        added_above = last.threshold(max(same_share, EVEN_ODDS))
        scorer = FeedbackScorer.fitted(
            last.feedback_model, before, last.scores, model.threshold, added_above
        )
        # What a review upstream overruled stays so, unless it is answered again here.
        upheld = rows[~np.isclose(first.scores[rows], before)]
        verdicts, scores = (
            np.where(np.isnan(verdicts) & held, ANOMALY, verdicts),
            first.scores.copy(),
        )
        verdicts[upheld] = np.where(np.isnan(verdicts), was_flagged, verdicts)[upheld]
        scores[rows] = scorer.placed(last.scores, before)
        taught = Pipeline(model.pipeline.preparation, (*model.pipeline.scorers, scorer))
        model.pipeline, scores = with_verdicts(
            taught, first.training, scores, verdicts, model.threshold
        )
        model.calibration = Calibration.fitted(scores[rows])
        model.quality, model.profile = None, model.profile.with_scores(scores)
        return replace(first, model=model, scores=scores, training_scores=scores[rows])


def keeping_flags(fit: Fit, first: Fit, verdicts: np.ndarray, held: np.ndarray) -> Fit:
    """A fit that flags all that the `first` does, and the `held` rows, unless they are judged."""
    model, training = copy.copy(fit.model), fit.training
    own = (s for s in model.pipeline.scorers if not s.follows_answers)
    kept = UnansweredScorer(first.model.pipeline, first.model.threshold, model.threshold)
    pipeline = Pipeline(model.pipeline.preparation, (*own, kept))
    scores = np.where(np.isnan(fit.scores), np.nan, pipeline(training.table))
    verdicts = np.where(np.isnan(verdicts) & held, ANOMALY, verdicts)
    model.pipeline, scores = with_verdicts(pipeline, training, scores, verdicts, model.threshold)
    trained_on = fit.training_scores.copy()
    trained_on[: training.counted.sum()] = scores[training.counted]
    details = fit.cautions, fit.notes, fit.answered
    return Fit(model, fit.estimator, training, scores, trained_on, *details)
