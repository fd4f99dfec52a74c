"""A table's rows ranked by a model or by a column of scores."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Table, Variable
from Orange.preprocess.transformation import Normalizer, Transformation

from ..estimators.checks import DataError
from ..estimators.progress import portion
from .columns import added
from .columns.choice import AMOUNT, ColumnUse
from .columns.features import role_of
from .columns.reading import all_variables, find
from .drift import drift_warning
from .kinds import Kind, kinds_of
from .model import FLAG_VALUES, AnomalyModel, flags, model_behind
from .profile import Profile
from .quality import TableQuality
from .reasons import Reason
from .results import ranked, ranks_of
from .stored import Stored

ROWS_A_BATCH = 500
MOST_EXPLAINED = 10_000
MOST_REASONS = 3


@dataclass(frozen=True)
class Ranking:
    table: Table
    scores: np.ndarray
    model: AnomalyModel | None
    # Without a model: the score as derived from the user's column.
    variable: Variable | None = None
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    # By row. Filled as rows are flagged, so that moving the threshold repeats no work.
    reasons: dict[int, list[Reason]] = field(default_factory=dict)

    @cached_property
    def quality(self) -> TableQuality | None:
        return self.model.quality.on(self.scores) if self.model and self.model.quality else None

    def annotated(self, threshold: float) -> Table:
        if self.model:
            table = self.model.with_threshold(threshold).annotate(self.table, self.scores)
        else:
            above = Above(self.variable, threshold)
            flag = added.marked(DiscreteVariable(added.FLAG, FLAG_VALUES, compute_value=above))
            columns = [(self.variable, self.scores), (flag, flags(self.scores, threshold))]
            present = self.variable in self.table.domain
            table = added.with_columns(
                self.table, columns[present:], drop=(added.REASON, added.KIND)
            )
        return ranked(table, self.ranks)

    @cached_property
    def order(self) -> np.ndarray:
        """Row indices, the highest score first and unknown scores last."""
        return np.argsort(-self.scores, kind="stable")

    @cached_property
    def ranks(self) -> np.ndarray:
        return ranks_of(self.scores)

    def flagged(self, threshold: float) -> np.ndarray:
        return self.order[: np.count_nonzero(self.scores > threshold)]

    def explained(self, rows: np.ndarray) -> dict[int, list[Reason]]:
        assert self.model is not None
        new = [row for row in rows.tolist() if row not in self.reasons]
        for start in range(0, len(new), ROWS_A_BATCH):
            batch = new[start : start + ROWS_A_BATCH]
            with portion(start / len(new), (start + len(batch)) / len(new)):
                found = self.model.explain(self.table[batch], MOST_REASONS)
            self.reasons.update(zip(batch, found, strict=True))
        return {row: self.reasons[row] for row in rows.tolist()}

    def kinds(self, threshold: float) -> list[Kind]:
        """Of the flagged rows, or of as many as get reasons."""
        rows = self.flagged(threshold)[:MOST_EXPLAINED]
        if self._kinds.keys() != {len(rows)}:
            kinds = kinds_of(self.explained(rows))
            self._kinds.clear()
            self._kinds[len(rows)] = kinds
        return self._kinds[len(rows)]

    @cached_property
    def _kinds(self) -> dict[int, list[Kind]]:
        """The latest, by the number of rows."""
        return {}

    def uses(self) -> list[ColumnUse]:
        if self.model is None:
            return []
        preparation = self.model.pipeline.preparation
        roles = {encoder.variable.name: role_of(encoder) for encoder in preparation.readers}
        used = {var.name for var in self.model.columns}
        others = [var.name for var in all_variables(self.table.domain) if var.name not in used]
        return [
            *(
                ColumnUse(name, True, "used by the model", False, role=roles.get(name, AMOUNT))
                for name in sorted(used)
            ),
            *(ColumnUse(name, False, "not in the model", False) for name in others),
        ]


class Above(Stored, Transformation):
    """Computes `Outlier` from a column of scores."""

    def __init__(self, variable: Variable, threshold: float) -> None:
        super().__init__(variable)
        self.threshold = threshold

    def transform(self, c: np.ndarray) -> np.ndarray:
        return flags(c, self.threshold)

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) and self.threshold == getattr(other, "threshold", None)

    def __hash__(self) -> int:
        return hash((super().__hash__(), self.threshold))


def by_model(table: Table, model: object) -> Ranking:
    if not isinstance(model, AnomalyModel):
        raise DataError(
            "This model does not give outlier scores. Connect the Model output of a widget from "
            "the Anomaly category, or disconnect it and pick a column of scores."
        )
    scores, notes = model.score_with_notes(table)
    profile = Profile.of(model.pipeline.preparation, table)
    counts = int((scores > model.threshold).sum()), int((~np.isnan(scores)).sum())
    drift = drift_warning(model, profile, *counts)
    return Ranking(table, scores, model, notes=notes, cautions=[drift] if drift else [])


def by_column(table: Table, name: str | None, low_is_anomalous: bool) -> Ranking:
    """A score column of ours brings its model along."""
    if name is None:
        raise DataError("There are no scores. Connect a Model, or pick a numeric column of scores.")
    variable = find(table.domain, name)
    if variable is None or not variable.is_continuous:
        raise DataError(f"The data has no numeric column '{name}'. Pick another column of scores.")
    scores, model = table.get_column(variable).astype(float), model_behind(variable)
    if model is None and (low_is_anomalous or name != added.SCORE):
        sign = -1 if low_is_anomalous else 1
        signed = ContinuousVariable(added.SCORE, compute_value=Normalizer(variable, 0, sign))
        variable, scores = added.marked(signed), sign * scores
    blank = np.count_nonzero(np.isnan(scores))
    notes = [f"Rows with an unknown score, and so no flag: {blank:,}."] if blank else []
    # An infinite score ranks first, and leaves room for a threshold below it.
    return Ranking(table, np.clip(scores, -1e300, 1e300), model, variable, notes)


def guess_score_column(table: Table) -> str | None:
    named = [var for var in all_variables(table.domain) if "score" in var.name.lower()]
    candidates = [added.with_role(table.domain, added.SCORE), find(table.domain, added.SCORE)]
    return next((var.name for var in (*candidates, *named) if var and var.is_continuous), None)
