"""Learners that need no labels. Given `known_normal`, they train on those rows alone."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from Orange.data import Table

from .. import estimators
from ..columns.encoding.preparation import EncodingOptions
from ..columns.roles.labels import Source
from ..estimators.heaps import LARGEST_HEAP
from ..estimators.progress import progress_range
from ..estimators.unexpected.cells import CellModel
from ..model.cell_layout import CellLayout
from ..model.scorers.cells import CellScorer
from ..model.scorers.money import MoneyScorer
from ..training.fit import Scoring, method_scorer
from ..training.learner import EstimatorLearner
from ..training.one_class import OneClassLearner, with_shared_causes
from ..training.table import Features, Training, check_table

# Automatic checks each column against the others in a table of up to this many.
MOST_IN_CONTEXT = 50
# In accounts, rent and salaries lie far from the other rows and are in order. There the context
# leads, and distance counts this much.
BESIDE_MONEY = 0.4
ONE_SIDED = (
    "A linear or polynomial kernel finds only rows with low values. "
    "Use the RBF kernel to find unusual rows in every direction."
)


class DetectorLearner(OneClassLearner, EstimatorLearner):
    """The base of the learners around a detector that needs no labels."""

    # Methods that rescale every column would blow up a category's faded columns.
    _category_columns: ClassVar[bool] = True

    def _features(self, table: Table) -> Features:
        # To these methods, any small group that lies apart is anomalous.
        encoding = EncodingOptions(self._category_columns, stray_share=LARGEST_HEAP)
        return replace(super()._features(table), encoding=encoding)

    def _check(self, table: Table) -> None:
        check_table(table, self.new_estimator() if self.known_normal is None else None)

    def _scoring(self, training: Training) -> Scoring:
        return Scoring.of(self.new_estimator().fit(training.X))


class SVMLearner(DetectorLearner):
    """The base of the one-class SVM learners."""

    def _training(
        self, table: Table, chosen: Features, source: Source | None, dismissed: np.ndarray | bool
    ) -> Training:
        training = super()._training(table, chosen, source, dismissed)
        if self.params["kernel"] == "rbf":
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
    """`StandardOCSVM` for Orange tables.

    >>> from Orange.data import Table
    >>> StandardOCSVMLearner(nu=0.1)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.StandardOCSVM
    _default_name = "Standard OCSVM"


class RobustOCSVMLearner(SVMLearner):
    """`RobustOCSVM` for Orange tables.

    >>> from Orange.data import Table
    >>> RobustOCSVMLearner(lam=1.0)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.RobustOCSVM
    _default_name = "Robust OCSVM"


class EtaOCSVMLearner(SVMLearner):
    """`EtaOCSVM` for Orange tables.

    >>> from Orange.data import Table
    >>> EtaOCSVMLearner(beta=0.9)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.EtaOCSVM
    _default_name = "Eta OCSVM"


class AutoDetectorLearner(DetectorLearner):
    """`AutoDetector` for Orange tables. A value that is wrong for its context adds to the score.

    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> [column.name for column in AutoDetectorLearner()(iris).annotate(iris).domain.metas]
    ['Outlier score', 'Outlier']
    """

    _estimator_class = estimators.AutoDetector
    _default_name = "Automatic"

    def _features(self, table: Table) -> Features:
        limit = self._estimator_class.max_rows, MOST_IN_CONTEXT
        return replace(super()._features(table), cell_limit=limit)

    def _scoring(self, training: Training) -> Scoring:
        with progress_range(0, 0.7):
            marked = training.preparation.ready_scaled
            scoring = Scoring.of(self.new_estimator().fit(training.X, ready_scaled=marked))
        if training.cells.shape[1] < 2:
            return scoring
        layout = CellLayout(training.preparation.encoders)
        matrix = layout.matrix(training.cells)
        with progress_range(0.7, 0.85):
            model = CellModel.fitted(matrix, layout.sizes, layout.checked(None), layout.mask(None))
        with progress_range(0.85, 1):
            money = MoneyScorer.beside(model, layout)
            cells = CellScorer(model) if money else CellScorer.beside_a_method(model)
            weight = BESIDE_MONEY if money else 1.0
            scores = weight * scoring.scores + cells.bonus(matrix)
            scores = sum((scorer.bonus(layout, matrix) for scorer in money), scores)
        method = replace(method_scorer(scoring.estimator.score_function_, scores), weight=weight)
        scoring = replace(scoring, scorers=(method, cells, *money), scores=scores)
        return with_shared_causes(scoring, training, self._natural_break(training, scoring))


class KNNLearner(DetectorLearner):
    """`KNN` for Orange tables.

    >>> from Orange.data import Table
    >>> KNNLearner(n_neighbors=10)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.KNN
    _default_name = "k-NN"


class LOFLearner(DetectorLearner):
    """`LOF` for Orange tables.

    >>> from Orange.data import Table
    >>> LOFLearner(n_neighbors=10)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.LOF
    _default_name = "LOF"


class COFLearner(DetectorLearner):
    """`COF` for Orange tables.

    >>> from Orange.data import Table
    >>> COFLearner(n_neighbors=10)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.COF
    _default_name = "COF"


class INFLOLearner(DetectorLearner):
    """`INFLO` for Orange tables.

    >>> from Orange.data import Table
    >>> INFLOLearner(n_neighbors=10)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.INFLO
    _default_name = "INFLO"


class LoOPLearner(DetectorLearner):
    """`LoOP` for Orange tables.

    >>> from Orange.data import Table
    >>> LoOPLearner(n_neighbors=10)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.LoOP
    _default_name = "LoOP"


class HBOSLearner(DetectorLearner):
    """`HBOS` for Orange tables.

    >>> from Orange.data import Table
    >>> HBOSLearner(n_bins=8)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.HBOS
    _default_name = "HBOS"
    _category_columns = False


class CBLOFLearner(DetectorLearner):
    """`CBLOF` for Orange tables.

    >>> from Orange.data import Table
    >>> CBLOFLearner(n_clusters=3)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.CBLOF
    _default_name = "CBLOF"


class LDCOFLearner(DetectorLearner):
    """`LDCOF` for Orange tables.

    >>> from Orange.data import Table
    >>> LDCOFLearner(n_clusters=3)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.LDCOF
    _default_name = "LDCOF"


class IsolationForestLearner(DetectorLearner):
    """`IsolationForest` for Orange tables.

    >>> from Orange.data import Table
    >>> IsolationForestLearner(n_estimators=20)(Table("iris")).score(Table("iris")).shape
    (150,)
    """

    _estimator_class = estimators.IsolationForest
    _default_name = "Isolation Forest"
    _category_columns = False
