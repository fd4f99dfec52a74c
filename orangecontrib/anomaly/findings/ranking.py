"""A table's rows ranked by a model or by a column of scores."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from Orange.data import DiscreteVariable, Table, Variable

from .. import registry
from ..answers.records import FOLLOW_UP
from ..columns import added
from ..columns.lookup import find
from ..columns.parsing.amounts import as_numbers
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
from .outputs import ranked
from .quantities import Quantity, quantities_of
from .scored import ScoredFindings
from .source import CarriedFindings, FindingSource
from .verdicts import answer_codes, is_dismissed

ROWS_A_BATCH, STAKES_A_BATCH = 2_000, 5_000
MOST_EXPLAINED = 10_000
MOST_REASONS = 3


@dataclass(frozen=True)
class Ranking:
    """A table's rows in order, with the sources that explain them. It has no threshold."""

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
    # The maker of the scores, if they belong to findings that the table carries.
    scored_by: type[CarriedFindings] | None = None
    # For scores that are kept although their model cannot be used here: that model's threshold.
    kept_threshold: float | None = None
    # What the user can do about it if there is no model to give reasons.
    how_to_get_reasons: str = "Connect a Model to see reasons and kinds."
    # The same table as it was ranked before a review taught its model.
    unreviewed: "Ranking | None" = None
    # The rows that the chosen rule flags there. They stay listed until they are judged.
    held: np.ndarray | None = None

    @cached_property
    def carried(self) -> list[CarriedFindings]:
        """The findings that came with the table."""
        found = (
            reader.read(self.table, reader is self.scored_by)
            for reader in registry.carried_findings()
        )
        return [source for source in found if source is not None]

    @property
    def sources(self) -> list[FindingSource]:
        """In the order in which their rows are listed. The last covers every row."""
        # Kept here, the last would form a cycle, and a large table would be freed late.
        return [*self.carried, ScoredFindings(self)]

    @cached_property
    def _source_places(self) -> np.ndarray:
        return np.argmax([source.covers for source in self.sources], axis=0).astype(np.int8)

    def source_of(self, row: int) -> FindingSource:
        return self.sources[self._source_places[row]]

    def by_source(self, rows: np.ndarray) -> Iterator[tuple[FindingSource, np.ndarray]]:
        """Each source that has any of these rows, with a mask of its own among them."""
        for place, source in enumerate(self.sources):
            if (is_own := self._source_places[rows] == place).any():
                yield source, is_own

    @cached_property
    def follows_threshold(self) -> np.ndarray:
        """A mask of the rows that are listed only if their score is high enough."""
        return np.array([source.follows_threshold for source in self.sources])[self._source_places]

    @property
    def has_reasons(self) -> bool:
        return any(source.has_reasons for source in self.sources)

    @cached_property
    def answers(self) -> np.ndarray:
        return answer_codes(self.table)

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
        """The currencies of a column. One that the model reads as plain numbers has none."""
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
        """The currencies of the column of money."""
        return self.currencies_of(self.money_column)

    def numbers(self, name: str) -> np.ndarray:
        """A column as the model reads it; unknown in the rows without a score, such as totals."""
        if name not in self._numbers:
            variable = find(self.table.domain, name)
            if variable is None:
                raise DataError(f"The data has no column '{name}' to total. Pick another.")
            mark = self.model.decimal_marks.get(name) if self.model else None
            values = self.table.get_column(variable)
            # A large table's columns are not copied without need.
            if not variable.is_continuous or values.dtype != float:
                values = as_numbers(variable, values, mark)
            if len(self.known_scores) < len(values):
                values = np.where(np.isnan(self.scores), np.nan, values)
            self._numbers[name] = values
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
        new = np.array([row for row in rows.tolist() if row not in self.stakes], int)
        for start in range(0, len(new), STAKES_A_BATCH):
            batch = new[start : start + STAKES_A_BATCH]
            with progress_range(start / len(new), (start + len(batch)) / len(new)):
                for source, is_own in self.by_source(batch):
                    found = source.money_at_stake(batch[is_own])
                    self.stakes.update(zip(batch[is_own].tolist(), found.tolist(), strict=True))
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
        """As in the list: each source's rows follow those of the sources before it."""
        ranks = np.full(len(self.table), np.nan)
        for source in self.sources:
            is_open = np.isnan(ranks)
            own = source.ranks(np.where(is_open, self.scores, np.nan))
            ranks[is_open] = np.count_nonzero(~is_open) + own[is_open]
        return ranks

    def flagged(self, threshold: float) -> np.ndarray:
        return self.order[: np.count_nonzero(self.scores > threshold)]

    def listed(self, threshold: float) -> np.ndarray:
        """The rows to look at, source by source."""
        is_flagged = (self.scores > threshold) | (self.answers == FOLLOW_UP)
        if self.held is not None:
            is_flagged[self.held[~is_dismissed(self.answers[self.held])]] = True
        flagged = self.order[is_flagged[self.order]]
        parts = enumerate(source.listed(flagged) for source in self.sources)
        return np.concatenate([rows[self._source_places[rows] == place] for place, rows in parts])

    def explainer(self, most: int = 2) -> Explainer:
        """It is kept, since some models read the whole table to make one."""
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
        """The kinds of these rows, which come highest first. Rows without reasons have none."""
        return [kind for source, own in self.by_source(rows) for kind in source.kinds(rows[own])]

    def kinds_by_reasons(self, rows: np.ndarray) -> list[Kind]:
        rows = rows[:MOST_EXPLAINED]
        key = rows.tobytes()
        if (kinds := self._kinds.get(key)) is None:
            kinds = kinds_of(self.explained(rows))
            self._kinds.clear()
            self._kinds[key] = kinds
        return kinds

    def kind_of(self, row: int, threshold: float) -> Kind | None:
        rows = self.source_of(row).rows_grouped_with(row, threshold)
        return next((kind for kind in self.kinds_among(rows) if row in kind.rows), None)

    @cached_property
    def _kinds(self) -> dict[bytes, list[Kind]]:
        """The kinds that were last worked out, under the rows that they group."""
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
    """The table's name for the model's column of money, or else for that of carried findings."""
    if table is None:
        return None
    name = model.money_column if isinstance(model, AnomalyModel) else None
    candidates = [find(table.domain, name) if name else None]
    candidates += [reader.amount_variable(table) for reader in registry.carried_findings()]
    return next((variable.name for variable in candidates if variable is not None), None)
