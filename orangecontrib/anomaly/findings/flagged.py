"""What a ranking has found, in the words and tables that are handed on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)

from ..audit.groups import money_text
from ..columns import added
from ..columns.identifiers import is_identifier
from ..columns.reading import quoted
from ..columns.wording import number_text, percent, rows_text
from ..model.reasons import Reason, counting, sentence
from .aside import BACK, Aside
from .kinds import Kind
from .money import BY_MONEY, BY_SCORE, BY_SURPRISE, MoneyFilter, ordered
from .ranking import Ranking
from .reach import Reach

MOST_KINDS_NAMED, MOST_DECIMALS = 3, 20
ORDERS = {
    BY_SURPRISE: "The rows are listed by surprise alone, whatever their amount.",
    BY_MONEY: "The rows are listed by the size of their money at stake.",
}


@dataclass(frozen=True)
class Findings:
    ranking: Ranking
    threshold: float
    # How the threshold was chosen, as a sentence.
    method: str
    # None until the flagged rows have their reasons.
    kinds: list[Kind] | None = None
    aside: Aside | None = None
    # The name and the values of the column to total.
    amount: tuple[str, np.ndarray] | None = None
    cautions: list[str] = field(default_factory=list)
    money_filter: MoneyFilter = field(default_factory=MoneyFilter)
    order_by: str = BY_SCORE
    # For each row of the table, and known for the `passing` ones. None until it is worked out.
    stakes: np.ndarray | None = None

    @property
    def reaches(self) -> Mapping[str, Reach]:
        """Of the kinds that are set aside, by name."""
        return self.aside.reaches if self.aside else {}

    @cached_property
    def kind_codes(self) -> np.ndarray:
        codes = np.full(len(self.ranking.table), np.nan)
        for code, kind in enumerate(self.kinds or ()):
            codes[kind.rows] = code
        return codes

    def of_kinds(self, names: Collection[str]) -> np.ndarray:
        """A mask of their rows."""
        codes = [code for code, kind in enumerate(self.kinds or ()) if kind.name in names]
        return np.isin(self.kind_codes, codes)

    @cached_property
    def is_aside(self) -> np.ndarray:
        return self.of_kinds(self.reaches)

    @cached_property
    def listed(self) -> np.ndarray:
        return self.ranking.listed(self.threshold)

    @cached_property
    def is_listed(self) -> np.ndarray:
        mask = np.zeros(len(self.ranking.table), bool)
        mask[self.listed] = True
        return mask

    @cached_property
    def passing(self) -> np.ndarray:
        """The flagged rows that pass the filter, the highest score first."""
        return self.money_filter.passing(self.ranking, self.listed)

    @cached_property
    def is_filtered_out(self) -> np.ndarray:
        mask = self.is_listed.copy()
        mask[self.passing] = False
        return mask

    @cached_property
    def order(self) -> np.ndarray:
        """All rows but those that the filter takes out, in the order that was asked for."""
        rows = ordered(self.ranking, self.order_by, self.passing)
        return rows[~self.is_filtered_out[rows]]

    @cached_property
    def rows(self) -> np.ndarray:
        """The flagged rows that are neither filtered out nor set aside, in that order."""
        return self.order[(self.is_listed & ~self.is_aside)[self.order]]

    @property
    def open_kinds(self) -> list[Kind]:
        return [kind for kind in self.kinds or () if kind.name not in self.reaches]

    def kind_name(self, row: int) -> str:
        code = self.kind_codes[row]
        return "" if np.isnan(code) else self.kinds[int(code)].name  # type: ignore[index]

    def reason(self, row: int) -> str:
        """Empty for a row that has not been explained."""
        if self.ranking.marks and self.ranking.in_audit[row]:
            return self.ranking.marks.sentence(row)
        reasons = self.ranking.reasons.get(row)
        return "" if reasons is None else sentence(reasons)

    def counted(self, row: int) -> list[Reason]:
        """The reasons that the row's sentence names."""
        return [] if self.ranking.in_audit[row] else counting(self.ranking.reasons.get(row, []))

    def odd_columns(self, row: int) -> list[str]:
        return [reason.column for reason in self.counted(row)]

    def total(self, rows: np.ndarray) -> float:
        assert self.amount is not None
        return float(np.nansum(self.amount[1][rows]))

    @cached_property
    def decimals(self) -> int:
        """For totals: cents, or as many as show three digits of a small typical amount."""
        assert self.amount is not None
        return _decimals_for_totals(self.amount[1])

    @cached_property
    def money_decimals(self) -> int:
        return _decimals_for_totals(self.ranking.money)

    def money_text(self, value: float) -> str:
        return "" if np.isnan(value) else f"{value:,.{self.money_decimals}f}"

    def stake(self, rows: np.ndarray) -> float:
        assert self.stakes is not None
        return float(np.nansum(self.stakes[rows]))

    def total_text(self, rows: np.ndarray) -> str:
        return f"{self.total(rows):,.{self.decimals}f}"

    def is_identifier(self, variable: Variable) -> bool:
        amounts = self.ranking.used_as_amounts
        is_totalled = self.amount is not None and self.amount[0] == variable.name
        is_totalled |= variable.name == self.ranking.money_column
        table = self.ranking.table
        return not is_totalled and is_identifier(table, variable, variable.name in amounts)

    @cached_property
    def user_variables(self) -> list[Variable]:
        """The user's columns, and any answers and notes."""
        domain, ours = self.ranking.table.domain, added.added_columns(self.ranking.table)
        ordered = (*domain.metas, *domain.variables)
        kept = (None, added.ANSWER, added.NOTE)
        return [variable for variable in ordered if ours.get(variable.name) in kept]

    def with_kinds(self, table: Table) -> Table:
        reasons = np.full(len(table), "", object)
        for kind in self.kinds or ():
            reasons[kind.rows] = [self.reason(row) for row in kind.rows.tolist()]
        kinds = DiscreteVariable(added.KIND, [kind.name for kind in self.kinds or ()])
        columns = (kinds, self.kind_codes), (StringVariable(added.REASON), reasons)
        return added.with_columns(table, [(added.marked(var), values) for var, values in columns])

    def with_stakes(self, table: Table) -> Table:
        assert self.stakes is not None
        variable = added.marked(ContinuousVariable(added.STAKE, self.money_decimals))
        return added.with_columns(table, [(variable, self.stakes)])

    def kinds_table(self) -> Table:
        kinds, scores = self.kinds or [], self.ranking.scores
        numbers = {
            ContinuousVariable("Rows", 0): [len(kind.rows) for kind in kinds],
            ContinuousVariable("Highest score"): [scores[kind.rows].max() for kind in kinds],
            DiscreteVariable("Set aside", ("No", "Yes")): [k.name in self.reaches for k in kinds],
        }
        if self.amount:
            total = ContinuousVariable(f"Total {self.amount[0]}", self.decimals)
            numbers[total] = [round(self.total(kind.rows), self.decimals) for kind in kinds]
        if self.stakes is not None:
            stake = ContinuousVariable(added.STAKE, self.money_decimals)
            numbers[stake] = [round(self.stake(kind.rows), self.money_decimals) for kind in kinds]
        table = Table.from_numpy(
            Domain(list(numbers), metas=[StringVariable("Kind")]),
            np.array(list(numbers.values()), float).T,
            metas=np.array([kind.name for kind in kinds], object)[:, None],
        )
        table.name = "Kinds"
        return table

    def money_lines(self) -> list[str]:
        """What the filter takes out, and the money at stake in the rows that are left."""
        lines, column = [], self.ranking.money_column
        if column and (count := int(self.is_filtered_out.sum())):
            why = self.money_filter.failing(column)
            lines.append(f"Filtered out: {rows_text(count)}, in which {why}.")
        is_found, marks = self.ranking.in_audit[self.rows], self.ranking.marks
        if marks and is_found.any():
            stake = money_text(marks.stake(self.rows))
            lines.append(f"From Audit Tests: {rows_text(is_found.sum())}, with {stake} at stake.")
        if self.stakes is not None and not is_found.all():
            stakes = self.stakes[self.rows[~is_found]]
            sums = {"above": stakes[stakes > 0].sum(), "below": -stakes[stakes < 0].sum()}
            parts = [f"{self.money_text(total)} {side}" for side, total in sums.items() if total]
            if parts:
                lead = added.STAKE + " in the other rows" * bool(is_found.any())
                lines.append(f"{lead}: {' and '.join(parts)} the expected {column}.")
        return lines

    def score_meaning(self) -> str:
        if self.ranking.is_by_audit:
            return "The score is that of Audit Tests: it rises with money and with evidence."
        meaning, model = "The higher the score, the more unusual the row", self.ranking.model
        if model and model.money_column and (column := self.ranking.money_column):
            meaning += f", and a large {column} counts for more"
        middle = number_text(self.ranking.median_score)
        return f"{meaning}. An ordinary row scores about {middle}."

    def aside_lines(self) -> list[str]:
        """What is set aside and how far, and what has come back."""
        kinds, lines = self.kinds or [], []
        if names := [kind.name for kind in kinds if kind.name in self.reaches]:
            rows = np.flatnonzero(self.is_aside)
            worth = f" Total {self.amount[0]}: {self.total_text(rows)}." if self.amount else ""
            covers = self.reaches[names[0]] if len(names) == 1 else "rows like those seen"
            lines.append(
                f"Set aside: {rows_text(len(rows))} ({quoted(names, MOST_KINDS_NAMED)}).{worth} "
                f"This covers {covers}; a row beyond that comes back."
            )
        if back := [kind for kind in kinds if kind.name.startswith(BACK)]:
            names = [kind.name.removeprefix(BACK) for kind in back]
            count = rows_text(sum(len(kind.rows) for kind in back))
            needed = {column for name in names for column in self.reaches[name].money}
            lacking = sorted(needed - self.aside.quantities.keys())  # type: ignore[union-attr]
            why = "well beyond what was set aside"
            if lacking:
                why = f"as there are no amounts in {quoted(lacking)} to compare"
            lines.append(f"{BACK}{count} ({quoted(names, MOST_KINDS_NAMED)}), {why}.")
        return lines

    def account(self) -> dict[str, str]:
        """Paragraphs under their headings."""
        account = {
            "What was checked": self._checked(),
            "How the line was chosen": (
                f"{self.method} Rows that score above {number_text(self.threshold, 4)} are flagged."
            ),
            "What was found": self._found(),
        }
        return account | ({"Warnings": " ".join(self.cautions)} if self.cautions else {})

    def _checked(self) -> str:
        table, model = self.ranking.table, self.ranking.model
        named = f" of '{table.name}'" if table.name and table.name != "untitled" else ""
        how = "came with a column of scores"
        if model is not None:
            columns = quoted((variable.name for variable in model.columns), 12)
            how = f"were scored on {columns} by the model '{model.name}'"
        checked = f"The {rows_text(len(table))}{named} {how}. {self.score_meaning()}"
        return " ".join(filter(None, [checked, self.ranking.totals_note]))

    def _found(self) -> str:
        count, kinds = len(self.listed), self.open_kinds
        if not count:
            return "No row is flagged."
        share = percent(count / len(self.ranking.table))
        sentences = [f"Flagged: {rows_text(count)} ({share}).", *self.aside_lines()]
        sentences += self.money_lines()
        if self.amount:
            which = "The remaining rows'" if len(self.rows) < count else "Their"
            sentences.append(f"{which} total {self.amount[0]} is {self.total_text(self.rows)}.")
        if kinds:
            largest = sorted(kinds, key=lambda kind: -len(kind.rows))[:MOST_KINDS_NAMED]
            named = "; ".join(f"{kind.name} ({rows_text(len(kind.rows))})" for kind in largest)
            lead = "Kinds" if len(largest) == len(kinds) else f"The largest of {len(kinds):,} kinds"
            sentences.append(f"{lead}: {named}.")
        sentences += [ORDERS[self.order_by]] if self.order_by in ORDERS else []
        sentences.append("A flag is a reason to look at a row, not proof of a fault.")
        return " ".join(sentences)


def _decimals_for_totals(amounts: np.ndarray) -> int:
    values = amounts[np.isfinite(amounts) & (amounts != 0)]
    typical = np.median(np.abs(values)) if len(values) else 1
    return max(min(decimals_of(values), 2 - int(np.floor(np.log10(typical)))), 2)


def decimals_of(values: np.ndarray) -> int:
    """The fewest that show every one of the values in full."""
    values = values[np.abs(values) < 1e15]
    fits = (np.allclose(values.round(at), values, 1e-14, 0) for at in range(MOST_DECIMALS))
    return next((decimals for decimals, fit in enumerate(fits) if fit), MOST_DECIMALS)
