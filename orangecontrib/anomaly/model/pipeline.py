"""From a table to outlier scores and their reasons."""

import pickle
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NoReturn

import numpy as np
from Orange.data import Table

from ..columns.encoding.preparation import Preparation
from ..columns.encoding.prepared import PreparedRows
from ..estimators.threshold import BREAK, Cut
from .inspection import Inspection
from .reasons import Reason
from .scorers.base import Explainer, Scorer
from .verdicts import Verdicts


def combined(scorers: Sequence[Scorer], prepared: PreparedRows) -> np.ndarray:
    """The scores after all these scorers in turn; unknown for a row with no values."""
    scores, filled = np.full(len(prepared), np.nan), prepared.where(~prepared.empty)
    if len(filled):
        running = np.zeros(len(filled))
        for scorer in scorers:
            running = scorer.score(filled, running)
        scores[~prepared.empty] = running
    return scores


def saturation_of(scorers: Sequence[Scorer]) -> float | None:
    """The score that far rows crowd under, if there is one."""
    saturation = None
    for scorer in scorers:
        saturation = scorer.saturation(saturation)
    return saturation


def threshold_for(scorers: Sequence[Scorer], cut: Cut, scores: np.ndarray) -> float:
    """The threshold that a rule gives for scores from these scorers."""
    for scorer in scorers if cut.rule == BREAK else ():
        if (known := scorer.natural_break(scores)) is not None:
            return known
    threshold = cut.threshold(scores, saturation_of(scorers))
    # Answers may put the scores on another scale.
    if cut.rule != BREAK or any(scorer.follows_answers for scorer in scorers):
        return threshold
    return max([threshold, *(scorer.ordinary_score for scorer in scorers)])


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Prepares the columns, lets each scorer have its say, and then applies the answers."""

    preparation: Preparation
    scorers: tuple[Scorer, ...]
    verdicts: Verdicts | None = None
    # Equality must survive saving, or Orange would not recognise the model's own columns.
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __call__(self, table: Table) -> np.ndarray:
        """For Orange's conversions, which pass slices. Scores that need neighbours are unknown."""
        if self.reads_neighbours:
            return np.full(len(table), np.nan)
        return self.scores(table, self.prepared(table))

    @property
    def reads_neighbours(self) -> bool:
        return any(scorer.reads_neighbours for scorer in self.scorers)

    def prepared(self, table: Table) -> PreparedRows:
        return self.preparation.apply(table, cells=any(s.reads_cells for s in self.scorers))

    def scores(self, table: Table, prepared: PreparedRows) -> np.ndarray:
        scores = combined(self.scorers, prepared)
        return self.verdicts.apply(table, scores) if self.verdicts else scores

    def scores_before_feedback(self, table: Table) -> np.ndarray | None:
        """None unless a review has taught it, and kept the scale of its scores."""
        for at, scorer in enumerate(self.scorers):
            if scorer.follows_answers:
                first = scorer.before_answers(Pipeline(self.preparation, self.scorers[:at]))
                return first(table) if first else None
        return None

    def explain(self, inspection: Inspection) -> list[list[Reason]]:
        """The last scorer speaks first, and asks those before it about the rows it leaves."""
        before = np.zeros(len(inspection.prepared))
        explainer: Explainer = _no_reasons
        for scorer in self.scorers:
            after = scorer.score(inspection.prepared, before)
            explainer = partial(
                scorer.explain, inspection, scores=(before, after), earlier=explainer
            )
            before = after
        return [list(map(_as_evidence, row)) for row in explainer(np.arange(len(before)))]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pipeline) and self.token == other.token

    def __hash__(self) -> int:
        return hash(self.token)

    def __reduce__(self) -> NoReturn:
        """Reached only if `storage` is not loaded. A plain pickle would hold values of rows."""
        raise pickle.PicklingError(
            "The format for saving models is not loaded. Import orangecontrib.anomaly.learners, "
            "and save the model again."
        )


def _no_reasons(rows: np.ndarray) -> list[list[Reason]]:
    return [[] for _ in rows]


def _as_evidence(reason: Reason) -> Reason:
    """Drops what was expected of a value that is as expected, since that explains nothing."""
    return reason if reason.word else replace(reason, expected=None, range=None, usual=())
