"""Which columns hold the party, the payer, the date, the number and the amount.

Names say which columns may hold a field, and values decide among them. What is still tied goes by
the alphabet, so the order of the columns never counts.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..columns.added import users_variables
from ..columns.lookup import find
from ..columns.parsing.dates import USUAL_SERIALS
from ..columns.roles import choice, guesses
from ..columns.roles.currencies import currency_columns
from ..columns.roles.whole_table import MONEY_WORDS, with_table_roles
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from . import evidence
from .cells import read_amounts, read_days
from .fields import (
    AMOUNT,
    ANY_DATE,
    DATE,
    DESCRIBING,
    FIELDS,
    MAYBE_DATE,
    NUMBER,
    OTHER_DATE,
    PARTY,
    PAYER,
    Fields,
    is_plainly_named,
    name_claim,
    name_rank,
    spaced,
)
from .samples import ColumnSamples

# The most rivals for each field, since every one costs another run of the tests.
MOST_RIVALS = 2


@dataclass(frozen=True)
class FieldGuess:
    """The column that was chosen for each field, and the doubts about that choice."""

    fields: Fields
    # Other columns that fit a guessed field.
    rivals: list[tuple[str, Variable]]
    # By name, why a column that is called like a field was passed over.
    unfit: dict[str, str]
    cautions: list[str]


def guess_fields(table: Table, named: Mapping[str, str | bool | None]) -> FieldGuess:
    """In `named`, None asks for a guess and False for no column."""
    fields: Fields = {f: _named(table, f, name) for f, name in named.items() if name is not None}
    chosen = [variable.name for variable in fields.values() if variable]
    if len(set(chosen)) < len(chosen):
        twice = max(chosen, key=chosen.count)
        raise DataError(f"'{twice}' is chosen twice. Give each part of a payment its own column.")
    if len(fields) == len(FIELDS):
        return FieldGuess(fields, [], {}, [])
    columns, rivals = _Columns(table, fields), list[tuple[str, Variable]]()
    for field, fitting in (
        (DATE, columns.dates),
        (AMOUNT, columns.amounts),
        (PAYER, columns.payers),
        (NUMBER, columns.numbers),
        (PARTY, columns.parties),
    ):
        checkpoint()
        if field not in fields:
            fields[field], *others = fitting() or [None]
            rivals += [(field, other) for other in others[:MOST_RIVALS]]
    if fields[PARTY] is None and named[PARTY] is None and named[PAYER] is None:
        # Expense claims name nobody but the employee.
        fields[PARTY], fields[PAYER] = fields[PAYER], None
        rivals = [(PARTY if field == PAYER else field, other) for field, other in rivals]
    rivals = [(field, other) for field, other in rivals if other not in fields.values()]
    return FieldGuess(fields, rivals, columns.unfit(named), columns.cautions)


def _named(table: Table, field: str, name: str | bool) -> Variable | None:
    if name is False:
        return None
    if (variable := find(table.domain, str(name))) is None:
        raise DataError(f"The data has no column '{name}'. Choose another for the {field}.")
    return variable


def _best_first(variables: list[Variable], merit: Callable[[Variable], Any]) -> list[Variable]:
    """Ties keep their order, which is the alphabet's."""
    return sorted(variables, key=merit, reverse=True) if len(variables) > 1 else variables


class _Columns:
    """The candidates for the fields. A method named after one lists its columns, best first."""

    def __init__(self, table: Table, fields: Fields) -> None:
        uses = with_table_roles(table, choice.choose_columns(table, with_times=True))
        self.table, self.uses = table, {use.name: use for use in uses}
        # Shared with the caller, who fills it in.
        self.fields = fields
        self.variables = sorted(users_variables(table), key=lambda variable: variable.name)
        self.currencies = currency_columns(table)
        self.cautions: list[str] = []
        self.samples = ColumnSamples(table)
        self._days: dict[Variable, pd.Series] = {}

    @property
    def free(self) -> list[Variable]:
        taken = [*self.fields.values(), *self.currencies]
        return [variable for variable in self.variables if variable not in taken]

    def _identifying(self) -> list[Variable]:
        return [
            variable
            for variable in self.free
            if not DESCRIBING.search(spaced(variable))
            and not guesses.name_words(variable) & MONEY_WORDS - {"payment"}
            and len(cells := self.samples[variable].dropna())
            and not (variable.is_continuous and (cells % 1 != 0).mean() >= 0.5)
            and variable not in self._days
            and not choice.holds_times(self.table, variable)
        ]

    def unfit(self, named: Mapping[str, str | bool | None]) -> dict[str, str]:
        """The columns that are called like a guessed field as much as its own, but are spoilt."""
        found = {}
        for field in (field for field in FIELDS if named[field] is None):
            chosen = self.fields[field]
            least = max(name_claim(chosen, field), 1) if chosen else 1
            for variable in (v for v in self.free if name_claim(v, field) >= least):
                if self.samples[variable].notna().mean() < 0.5:
                    found[variable.name] = "is mostly blank"
                elif field == DATE and not self._is_dated(variable):
                    if not variable.is_time or variable.have_date:
                        found[variable.name] = "has too few usable dates"
                elif field == AMOUNT and chosen and not name_claim(chosen, field):
                    found[variable.name] = "has too few usable amounts"
        return found

    def _is_dated(self, variable: Variable) -> bool:
        """Most of its filled cells are believable dates, which 9999-12-31 is not."""
        days = self._days.get(variable)
        return days is not None and days.count() > self.samples[variable].count() / 2

    def _may_be_dates(self, variable: Variable) -> bool:
        if variable.is_time:
            return bool(variable.have_date)
        # By their values alone, Excel's numbers for dates might be amounts.
        name, cells = spaced(variable), self.samples[variable]
        is_likely = MAYBE_DATE.search(name) and variable.is_continuous
        if is_likely and cells.between(*USUAL_SERIALS).sum() > cells.count() / 2:
            return True
        return bool(ANY_DATE.search(name)) or choice.holds_times(self.table, variable)

    def dates(self) -> list[Variable]:
        for variable in self.free:
            if self._may_be_dates(variable):
                with suppress(DataError):
                    values = self.table.get_column(variable)[:: self.samples.step]
                    self._days[variable] = pd.Series(read_days(variable, values)[0])

        def is_of_payment(variable: Variable) -> bool:
            """Unlike a due date, or the day of the export."""
            return not OTHER_DATE.search(spaced(variable)) and self._days[variable].nunique() > 1

        def merit(variable: Variable) -> tuple[float, ...]:
            days = self._days[variable]
            blanks, rank = round(days.isna().mean() * 50), name_rank(variable, DATE)
            # An invoice is written before it is entered or paid.
            return is_of_payment(variable), -blanks, rank, -days.mean()

        # A column with open ends tells how long something holds.
        fitting = [
            variable
            for variable, days in self._days.items()
            if self._is_dated(variable)
            and not (
                OTHER_DATE.search(spaced(variable))
                and days.count() < self.samples[variable].count()
            )
        ]
        dates = _best_first(fitting, merit)
        return dates[:1] + list(filter(is_of_payment, dates[1:]))

    def amounts(self) -> list[Variable]:
        uses = {variable: self.uses[variable.name] for variable in self.free}
        signed = [variable for variable in uses if self.samples.has_currencies(variable)]
        roles = choice.AMOUNT, choice.MONEY
        quantities = [
            v for v, use in uses.items() if (use.used and use.role in roles) or v in signed
        ]
        # A misread column is refused later, with the cause. Another must not stand in for it.
        numbers = [
            variable
            for variable, use in uses.items()
            if use.role != choice.TIME
            and not (variable.is_time or variable in self._days)
            and (variable.is_continuous or use.misread or variable in quantities)
        ]

        def likeness(variable: Variable) -> int:
            is_called = bool(guesses.name_words(variable) & MONEY_WORDS)
            if variable in signed or (is_called and variable in quantities):
                return 4
            if uses[variable].role == choice.MONEY:
                return 3
            return 2 * is_called or name_rank(variable, AMOUNT)

        best = max(map(likeness, numbers), default=0)
        fitting = [v for v in numbers if likeness(v) == best and (best or v in quantities)]
        if len(fitting) < 2:
            return fitting
        sizes = {v: evidence.money_size(self.table, v, self.samples.step) for v in fitting}
        first, *others = _best_first(fitting, sizes.__getitem__)
        if not best:
            self.cautions.append(
                f"No column looks like money, so '{first.name}' stands for the amount. "
                "If that is wrong, choose another."
            )
            return [first]
        # A tax or a discount is too small to be taken for the amount.
        return [first, *(v for v in others if sizes[v].total >= sizes[first].total / 2)]

    def payers(self) -> list[Variable]:
        others = [v for v in self._identifying() if name_rank(v, PARTY) < 2]
        return self._of_people([v for v in others if name_rank(v, PAYER)], PAYER, None)

    def parties(self) -> list[Variable]:
        candidates, number = self._identifying(), self.fields.get(NUMBER)
        called = [
            variable
            for variable in candidates
            if name_rank(variable, PARTY)
            # A "Vendor Invoice" is a number, and an "Invoicing Party" is not.
            and not (name_rank(variable, NUMBER) and self.samples.is_distinct(variable))
        ]
        if called := called or [v for v in candidates if number and name_rank(v, PARTY)]:
            return self._of_people(called, PARTY, number)
        repeated = [v for v in candidates if self.uses[v.name].role == choice.CATEGORY]
        return self._of_people(repeated, PARTY, number)

    def _of_people(
        self, variables: list[Variable], field: str, number: Variable | None
    ) -> list[Variable]:
        """Of two that fit, the better is the one in which the copies of an invoice agree."""
        best = max((name_rank(variable, field) for variable in variables), default=0)
        variables = [variable for variable in variables if name_rank(variable, field) == best]
        if len(variables) < 2:
            return variables
        copies = evidence.copies(self.table, number, self._amounts) if number else None
        agreement = {v: evidence.agreement(self.table, v, copies) for v in variables}
        counts = {variable: self.samples[variable].nunique() for variable in variables}

        def merit(variable: Variable) -> tuple[float, ...]:
            agrees = agreement[variable] >= evidence.NEARLY * max(agreement.values())
            if not best:
                return agrees, counts[variable]
            # A code has one spelling, and a name many; but a code with few values names a group.
            is_code = (
                self.samples.has_digits(variable) and counts[variable] >= max(counts.values()) / 2
            )
            is_plain, blanks = is_plainly_named(variable, field), self.samples.blanks(variable)
            return agrees, is_plain, -blanks, is_code, counts[variable]

        first, *others = _best_first(variables, merit)
        # Without a name to go by, a column with far fewer values is no rival.
        return [first, *(v for v in others if best or counts[v] >= counts[first] / 2)]

    @cached_property
    def _amounts(self) -> np.ndarray:
        if amount := self.fields[AMOUNT]:
            with suppress(DataError):
                return read_amounts(self.table, amount, np.ones(len(self.table), bool))[0]
        return np.full(len(self.table), np.nan)

    def numbers(self) -> list[Variable]:
        candidates = [
            variable
            for variable in self._identifying()
            if name_rank(variable, NUMBER) or self._is_numbering(variable)
        ]
        party = self.fields.get(PARTY)
        if PARTY not in self.fields:
            # A first guess, which the numbers may yet change.
            parties = (v for v in self.parties() if name_rank(v, PARTY) or v not in candidates)
            party = next(parties, None) or self.fields[PAYER]
        candidates = [variable for variable in candidates if variable is not party]
        coded = list(filter(self.samples.has_digits, candidates))
        if len(candidates := coded or candidates) < 2:
            return candidates
        seen = {v: evidence.Numbering.of(self.table, v, party, self._amounts) for v in candidates}
        fitting = [variable for variable in candidates if not seen[variable].is_batch]
        best = max((name_rank(variable, NUMBER) for variable in fitting), default=0)

        def merit(variable: Variable) -> tuple[float, ...]:
            numbering, rank = seen[variable], name_rank(variable, NUMBER)
            # An order's or a contract's number repeats too, but in far more rows.
            tells = numbering.has_copies and (rank == best or numbering.is_nearly_unique)
            is_plain, blanks = is_plainly_named(variable, NUMBER), self.samples.blanks(variable)
            return tells, rank, is_plain, not numbering.is_row_key, -blanks, numbering.distinct

        first, *others = _best_first(fitting or candidates, merit)
        return [first, *(v for v in others if name_rank(v, NUMBER) or seen[v].has_copies)]

    def _is_numbering(self, variable: Variable) -> bool:
        """By its values alone. One stray such as 10050.1 does not make quantities of them."""
        if name_rank(variable, PARTY) or not self.samples.is_distinct(variable):
            return False
        if variable.is_continuous and self.uses[variable.name].used:
            values = self.table.get_column(variable).astype(float)
            whole = np.where(values % 1 == 0, values, np.nan)
            return guesses.is_running_number(variable, whole, self.table.ids)
        return self.samples.has_digits(variable)
