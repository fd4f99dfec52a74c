"""Learners that need no labels. Given `known_normal`, they train on those rows alone."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from Orange.data import Table

from .. import estimators
from ..estimators.progress import portion
from ..model.context import CellLayout, Context
from .base import AnomalyLearner
from .training import Training

# Automatic checks each column against the others in a table of up to this many.
MOST_IN_CONTEXT = 50
ONE_SIDED = (
    "A linear or polynomial kernel finds only rows with low values. "
    "Use the RBF kernel to find unusual rows in every direction."
)


class DetectorLearner(AnomalyLearner):
    # Methods that rescale every column would blow up a category's faded columns.
    _category_columns: ClassVar[bool] = True

    def _prepare(self, table: Table, estimator: Any, **options: Any) -> Training:
        known_only = self.known_normal is not None
        return super()._prepare(
            table, estimator, known_only=known_only, identity=self._category_columns, **options
        )

    def _fit(self, estimator: Any, training: Training, given: np.ndarray) -> Training:
        estimator.fit(training.X)
        return training


class SVMLearner(DetectorLearner):
    def _prepare(self, table: Table, estimator: Any, **options: Any) -> Training:
        training = super()._prepare(table, estimator, **options)
        if estimator.kernel == "rbf":
            return training
        # These kernels separate the rows from the origin, which must not lie among them.
        shift = 1 - training.X.min(axis=0)
        return replace(
            training,
            preparation=replace(training.preparation, shift=shift),
            prepared=replace(training.prepared, X=training.prepared.X + shift),
            X=training.X + shift,
            cautions=[*training.cautions, ONE_SIDED],
        )


class StandardOCSVMLearner(SVMLearner):
    _estimator_class = estimators.StandardOCSVM
    _default_name = "Standard OCSVM"


class RobustOCSVMLearner(SVMLearner):
    _estimator_class = estimators.RobustOCSVM
    _default_name = "Robust OCSVM"


class EtaOCSVMLearner(SVMLearner):
    _estimator_class = estimators.EtaOCSVM
    _default_name = "Eta OCSVM"


class AutoDetectorLearner(DetectorLearner):
    """`AutoDetector` for Orange tables. A value that is wrong for its context adds to the score."""

    _estimator_class = estimators.AutoDetector
    _default_name = "Automatic"
    _fitted_at = 0.7

    def _prepare(self, table: Table, estimator: Any, **options: Any) -> Training:
        most_cells = estimator.max_rows, MOST_IN_CONTEXT
        return super()._prepare(table, estimator, most_cells=most_cells, **options)

    def _fit(self, estimator: Any, training: Training, given: np.ndarray) -> Training:
        with portion(0, 0.8):
            estimator.fit(training.X, ready_scaled=training.preparation.ready_scaled)
        if training.cells.shape[1] < 2:
            return training
        layout = CellLayout(training.preparation)
        with portion(0.8, 1):
            context = Context.fitted(layout, training.cells, *layout.masks(None, None), alone=False)
        return replace(training, context=context)


class KNNLearner(DetectorLearner):
    _estimator_class = estimators.KNN
    _default_name = "k-NN"


class LOFLearner(DetectorLearner):
    _estimator_class = estimators.LOF
    _default_name = "LOF"


class COFLearner(DetectorLearner):
    _estimator_class = estimators.COF
    _default_name = "COF"


class INFLOLearner(DetectorLearner):
    _estimator_class = estimators.INFLO
    _default_name = "INFLO"


class LoOPLearner(DetectorLearner):
    _estimator_class = estimators.LoOP
    _default_name = "LoOP"


class HBOSLearner(DetectorLearner):
    _estimator_class = estimators.HBOS
    _default_name = "HBOS"
    _category_columns = False


class CBLOFLearner(DetectorLearner):
    _estimator_class = estimators.CBLOF
    _default_name = "CBLOF"


class LDCOFLearner(DetectorLearner):
    _estimator_class = estimators.LDCOF
    _default_name = "LDCOF"


class IsolationForestLearner(DetectorLearner):
    _estimator_class = estimators.IsolationForest
    _default_name = "Isolation Forest"
    _category_columns = False
