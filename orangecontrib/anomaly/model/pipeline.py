"""From a table to outlier scores: prepare, score and finish."""

import uuid
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from Orange.data import Table

from ..columns.preparation import Preparation, Prepared
from ..estimators.active.lessons import Lessons
from ..estimators.blocks import RowFunction
from ..estimators.contract import apply_function
from ..estimators.corrections import Corrections
from .context import CellLayout, Context


@dataclass(frozen=True)
class Review:
    """What one review makes of the scores before it."""

    lessons: Lessons
    corrections: Corrections


@dataclass(frozen=True, eq=False)
class Pipeline:
    """The prepared columns' score, raised for values unlike any seen in training.

    Estimators differ in what they make of inf, or of a new category; this step does not. The
    analyst's answers have the last word.
    """

    preparation: Preparation
    function: RowFunction
    # The top and the range of the function's training scores.
    ceiling: float
    spread: float
    corrections: Corrections | None = None
    # Equality must survive saving, or Orange would not recognise the model's own columns.
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    context: Context | None = None
    reviews: tuple[Review, ...] = ()

    def __call__(self, table: Table) -> np.ndarray:
        return self.scores(self.prepared(table))

    def prepared(self, table: Table) -> Prepared:
        return self.preparation.apply(table, cells=self.context is not None)

    def unfinished(
        self, X: np.ndarray, cells: np.ndarray, own: np.ndarray | None = None
    ) -> np.ndarray:
        """The function's values, which may be at hand as `own`, and what the context adds."""
        own = apply_function(self.function, X) if own is None else own
        if self.context is None:
            return own
        return own + self.context.bonus(CellLayout(self.preparation).matrix(cells))

    def scores(self, prepared: Prepared, at_hand: np.ndarray | None = None) -> np.ndarray:
        """`at_hand` has the unfinished scores of the rows that a fit has scored already."""
        scores = np.full(len(prepared.X), np.nan) if at_hand is None else at_hand.copy()
        wanted = np.isnan(scores) & ~prepared.empty
        if wanted.any():
            rows = slice(None) if wanted.all() else wanted
            scores[rows] = self.unfinished(prepared.X[rows], prepared.cells[rows])
        lift = np.minimum(prepared.novelty, 1) * np.maximum(self.ceiling - scores, 0)
        scores = scores + lift + self.novelty_bonus(prepared.novelty)
        if self.corrections is not None:
            scores = self.corrections.apply(prepared.identity, scores)
        for review in self.reviews:
            scores = review.lessons(prepared.X, np.nan_to_num(scores))
            scores = review.corrections.apply(prepared.identity, scores)
        return np.where(prepared.empty, np.nan, scores)

    def followed_by(self, review: Review) -> Self:
        return replace(self, reviews=(*self.reviews, review), token=uuid.uuid4().hex)

    def novelty_bonus(self, novelty: np.ndarray) -> np.ndarray:
        # Two logarithms keep even 1e300 within sight of the other scores on a plot.
        return self.spread * np.log1p(np.log1p(novelty))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pipeline) and self.token == other.token

    def __hash__(self) -> int:
        return hash(self.token)
