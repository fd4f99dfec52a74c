"""Parts that formats 1 to 3 hold, as today's objects with the same scores."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from Orange.data import Variable
from scipy.special import logit

from ..columns.encoding.categories import Categories
from ..columns.encoding.encoder import EncodedColumn, Encoder
from ..columns.encoding.numbers import Numbers
from ..columns.encoding.preparation import Preparation
from ..columns.encoding.prepared import PreparedRows
from ..columns.encoding.times import Times
from ..columns.parsing.canonical import canonical
from ..columns.parsing.texts import Column
from ..estimators.blocks import Constant
from ..estimators.corrections import Corrections
from ..model.anomaly_model import AnomalyModel
from ..model.drift import FEW_ROWS
from ..model.pipeline import Pipeline
from ..model.profile import LEVELS, ColumnProfile, Profile
from ..model.scorers.base import Scorer
from ..model.scorers.feedback import FeedbackScorer
from ..model.scorers.method import MethodScorer
from ..model.scorers.novelty import NoveltyScorer


@dataclass(frozen=True)
class Dummies(Categories):
    """Format 1 had a row of numbers for each level, and a last one for a new value."""

    vectors: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def encode(self, column: Column) -> EncodedColumn:
        codes = self.read(column)
        # Blanks take the commonest value.
        rows = np.nan_to_num(codes).astype(int)
        novelty = (rows == len(self.levels)) * self.unseen_novelty
        return EncodedColumn(self.vectors[rows], novelty, np.isnan(codes), codes)

    def rare_count(self, code: int) -> int | None:
        """The counts were not kept: they are 1 for a typical value, and else 0."""
        return None if self.counts[code] else 0


@dataclass(frozen=True)
class ByEncodedRow(Scorer):
    """Up to format 3, an answer overruled every row that the model could not tell from its own."""

    corrections: Corrections
    novelty: NoveltyScorer
    with_cells: bool

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        # π stood for a blank, since NaN is not equal to itself.
        cells = np.nan_to_num(prepared.cells[:, : None if self.with_cells else 0], nan=np.pi)
        rows = np.column_stack([prepared.X, self.novelty.novelty(prepared), cells])
        return self.corrections.apply(rows, before)


class EarlierPreparation(NamedTuple):
    """An earlier preparation, with the columns in which a new value did not count."""

    preparation: Preparation
    muted: tuple[int, ...]


def _dummies(
    variable: Variable, levels: Any, vectors: np.ndarray, unseen_novelty: float, typical: Any
) -> Dummies:
    written, nothing = {canonical(text): text for text in typical}, np.empty(0)
    spellings = tuple(written.get(level, level) for level in levels)
    counts = np.isin(levels, list(written)) * 1
    parts = variable, levels, spellings, counts, nothing, nothing, unseen_novelty, (0, 0)
    return Dummies(*parts, vectors=vectors)


def _number(
    variable: Variable, centre: float, scale: float, median: float, reach: float, typical: Any
) -> Numbers:
    return Numbers(variable, None, (), 0.0, centre, scale, median, reach, typical=typical)


def _preparation(
    encoders: Any,
    sparse: Any = None,
    shift: Any = 0.0,
    safeguards: Any = (),
    filling: Any = None,
    muted: Any = (),
) -> EarlierPreparation:
    return EarlierPreparation(Preparation(encoders, sparse, shift, safeguards, filling), muted)


def _pipeline(
    preparation: EarlierPreparation,
    function: Any,
    ceiling: float,
    spread: float,
    corrections: Corrections | None,
    token: str,
    context: Scorer | None = None,
    reviews: Any = (),
) -> Pipeline:
    novel_columns = np.setdiff1d(np.arange(len(preparation.preparation.names)), preparation.muted)
    novelty = NoveltyScorer(ceiling, spread, novel_columns.astype(int))
    # Unexpected Values had a function that gave 0 to every row.
    method = None if context and isinstance(function, Constant) else MethodScorer(function, spread)
    scorers = [*filter(None, [method, context]), novelty]
    for feedback, overruling in [(None, corrections), *reviews]:
        scorers += [FeedbackScorer(feedback)] if feedback else []
        scorers += [ByEncodedRow(overruling, novelty, bool(context))] if overruling else []
    return Pipeline(preparation.preparation, tuple(scorers), None, token)


def _model(
    pipeline: Pipeline,
    threshold: float,
    calibration: Any,
    references: np.ndarray,
    class_var: Variable | None,
    normal_index: int,
    name: str,
    quality: Any = None,
    peers: Any = (),
    profile: Profile | None = None,
) -> AnomalyModel:
    if profile is None:
        scores = np.interp(logit(LEVELS), calibration.log_odds, calibration.scores)
        columns = tuple(map(_rough_profile, pipeline.preparation.readers))
        profile = Profile(columns, scores, counts_gaps=False)
    parts = pipeline, threshold, calibration, references, class_var, normal_index, name
    return AnomalyModel(*parts, quality, peers, profile)


def _rough_profile(encoder: Encoder) -> ColumnProfile:
    """Without a profile, a model knows a column's range about as well as from a few rows."""
    knots, new = np.empty(0), 0
    if isinstance(encoder, Numbers):
        (low, high), middle = encoder.typical, encoder.median
        middle = np.clip(np.exp(middle) if encoder.floor else middle, low, high)
        knots = np.interp(LEVELS, [0.05, 0.5, 0.95], [low, middle, high])
    elif isinstance(encoder, Categories):
        new = round(FEW_ROWS * (1 - encoder.unseen_novelty))
    knots = knots if knots.all() else knots[:0]
    return ColumnProfile(encoder.variable.name, FEW_ROWS, 0, 0, new, knots)


# By tag: what builds today's part. Its parameters have the stored names, so they must not change.
CONVERTERS: dict[str, Callable[..., Any]] = {
    "dummies": _dummies,
    "model": _model,
    "pipeline": _pipeline,
    "preparation": _preparation,
    "review": lambda lessons, corrections: (lessons, corrections),
    "standardised number": _number,
    "times": lambda variable, width=3: Times(variable),
}
