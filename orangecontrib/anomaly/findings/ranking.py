"""A table's rows ranked by a model or by a column of scores."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from Orange.data import DiscreteVariable, Table, Variable

from ..answers.records import ANSWERS, NORMAL
from ..audit.marks import Marks, audited_amount, marks_of
from ..columns import added
from ..columns.reading import as_labels, as_numbers, find
from ..columns.roles.choice import AMOUNT, MONEY, ColumnUse
from ..columns.roles.identifiers import rounding_warning
from ..columns.roles.totals import totals_note
from ..estimators.checks import DataError
from ..estimators.progress import progress_range
from ..model.anomaly_model import AnomalyModel
from ..model.flag_columns import FLAG_VALUES, Above, flags
from ..model.quality import TableQuality
from ..model.reasons import Reason
from ..model.scorers.base import Explainer
from ..model.unchecked import Omissions
from .currencies import Currencies
from .kinds import Kind, kinds_of
from .outputs import ranked, ranks_of
from .quantities import Quantity, quantities_of

ROWS_A_BATCH, STAKES_A_BATCH = 500, 5_000
MOST_EXPLAINED = 10_000
MOST_REASONS = 3
# The kind of a row that is not flagged is sought among this share of the rows, within limits.
RUNNERS_UP, FEWEST_RUNNERS_UP, MOST_RUNNERS_UP = 0.05, 30, 500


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
    # A mask of the rows that add up others. They have no score.
    totals: np.ndarray | None = None
    # The money at stake by row, filled like the reasons.
    stakes: dict[int, float] = field(default_factory=dict)
    # Whether the scores are those of Audit Tests.
    is_by_audit: bool = False
    # For a part of a log, which keeps its scores but not its model: that model's threshold.
    log_threshold: float | None = None
    # The same table as it was ranked before a review taught its model.
    unreviewed: "Ranking | None" = None
    # The rows that the chosen rule flags there. They stay listed until they are judged.
    held: np.ndarray | None = None

    @cached_property
    def marks(self) -> Marks | None:
        return marks_of(self.table)

    @cached_property
    def in_audit(self) -> np.ndarray:
        """A mask of the rows in the findings of Audit Tests."""
        return self.marks.is_listed if self.marks else np.zeros(len(self.table), bool)

    @cached_property
    def answers(self) -> np.ndarray:
        """Each row's code from a review before; unknown without one."""
        if (variable := added.added_column(self.table, added.ANSWER)) is None:
            return np.full(len(self.table), np.nan)
        codes = as_labels(variable, self.table.get_column(variable)).set_categories(ANSWERS).codes
        return np.where(codes < 0, np.nan, codes)

    @cached_property
    def known_scores(self) -> np.ndarray:
        return self.scores[~np.isnan(self.scores)]

    @cached_property
    def median_score(self) -> float:
        return float(np.median(self.known_scores))

    @cached_property
    def used_as_amounts(self) -> set[str]:
        return {use.name for use in self.uses() if use.used and use.role in (AMOUNT, MONEY)}

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        names = self.used_as_amounts
        if self.table.is_sparse():
            names = names & {variable.name for variable in self.table.domain.metas}
        return quantities_of(names, self.money_column, self.numbers, self.currencies_of)

    @cached_property
    def omissions(self) -> Omissions:
        if self.model is None:
            return Omissions(int(np.isnan(self.scores).sum()))
        return self.model.omissions(self.table, self.scores)

    def currencies_of(self, name: str | None) -> Currencies:
        """Those of a column's amounts. What a model takes for other numbers has none."""
        if name not in self._currencies:
            known = self.model.currency_columns if self.model else {}
            variable = find(self.table.domain, name) if name else None
            by = next((c for a, c in known.items() if find(self.table.domain, a) is variable), None)
            is_other = not by and name != self.money_column and name in self.used_as_amounts
            self._currencies[name] = Currencies.of(self.table, None if is_other else variable, by)
        return self._currencies[name]

    @cached_property
    def _currencies(self) -> dict[str | None, Currencies]:
        return {}

    @property
    def currencies(self) -> Currencies:
        """Those of the money."""
        return self.currencies_of(self.money_column)

    def numbers(self, name: str) -> np.ndarray:
        """A column as the model reads it; unknown in the rows without a score, such as totals."""
        if name not in self._numbers:
            variable = find(self.table.domain, name)
            if variable is None:
                raise DataError(f"The data has no column '{name}' to total. Pick another.")
            mark = self.model.decimal_marks.get(name) if self.model else None
            values = as_numbers(variable, self.table.get_column(variable), mark)
            self._numbers[name] = np.where(np.isnan(self.scores), np.nan, values)
        return self._numbers[name]

    @cached_property
    def _numbers(self) -> dict[str, np.ndarray]:
        return {}

    @cached_property
    def money_column(self) -> str | None:
        return money_column_in(self.table, self.model)

    @property
    def money(self) -> np.ndarray:
        assert self.money_column is not None
        return self.numbers(self.money_column)

    def money_at_stake(self, rows: np.ndarray) -> np.ndarray:
        """A row in a finding of Audit Tests has that finding's figure, and no other."""
        if self.marks:
            self.stakes.update(self.marks.listed["stake"][rows[self.in_audit[rows]]].to_dict())
        if self.model is None:
            return np.array([self.stakes.get(row, np.nan) for row in rows.tolist()], float)
        new = [row for row in rows.tolist() if row not in self.stakes]
        for start in range(0, len(new), STAKES_A_BATCH):
            batch = new[start : start + STAKES_A_BATCH]
            with progress_range(start / len(new), (start + len(batch)) / len(new)):
                found = self.model.money_at_stake(self.table[batch])
            self.stakes.update(zip(batch, found.tolist(), strict=True))
        return np.array([self.stakes[row] for row in rows.tolist()], float)

    @cached_property
    def order_by_surprise(self) -> np.ndarray:
        if self.model is None:
            return self.order
        surprise = np.where(np.isnan(self.scores), np.nan, self.model.surprise(self.table))
        return np.argsort(-surprise, kind="stable")

    @cached_property
    def rounding(self) -> str | None:
        return rounding_warning(self.table)

    @cached_property
    def quality(self) -> TableQuality | None:
        return self.model.quality.on(self.scores) if self.model and self.model.quality else None

    @cached_property
    def totals_note(self) -> str | None:
        return None if self.totals is None else totals_note(self.totals)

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
        """As in the list, where the rows of a finding of Audit Tests lead and share a rank."""
        if self.marks is None:
            return ranks_of(self.scores)
        found, others = self._open_in_audit, self.scores.copy()
        others[found] = np.nan
        ranks = len(found) + ranks_of(others)
        ranks[found] = ranks_of(-self.marks.listed["finding"][found].to_numpy(float))
        return ranks

    @cached_property
    def _open_in_audit(self) -> np.ndarray:
        assert self.marks is not None
        return self.marks.rows[self.answers[self.marks.rows] != NORMAL]

    def flagged(self, threshold: float) -> np.ndarray:
        return self.order[: np.count_nonzero(self.scores > threshold)]

    def listed(self, threshold: float) -> np.ndarray:
        """The findings of Audit Tests that no review has dismissed, then the other flagged rows."""
        flagged = self.flagged(threshold)
        if self.held is not None:
            is_listed = self.scores > threshold
            is_listed[self.held[self.answers[self.held] != NORMAL]] = True
            flagged = self.order[is_listed[self.order]]
        if self.marks is None:
            return flagged
        found = self._open_in_audit
        if self.is_by_audit:
            return found[self.scores[found] > threshold]
        return np.r_[found, flagged[~self.in_audit[flagged]]]

    def explainer(self, most: int = 2) -> Explainer:
        """It is kept, since a log's model reads the whole log to make one."""
        assert self.model is not None
        if most not in self._explainers:
            self._explainers[most] = self.model.explainer(self.table, most)
        return self._explainers[most]

    @cached_property
    def _explainers(self) -> dict[int, Explainer]:
        return {}

    def explained(self, rows: np.ndarray) -> dict[int, list[Reason]]:
        new = [row for row in rows.tolist() if row not in self.reasons]
        for start in range(0, len(new), ROWS_A_BATCH):
            batch = new[start : start + ROWS_A_BATCH]
            with progress_range(start / len(new), (start + len(batch)) / len(new)):
                found = self.explainer()(np.array(batch))
            self.reasons.update(zip(batch, found, strict=True))
        return {row: self.reasons[row] for row in rows.tolist()}

    def kinds(self, threshold: float) -> list[Kind]:
        return self.kinds_among(self.listed(threshold))

    def kinds_among(self, rows: np.ndarray) -> list[Kind]:
        """Of these rows, which come highest first, or of as many as get reasons."""
        tests = self._tests_among(rows[self.in_audit[rows]])
        return tests + (self._oddities_among(rows[~self.in_audit[rows]]) if self.model else [])

    def _tests_among(self, rows: np.ndarray) -> list[Kind]:
        if self.marks is None:
            return []
        tests = self.marks.listed["test"][rows].to_numpy()
        return [Kind(test, rows[tests == test]) for test in dict.fromkeys(tests)]

    def _oddities_among(self, rows: np.ndarray) -> list[Kind]:
        rows = rows[:MOST_EXPLAINED]
        key = rows.tobytes()
        if (kinds := self._kinds.get(key)) is None:
            kinds = kinds_of(self.explained(rows))
            self._kinds.clear()
            self._kinds[key] = kinds
        return kinds

    def kind_of(self, row: int, threshold: float) -> Kind | None:
        """A row that is not flagged is grouped with the highest such rows, never with flagged."""
        if self.marks and self.in_audit[row]:
            return next(kind for kind in self._tests_among(self.marks.rows) if row in kind.rows)
        rows = self.flagged(threshold)
        if not self.scores[row] > threshold:
            count = np.clip(int(RUNNERS_UP * len(self.order)), FEWEST_RUNNERS_UP, MOST_RUNNERS_UP)
            rows = self.order[len(rows) : len(self.known_scores)][:count]
            rows = rows if row in rows else np.append(rows, row)
        return next((kind for kind in self.kinds_among(rows) if row in kind.rows), None)

    @cached_property
    def _kinds(self) -> dict[bytes, list[Kind]]:
        """The latest, by their rows."""
        return {}

    def uses(self) -> list[ColumnUse]:
        return [] if self.model is None else self.model.uses(self.table)


def with_unreviewed(ranking: Ranking) -> Ranking:
    scores = ranking.model and ranking.model.pipeline.scores_before_feedback(ranking.table)
    if scores is None:
        return ranking
    scores = np.where(np.isnan(ranking.scores), np.nan, scores)
    return replace(ranking, unreviewed=replace(ranking, scores=scores))


def money_column_in(table: Table | None, model: object) -> str | None:
    """The table's name for the model's column of money, or else for that of Audit Tests."""
    name = model.money_column if isinstance(model, AnomalyModel) else None
    variable = find(table.domain, name) if name and table is not None else None
    if variable is None and table is not None:
        variable = audited_amount(table)
    return None if variable is None else variable.name
