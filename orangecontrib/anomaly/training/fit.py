"""From fitted scorers to a model."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ..answers.records import ANOMALY
from ..columns.encoding.preparation import Preparation
from ..columns.roles.labels import normal_index, truth_class
from ..estimators.blocks import RowFunction
from ..estimators.calibration import Calibration
from ..estimators.contract import OutlierEstimator
from ..estimators.progress import progress_range
from ..estimators.quality import QualityCurve
from ..estimators.sampling import evenly_spaced
from ..estimators.unexpected.peers import Grouping
from ..model.anomaly_model import AnomalyModel
from ..model.cell_layout import CellLayout
from ..model.pipeline import Pipeline, combined, saturation_of
from ..model.profile import Profile
from ..model.quality import FlagQuality
from ..model.scorers.base import Scorer
from ..model.scorers.method import MethodScorer, normal_references
from ..model.scorers.novelty import NoveltyScorer
from ..model.unchecked import LostColumns, Omissions, lost_columns
from ..model.verdicts import Verdicts
from .table import Training

# Reasons compare a row with this share of the lowest rows at most. A rare group just under the
# threshold would otherwise be compared with itself.
USUAL_SHARE = 0.95
# What is typical comes from this many rows at most.
SAMPLE_ROWS = 50_000
ALL_EQUAL = (
    "The scores cannot tell the rows apart: all are equal, so none is flagged. "
    "Use columns in which the rows differ."
)


@dataclass(frozen=True)
class Scoring:
    """What a learner has made of its training rows."""

    scorers: tuple[Scorer, ...]
    # Of the estimator's rows.
    scores: np.ndarray
    # Gives the threshold for the training rows' final scores.
    cut: Callable[[np.ndarray], float]
    estimator: Any = None
    # A new value lifts its row at least this high.
    least_ceiling: float = 0.0
    # The columns in which a new value counts, among the preparation's names; by default, all.
    novel_columns: Collection[int] | None = None
    # The columns whose reasons may cite peers, and those that may make the groups.
    peer_columns: tuple[Collection[str] | None, Collection[str] | None] = None, None
    # What a column answered when it played the analyst, by row of the table.
    simulated: dict[int, bool] = field(default_factory=dict)
    quality: tuple[QualityCurve, QualityCurve] | None = None
    cautions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # The columns that it could not check, besides those that it was not given.
    lost: LostColumns = ()
    model_class: type[AnomalyModel] = AnomalyModel

    @classmethod
    def of(cls, estimator: OutlierEstimator) -> Self:
        scorer = method_scorer(estimator.score_function_, estimator.training_scores_)
        scorer = replace(scorer, saturates_at=estimator.saturation_)
        parts = (scorer,), estimator.training_scores_, estimator.cut, estimator
        return cls(
            *parts, estimator.threshold_, notes=tuple(filter(None, [estimator.approximation_]))
        )


def novelty_scorer(scoring: Scoring, preparation: Preparation) -> NoveltyScorer:
    novel_columns = (
        range(len(preparation.names)) if scoring.novel_columns is None else scoring.novel_columns
    )
    ceiling = max(float(scoring.scores.max()), scoring.least_ceiling)
    return NoveltyScorer(
        ceiling, float(np.ptp(scoring.scores)) or 1.0, np.array(novel_columns, int)
    )


def method_scorer(function: RowFunction, training_scores: np.ndarray) -> MethodScorer:
    return MethodScorer(function, float(np.ptp(training_scores)) or 1.0)


@dataclass(frozen=True)
class Fit:
    """A model, with all that its training can show. The model itself keeps none of the rest."""

    model: AnomalyModel
    estimator: Any
    training: Training
    # For each row of the table, and for each row that counts towards the threshold.
    scores: np.ndarray
    training_scores: np.ndarray
    cautions: list[str]
    notes: list[str]
    # For each row of the table: whether the user, or a column in their place, has answered it.
    answered: np.ndarray

    @property
    def saturation(self) -> float | None:
        return saturation_of(self.model.pipeline.scorers)

    @property
    def held_out(self) -> np.ndarray | None:
        """The out-of-fold scores of the known-normal rows, if it was trained on those alone."""
        return self.training.held_out_scores(self.saturation)

    @property
    def omissions(self) -> Omissions:
        return self.model.omissions(self.training.table, self.scores)

    def with_threshold(self, threshold: float) -> Self:
        return replace(self, model=self.model.with_threshold(threshold))


def with_verdicts(
    pipeline: Pipeline,
    training: Training,
    scores: np.ndarray,
    verdicts: np.ndarray,
    threshold: float,
) -> tuple[Pipeline, np.ndarray]:
    """The pipeline and the table's scores, with each answered row on its side of the threshold."""
    table, rows = training.table, np.flatnonzero(~np.isnan(verdicts + scores))
    if not len(rows):
        return pipeline, scores
    columns, anomaly = training.identifying_columns, verdicts[rows] == ANOMALY
    overruling = Verdicts.of(table[rows], columns, scores[rows], anomaly, threshold)
    scores = overruling.apply(table, scores) if overruling else scores
    return replace(pipeline, verdicts=overruling), scores


def finished_fit(
    scoring: Scoring, training: Training, verdicts: np.ndarray, normal_value: str | None, name: str
) -> Fit:
    """`verdicts` has the user's answer for each row of the table; the model keeps to those."""
    preparation, prepared, table = training.preparation, training.prepared, training.table
    novelty = novelty_scorer(scoring, preparation)
    scores = training.per_table_row(scoring.scores)
    if (unscored := np.isnan(scores) & ~prepared.empty).any():
        with progress_range(0, 0.8):
            scores[unscored] = combined(scoring.scorers, prepared.where(unscored))
    scores = novelty.score(prepared, scores)
    # Known-normal rows from outside the table come last.
    outside = scoring.scores[len(training.rows) :]
    trained_on = np.r_[scores[training.counted], outside]
    threshold, verdicts = scoring.cut(trained_on), verdicts.copy()
    verdicts[list(scoring.simulated)] = list(scoring.simulated.values())
    pipeline = Pipeline(preparation, (*scoring.scorers, novelty))
    pipeline, scores = with_verdicts(pipeline, training, scores, verdicts, threshold)

    trained_on, of_X = (np.r_[scores[rows], outside] for rows in (training.counted, training.rows))
    normal = _some(training.X, (of_X <= max(threshold, of_X.min())) | training.X_known)
    usual = of_X <= max(min(threshold, np.quantile(of_X, USUAL_SHARE)), of_X.min())
    domain = table.domain
    class_var = domain.class_var if domain.has_continuous_class else truth_class(domain)
    profile = Profile.of(preparation, table, in_training=True).with_scores(scores)
    model = scoring.model_class(
        replace(pipeline, preparation=preparation.with_typical(normal)),
        threshold,
        Calibration.fitted(trained_on),
        normal_references(_some(training.X, usual | training.X_known)),
        class_var,
        normal_index(table, normal_value) if truth_class(domain) else 0,
        name,
        FlagQuality.of(scoring.quality, scores, training.known) if scoring.quality else None,
        _peers(training, *scoring.peer_columns),
        replace(profile, lost=(*scoring.lost, *lost_columns(table, training.uses))),
    )
    cautions = [*training.cautions, *scoring.cautions]
    if np.nanmax(scores, initial=-np.inf) == np.nanmin(scores, initial=np.inf):
        cautions.insert(0, ALL_EQUAL)
    notes = [*scoring.notes, *training.notes]
    answered = ~np.isnan(verdicts)
    return Fit(model, scoring.estimator, training, scores, trained_on, cautions, notes, answered)


def _some(X: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return X[evenly_spaced(np.flatnonzero(chosen), SAMPLE_ROWS)]


def _peers(
    training: Training, checked: Collection[str] | None, within: Collection[str] | None
) -> tuple[Grouping, ...]:
    if not training.cells.shape[1]:
        return ()
    layout = CellLayout(training.preparation.encoders)
    # A reason's counts must be those that anyone would find, copies included.
    outside = training.cells[len(training.rows) :]
    is_whole = training.counted.sum() == len(training.rows)
    cells = (
        training.cells if is_whole else np.r_[training.prepared.cells[training.counted], outside]
    )
    masks = layout.citable(checked), layout.mask(within)
    preparation = training.preparation
    currency = preparation.currency_place if preparation.mixes_currencies else None
    return layout.peers(cells, *masks, currency)
