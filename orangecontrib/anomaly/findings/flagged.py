"""What a ranking has found, in the words and tables that are handed on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)

from ..columns import added
from ..columns.formatting.wording import number_text, percent, quoted, rows_text
from ..columns.roles.identifiers import is_identifier
from ..model.reasons import Reason
from .aside import CAME_BACK, SetAside
from .aside_limits import AsideLimits
from .currencies import Currencies, sums_text, titled
from .kinds import Kind
from .listing import listing_lines
from .money import BY_MONEY, BY_SCORE, BY_SURPRISE, MoneyFilter, ordered
from .quantities import column_of
from .ranking import Ranking

MOST_KINDS_NAMED, MOST_DECIMALS = 3, 20
ORDERS = {
    BY_SURPRISE: "The rows are listed by surprise alone, whatever their amount.",
    BY_MONEY: "The rows are listed by the size of their money at stake.",
}


class KindSums(NamedTuple):
    """A column in the list of kinds, in one currency. A kind with no such rows has no sum."""

    title: str
    sums: list[float]
    decimals: int


@dataclass(frozen=True)
class Findings:
    """A ranking cut at a threshold. The list, outputs, report and workbook all read it."""

    ranking: Ranking
    threshold: float
    # How the threshold was chosen, as a sentence.
    method: str
    # None until the flagged rows have their reasons.
    kinds: list[Kind] | None = None
    aside: SetAside | None = None
    # The name and the values of the column to total.
    amount: tuple[str, np.ndarray] | None = None
    cautions: list[str] = field(default_factory=list)
    money_filter: MoneyFilter = field(default_factory=MoneyFilter)
    order_by: str = BY_SCORE
    # For each row of the table, and known for the `passing` ones. None until it is worked out.
    stakes: np.ndarray | None = None
    # False where the sources' own lists are all that is wanted, and no threshold has a say.
    is_ranked: bool = True

    @property
    def aside_limits(self) -> Mapping[str, AsideLimits]:
        """The limits of each kind that is set aside, by its name."""
        return self.aside.limits if self.aside else {}

    @cached_property
    def kind_codes(self) -> np.ndarray:
        codes = np.full(len(self.ranking.table), np.nan)
        for code, kind in enumerate(self.kinds or ()):
            codes[kind.rows] = code
        return codes

    def of_kinds(self, names: Collection[str]) -> np.ndarray:
        """A mask of the rows of these kinds."""
        codes = [code for code, kind in enumerate(self.kinds or ()) if kind.name in names]
        return np.isin(self.kind_codes, codes)

    @cached_property
    def is_aside(self) -> np.ndarray:
        return self.of_kinds(self.aside_limits)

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
        return [kind for kind in self.kinds or () if kind.name not in self.aside_limits]

    def kind_name(self, row: int) -> str:
        code = self.kind_codes[row]
        return "" if np.isnan(code) else self.kinds[int(code)].name  # type: ignore[index]

    def reason(self, row: int) -> str:
        """Empty for a row that has not been explained."""
        return self.ranking.source_of(row).sentence(row) or ""

    def odd_cells(self, row: int) -> list[Reason]:
        return self.ranking.source_of(row).odd_cells(row)

    def odd_columns(self, row: int) -> list[str]:
        return [reason.column for reason in self.odd_cells(row)]

    @cached_property
    def decimals(self) -> int:
        """Totals show cents, or enough decimals for three digits of a small typical amount."""
        assert self.amount is not None
        return _decimals_for_totals(self.amount[1])

    @cached_property
    def money_decimals(self) -> int:
        return _decimals_for_totals(self.ranking.money)

    def stake_text(self, row: int, stake: float) -> str:
        sums = {self.ranking.currencies.name_of(row): stake}
        return "" if np.isnan(stake) else sums_text(sums, self.money_decimals)

    def total_text(self, rows: np.ndarray) -> str:
        assert self.amount is not None
        name, values = self.amount
        return sums_text(self.ranking.currencies_of(name).sums(values, rows), self.decimals)

    @cached_property
    def kind_sums(self) -> list[KindSums]:
        """The kinds' totals, and then their money at stake."""

        def columns(
            title: str, values: np.ndarray, currencies: Currencies, decimals: int
        ) -> list[KindSums]:
            by_kind = [currencies.sums(values, kind.rows) for kind in self.kinds or ()]
            names = [name for name in currencies.names if any(name in sums for sums in by_kind)]
            return [
                KindSums(titled(title, name), [s.get(name, np.nan) for s in by_kind], decimals)
                for name in names or currencies.names[:1]
            ]

        ranking, found = self.ranking, []
        if self.amount:
            name, values = self.amount
            found += columns(f"Total {name}", values, ranking.currencies_of(name), self.decimals)
        if self.stakes is not None:
            found += columns(added.STAKE, self.stakes, ranking.currencies, self.money_decimals)
        return found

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
        variable = added.marked(added.exact_variable(added.STAKE))
        return added.with_columns(
            table, [(variable, _without_noise(self.stakes, self.money_decimals))]
        )

    def kinds_table(self) -> Table:
        kinds, scores = self.kinds or [], self.ranking.scores
        numbers = {
            ContinuousVariable("Rows", 0): [len(kind.rows) for kind in kinds],
            added.exact_variable("Highest score"): [scores[kind.rows].max() for kind in kinds],
            DiscreteVariable("Set aside", ("No", "Yes")): [
                k.name in self.aside_limits for k in kinds
            ],
        }
        for title, sums, decimals in self.kind_sums:
            numbers[added.exact_variable(title)] = list(_without_noise(np.array(sums), decimals))
        table = Table.from_numpy(
            Domain(list(numbers), metas=[StringVariable("Kind")]),
            np.array(list(numbers.values()), float).T,
            metas=np.array([kind.name for kind in kinds], object)[:, None],
        )
        table.name = "Kinds"
        return table

    def money_lines(self) -> list[str]:
        """What the filter takes out, and the money at stake in the rows that are left."""
        lines, column, currencies = [], self.ranking.money_column, self.ranking.currencies
        if column and (count := int(self.is_filtered_out.sum())):
            why = self.money_filter.failing(column, currencies.names[0])
            lines.append(f"Filtered out: {rows_text(count)}, in which {why}.")
        if self.money_filter.smallest and currencies.column:
            lines.append(
                f"The smallest amount is in {currencies.names[0]}, so it takes out no other rows."
            )
        for source, is_own in self.ranking.by_source(self.rows):
            lines += filter(None, [source.money_line(self, self.rows[is_own])])
        return lines

    def score_meaning(self) -> str:
        if self.ranking.scored_by:
            return self.ranking.scored_by.score_meaning
        meaning, model = "The higher the score, the more unusual the row", self.ranking.model
        if model and model.money_column and (column := self.ranking.money_column):
            meaning += f", and a large {column} counts for more"
        # Beside the threshold, a score that only breaks a tie is as good as 0.
        median = self.ranking.median_score
        middle = number_text(0 if abs(median) < 1e-4 * abs(self.threshold) else median)
        return f"{meaning}. An ordinary row scores about {middle}."

    def aside_lines(self) -> list[str]:
        """What is set aside and how far, and what has come back."""
        kinds, lines = self.kinds or [], []
        if names := [kind.name for kind in kinds if kind.name in self.aside_limits]:
            rows = np.flatnonzero(self.is_aside)
            worth = f" Total {self.amount[0]}: {self.total_text(rows)}." if self.amount else ""
            covers = self.aside_limits[names[0]] if len(names) == 1 else "rows like those seen"
            lines.append(
                f"Set aside: {rows_text(len(rows))} ({quoted(names, MOST_KINDS_NAMED)}).{worth} "
                f"This covers {covers}; a row beyond that comes back."
            )
        if back := [kind for kind in kinds if kind.came_back_from]:
            names = [kind.came_back_from for kind in back]
            count = rows_text(sum(len(kind.rows) for kind in back))
            needed = {column_of(key) for name in names for key in self.aside_limits[name].money}
            lacking = sorted(needed - {*map(column_of, self.aside.quantities)})  # type: ignore[union-attr]
            why = "well beyond what was set aside"
            if all(self.aside_limits[name].height is None for name in names):
                why = "as an earlier release kept no limits to compare them with"
            elif lacking:
                why = f"as there are no amounts in {quoted(lacking)} to compare"
            lines.append(f"{CAME_BACK}{count} ({quoted(names, MOST_KINDS_NAMED)}), {why}.")
        return lines + (self.aside.regrouped_lines(kinds) if self.aside else [])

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
        unchecked = self.ranking.omissions.sentence(any_flagged=bool(count))
        if not count:
            return f"No row is flagged. {unchecked}".rstrip()
        flagged = len(self.ranking.flagged(self.threshold))
        share = percent(flagged / len(self.ranking.table))
        sentences = [f"Flagged: {rows_text(flagged)} ({share}).", *filter(None, [unchecked])]
        listing = listing_lines(self.ranking, self.threshold, self.listed)
        sentences += [*listing, *self.aside_lines(), *self.money_lines()]
        if self.amount:
            which = "The remaining rows'" if len(self.rows) < count else "The listed rows'"
            sentences.append(f"{which} total {self.amount[0]} is {self.total_text(self.rows)}.")
        if kinds:
            largest = sorted(kinds, key=lambda kind: -len(kind.rows))[:MOST_KINDS_NAMED]
            named = "; ".join(f"{kind.name} ({rows_text(len(kind.rows))})" for kind in largest)
            lead = "Kinds" if len(largest) == len(kinds) else f"The largest of {len(kinds):,} kinds"
            sentences.append(f"{lead}: {named}.")
        sentences += [ORDERS[self.order_by]] if self.order_by in ORDERS else []
        if self.order_by == BY_MONEY and self.ranking.currencies.column:
            sentences.append("Each currency is listed by itself.")
        sentences.append("A flag is a reason to look at a row, not proof of a fault.")
        return " ".join(sentences)


def _without_noise(sums: np.ndarray, decimals: int) -> np.ndarray:
    """Adding and subtracting leave digits that were never data, as in 0.1 + 0.2."""
    tidy = [float(f"{round(value, decimals + 6):.15g}") for value in sums[~np.isnan(sums)].tolist()]
    sums = sums.copy()
    sums[~np.isnan(sums)] = tidy
    return sums


def _decimals_for_totals(amounts: np.ndarray) -> int:
    values = amounts[np.isfinite(amounts) & (amounts != 0)]
    typical = np.median(np.abs(values)) if len(values) else 1
    return max(min(decimals_of(values), 2 - int(np.floor(np.log10(typical)))), 2)


def decimals_of(values: np.ndarray) -> int:
    """The fewest decimals that show every one of the values in full."""
    values = values[np.abs(values) < 1e15]
    fits = (np.allclose(values.round(at), values, 1e-14, 0) for at in range(MOST_DECIMALS))
    return next((decimals for decimals, fit in enumerate(fits) if fit), MOST_DECIMALS)
