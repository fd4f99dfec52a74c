"""From a fitted estimator to a model."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..answers.records import ANOMALY
from ..columns.labels import normal_index, truth_class
from ..estimators.calibration import Calibration
from ..estimators.corrections import Corrections
from ..estimators.progress import portion
from ..estimators.unexpected.peers import Grouping
from ..model.anomaly_model import AnomalyModel
from ..model.context import CellLayout
from ..model.pipeline import Pipeline
from ..model.profile import Profile
from ..model.quality import FlagQuality
from ..model.swaps import normal_references
from .training import Training

ALL_EQUAL = (
    "The scores cannot tell the rows apart: all are equal, so none is flagged. "
    "Use columns in which the rows differ."
)


@dataclass(frozen=True)
class Fit:
    """A model, with all that its training can show. The model itself keeps none of the rest."""

    model: AnomalyModel
    estimator: Any
    training: Training
    # For each row of the table, and for each of the estimator's rows.
    scores: np.ndarray
    training_scores: np.ndarray
    cautions: list[str]
    notes: list[str]

    def with_threshold(self, threshold: float) -> Self:
        return replace(self, model=self.model.with_threshold(threshold))


def finished_fit(
    estimator: Any, training: Training, given: np.ndarray, normal_value: str | None, name: str
) -> Fit:
    """`given` has the user's answer for each row of the table; any model stands by those."""
    pipeline = Pipeline(
        training.preparation, estimator.score_function_, 0, 1, context=training.context
    )
    with portion(0, 0.8):
        own = pipeline.unfinished(training.X, training.cells, estimator.training_scores_)
    ceiling, spread = max(float(own.max()), estimator.threshold_), float(np.ptp(own)) or 1.0
    pipeline, prepared = replace(pipeline, ceiling=ceiling, spread=spread), training.prepared
    if training.context is None:
        prepared = replace(prepared, cells=prepared.cells[:, :0])
    scores = pipeline.scores(prepared, training.per_table_row(own))
    # Known-normal rows from outside the table come last.
    trained_on = np.r_[scores[training.rows], own[len(training.rows) :]]
    threshold = estimator.cut(trained_on)

    answered = ~np.isnan(given) & ~prepared.empty
    if answered.any():
        rows, anomaly = prepared.identity, given[answered] == ANOMALY
        corrections = Corrections.of(rows[answered], scores[answered], anomaly, threshold)
        pipeline = replace(pipeline, corrections=corrections)
        scores = np.where(prepared.empty, np.nan, corrections.apply(rows, scores))

    trained_on[: len(training.rows)] = scores[training.rows]
    normal = training.X[(trained_on <= max(threshold, trained_on.min())) | training.X_known]
    class_var = truth_class(training.table.domain)
    quality = None
    if hasattr(estimator, "quality_"):
        curves = estimator.quality_, estimator.fresh_quality_
        quality = FlagQuality.of(curves, scores, training.known)
    model = AnomalyModel(
        replace(pipeline, preparation=training.preparation.with_typical(normal)),
        threshold,
        Calibration.fitted(trained_on),
        normal_references(normal),
        class_var,
        normal_index(training.table, normal_value) if class_var else 0,
        name,
        quality,
        _peers(training),
        Profile.of(training.preparation, training.table, in_training=True).with_scores(scores),
    )
    cautions = [*training.cautions, *getattr(estimator, "cautions_", ())]
    if np.nanmax(scores, initial=-np.inf) == np.nanmin(scores, initial=np.inf):
        cautions.insert(0, ALL_EQUAL)
    notes = [*filter(None, [estimator.approximation_]), *training.notes]
    return Fit(model, estimator, training, scores, trained_on, cautions, notes)


def _peers(training: Training) -> tuple[Grouping, ...]:
    if not training.cells.shape[1]:
        return ()
    layout = CellLayout(training.preparation)
    return layout.peers(training.cells, *layout.masks(training.check, training.given))
