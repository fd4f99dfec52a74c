"""The Orange model that every learner returns. Widgets and the command see nothing behind it."""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Instance, Table, Variable
from Orange.data.util import SharedComputeValue, get_unique_names

from ..columns import added
from ..columns.encoding import conforming
from ..columns.formatting.wording import quoted
from ..columns.lookup import all_variables, find
from ..columns.roles.choice import AMOUNT, MONEY, ColumnUse
from ..estimators.calibration import Calibration
from ..estimators.checks import DataError, check_number
from ..estimators.threshold import Cut
from ..estimators.unexpected.peers import Grouping
from .drift import drift_warning
from .flag_columns import FLAG_VALUES, ComputeFlag, flags
from .inspection import Inspection
from .kept_scores import KeptScores
from .pipeline import Pipeline, combined, threshold_for
from .profile import Profile
from .quality import FlagQuality
from .reasons import Reason
from .scorers.base import Explainer
from .unchecked import ABSENT, Omissions


class AnomalyModel(Model):
    """Scores rows, and predicts the training class or, without a categorical one, `Outlier`.

    Of the class's values one is normal. A flagged row gets the first of the others, and those share
    the probability of an anomaly.

    Attributes
    ----------
    threshold : float
        Rows that score above it are flagged.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        threshold: float,
        calibration: Calibration,
        references: np.ndarray,
        class_var: Variable | None,
        normal_index: int,
        name: str,
        quality: FlagQuality | None,
        peers: tuple[Grouping, ...],
        profile: Profile,
    ) -> None:
        variables = conforming.matrix_variables(pipeline.preparation)
        flag = get_unique_names([var.name for var in variables], added.FLAG)
        if class_var is None:
            class_var = DiscreteVariable(flag, FLAG_VALUES)
        elif class_var.is_continuous:
            # Beside a numeric class, Predictions fails on any model that predicts categories.
            class_var = ContinuousVariable(flag, number_of_decimals=0)
        super().__init__(Domain(variables, class_var))
        self.pipeline, self.threshold, self.calibration = pipeline, threshold, calibration
        self.references, self.class_var, self.normal_index = references, class_var, normal_index
        self.name, self.quality, self.peers, self.profile = name, quality, peers, profile
        # For a Review downstream to refit in each fold. It is never saved.
        self.learner: Any = None
        # Nor are these.
        self.kept_scores: KeptScores | None = None

    @property
    def columns(self) -> list[Variable]:
        """The columns that the model reads."""
        return self.pipeline.preparation.variables

    @property
    def reads_neighbours(self) -> bool:
        """Whether a row's score depends on other rows, so that it must be given whole tables."""
        return self.pipeline.reads_neighbours

    @property
    def identifying_columns(self) -> tuple[Variable, ...]:
        """The columns by which it recognises answered rows. It can score without them."""
        return self.pipeline.verdicts.columns if self.pipeline.verdicts else ()

    @property
    def text_columns(self) -> list[Variable]:
        """The columns whose spellings and forms it checks, if a table has them."""
        return [var for scorer in self.pipeline.scorers for var in scorer.text_columns]

    @property
    def roles(self) -> dict[Variable, str]:
        """What it takes each column for, sparse ones aside."""
        return {encoder.variable: encoder.role for encoder in self.pipeline.preparation.readers}

    @property
    def decimal_marks(self) -> dict[str, str]:
        """By column of numbers that came as text in training: its decimal mark."""
        encoders = self.pipeline.preparation.readers
        return {encoder.variable.name: encoder.mark for encoder in encoders if encoder.mark}

    @property
    def money_column(self) -> str | None:
        encoders = self.pipeline.preparation.encoders
        return next((encoder.variable.name for encoder in encoders if encoder.is_money), None)

    @property
    def currency_columns(self) -> dict[str, str]:
        """By column of amounts: the column that has their currencies."""
        encoders = self.pipeline.preparation.readers
        return {encoder.variable.name: encoder.currency for encoder in encoders if encoder.currency}

    def money_at_stake(self, table: Table) -> np.ndarray:
        """How far each row's amount exceeds the expected one in size; unknown without money."""
        if self.money_column is None or not len(table):
            return np.full(len(table), np.nan)
        inspection, rows = self.inspect(table), np.arange(len(table))
        column = inspection.layout.place_of(self.money_column)
        offered = (scorer.amounts(inspection, rows) for scorer in self.pipeline.scorers)
        amounts = next(filter(None, offered), None) or [
            inspection.by_typical_or_peers(row, column) for row in rows.tolist()
        ]
        pairs = np.array([(amount.value, amount.expected) for amount in amounts], float)
        return np.abs(pairs[:, 0]) - np.abs(pairs[:, 1])

    def surprise(self, table: Table) -> np.ndarray:
        """The scores without the weight of money, and before any answers."""
        scorers = [scorer for scorer in self.pipeline.scorers if not scorer.weighs_importance]
        return combined(scorers, self.pipeline.prepared(table))

    def cut(self, cut: Cut, scores: np.ndarray) -> float:
        """The threshold that a rule gives for scores from this model."""
        return threshold_for(self.pipeline.scorers, cut, scores)

    def compares_by_ratio(self, column: str) -> bool:
        encoders = self.pipeline.preparation.encoders
        return any(e.compares_by_ratio for e in encoders if e.variable.name == column)

    def uses(self, table: Table) -> list[ColumnUse]:
        """What the model makes of each column of the table."""
        roles = {variable.name: role for variable, role in self.roles.items()}
        roles |= {self.money_column: MONEY} if self.money_column else {}
        used = {var.name for var in self.columns}
        others = [var.name for var in all_variables(table.domain) if var.name not in used]
        return [
            *(
                ColumnUse(name, True, "used by the model", False, role=roles.get(name, AMOUNT))
                for name in sorted(used)
            ),
            *(ColumnUse(name, False, "not in the model", False) for name in others),
        ]

    def score(self, table: Table) -> np.ndarray:
        """Each row's outlier score; unknown for a row with no values."""
        kept = self.kept_scores.scores_for(self.pipeline, table) if self.kept_scores else None
        return self.pipeline.scores(table, self.pipeline.prepared(table)) if kept is None else kept

    def score_with_notes(self, table: Table) -> tuple[np.ndarray, list[str]]:
        """The scores, and what the user should know about these rows."""
        prepared = self.pipeline.prepared(table)
        absent = self._absent_text_columns(table)
        notes = [f"Not in the data, and so not checked: {quoted(absent)}."] * bool(absent)
        return self.pipeline.scores(table, prepared), [*prepared.notes(), *notes]

    def omissions(self, table: Table, scores: np.ndarray) -> Omissions:
        """What it has not checked in a table with these scores."""
        unscored = int(np.isnan(scores).sum())
        if self.reads_neighbours:
            return Omissions(unscored)
        try:
            found = Omissions.of(self.pipeline.preparation, table, scores, self.profile.lost)
        except DataError:
            # The scores came down the wire, and some of their columns did not.
            return Omissions(unscored, dict(self.profile.lost))
        return Omissions(columns=dict.fromkeys(self._absent_text_columns(table), ABSENT)) + found

    def _absent_text_columns(self, table: Table) -> list[str]:
        return [var.name for var in self.text_columns if not find(table.domain, var.name)]

    def inspect(self, table: Table, most: int | None = None) -> Inspection:
        return Inspection(table, self.pipeline.preparation, self.peers, self.references, most)

    def explain(self, table: Table, most: int | None = 2) -> list[list[Reason]]:
        """For each row, its `most` strongest reasons, the strongest first."""
        return self.explainer(table, most)(np.arange(len(table))) if len(table) else []

    def explainer(self, table: Table, most: int | None = 2) -> Explainer:
        """Explains some of the table's rows at a time. Unlike slicing it, this suits any model."""

        def explain(rows: np.ndarray) -> list[list[Reason]]:
            found = self.pipeline.explain(self.inspect(table[rows], most))
            return [reasons[:most] for reasons in found]

        return explain

    def cell_errors(self, table: Table) -> dict[int, list[Reason]]:
        """By row: the cells that a scorer can show to be wrong, however low the row scores."""
        found: dict[int, list[Reason]] = {}
        for scorer in self.pipeline.scorers:
            for row, reasons in scorer.cell_errors(table).items():
                found.setdefault(row, []).extend(reasons)
        return found

    def expectations(self, row: Table) -> dict[str, Reason]:
        """For a one-row table, by column: what is expected, whether the value is odd or not."""
        inspection = self.inspect(row)
        found = [inspection.by_typical(0, column) for column in range(len(inspection.encoders))]
        for scorer in self.pipeline.scorers:
            found += scorer.expect(inspection, 0)
        return {reason.column: reason for reason in found}

    def revealed_by(self, table: Table) -> Self:
        """A saved model conceals codes and names. This one can name those that the table has."""
        changed, preparation = copy.copy(self), self.pipeline.preparation.revealed_by(table)
        scorers = tuple(scorer.revealed_by(table) for scorer in self.pipeline.scorers)
        changed.pipeline = replace(self.pipeline, preparation=preparation, scorers=scorers)
        return changed

    def profile_of(self, table: Table) -> Profile:
        return Profile.of(self.pipeline.preparation, table)

    def drift(self, new: Profile, flagged: int, scored: int) -> str | None:
        """A warning, if the data behind this profile has changed as a whole."""
        return drift_warning(self.profile, new, self.threshold, flagged, scored)

    def with_threshold(self, value: float) -> Self:
        """A model with the same scores, which flags those above `value`."""
        check_number("The threshold", value, -np.inf, np.inf)
        changed = copy.copy(self)
        changed.threshold = float(value)
        return changed

    def annotate(self, table: Table, scores: np.ndarray | None = None) -> Table:
        """The same rows, ids and columns, plus the metas `Outlier score` and `Outlier`.

        Pass this model's `scores` for the table to save working them out again.
        """
        scores = self.score(table) if scores is None else scores
        score = added.exact_variable(added.SCORE, ComputeScore(self))
        above = ComputeFlag(self.pipeline, self.threshold)
        flag = DiscreteVariable(added.FLAG, FLAG_VALUES, compute_value=above)
        columns = [
            (added.marked(score), scores),
            (added.marked(flag), flags(scores, self.threshold)),
        ]
        table = added.tidied(table)
        earlier = added.with_role(table.domain, added.SCORE)
        if earlier is not None and earlier.compute_value != score.compute_value:
            table = added.set_aside(table, earlier)
        return added.with_columns(
            table, columns, drop=(added.RANK, added.REASON, added.KIND, added.STAKE)
        )

    def __call__(self, data: Any, ret: int = Model.Value) -> Any:
        """A table is scored as it comes: Orange's conversion would blank what is new in it."""
        if not isinstance(data, Table | Instance):
            return super().__call__(data, ret)
        if isinstance(data, Instance):
            result = self(Table.from_list(data.domain, [data]), ret)
            return tuple(part[0] for part in result) if ret == Model.ValueProbs else result[0]
        values, probabilities = self.predict_storage(data)
        # A class other than the model's own is no obstacle to flagging rows.
        if data.domain.class_vars == self.domain.class_vars:
            mappers, sizes = self.get_backmappers(data)
            probabilities = self.backmap_probs(probabilities, sizes, mappers)
            values = self.backmap_value(values, probabilities, sizes, mappers)
        return (values, probabilities, (values, probabilities))[ret]

    def data_to_model_domain(self, data: Table, progress_callback: Callable | None = None) -> Table:
        """Unlike Orange's own, this refuses absent columns and keeps new categories."""
        return conforming.in_domain(data, self.domain, self.pipeline.preparation)

    def predict(self, X: np.ndarray | sp.spmatrix) -> Any:
        prediction = self.predict_storage(conforming.from_matrix(X, self.domain.attributes))
        return prediction if self.domain.has_discrete_class else prediction[0]

    def predict_storage(self, data: Table) -> tuple[np.ndarray, np.ndarray]:
        scores = self.score(data)
        anomaly = self.calibration.probability(scores, self.threshold)
        others = len(self.class_var.values) - 1 if self.class_var.is_discrete else 1
        probabilities = np.tile(anomaly[:, None] / others, others + 1)
        probabilities[:, self.normal_index] = 1 - anomaly
        first_other = float(self.normal_index == 0)
        return np.where(scores > self.threshold, first_other, self.normal_index), probabilities

    def __copy__(self) -> Self:
        """Left to itself, `copy` would go by way of the stored format."""
        twin = object.__new__(type(self))
        twin.__dict__ = dict(vars(self))
        return twin

    def __repr__(self) -> str:
        return f"AnomalyModel({self.name!r}, threshold={self.threshold:.6g})"


class ComputeScore(SharedComputeValue):
    """Computes `Outlier score`. It also carries the model to the widgets downstream."""

    InheritEq = True

    def __init__(self, model: AnomalyModel) -> None:
        super().__init__(model.pipeline)
        self.model = model

    def compute(self, data: Table, shared_data: np.ndarray) -> np.ndarray:
        return shared_data


def model_behind(variable: Variable) -> AnomalyModel | None:
    """The model that computed this score column, if it is one of ours."""
    value = variable.compute_value
    return value.model if isinstance(value, ComputeScore) else None
