"""Which columns hold the party, the payer, the date, the number and the amount.

The table's reading has the date and the money, and says which columns may name someone or
something. Among those, the copies of invoices decide.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from Orange.data import Table, Variable

from ..columns.lookup import find
from ..columns.roles import names
from ..columns.roles.money import Certainty
from ..columns.roles.reading import Kind, TableReading
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from . import evidence
from .cells import read_amounts
from .fields import AMOUNT, DATE, FIELDS, MEANINGS, NUMBER, PARTY, PAYER, Fields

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


def guess_fields(reading: TableReading, named: Mapping[str, str | bool | None]) -> FieldGuess:
    """In `named`, None asks for a guess and False for no column."""
    table = reading.table
    fields: Fields = {
        f: named_column(table, f, name) for f, name in named.items() if name is not None
    }
    chosen = [variable.name for variable in fields.values() if variable]
    if len(set(chosen)) < len(chosen):
        twice = max(chosen, key=chosen.count)
        raise DataError(f"'{twice}' is chosen twice. Give each part of a payment its own column.")
    if len(fields) == len(FIELDS):
        return FieldGuess(fields, [], {}, [])
    columns, rivals = _Columns(reading, fields), list[tuple[str, Variable]]()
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


def named_column(table: Table, field: str, name: str | bool) -> Variable | None:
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

    def __init__(self, reading: TableReading, fields: Fields) -> None:
        self.reading, self.table, self.samples = reading, reading.table, reading.samples
        # Shared with the caller, who fills it in.
        self.fields = fields
        self.cautions: list[str] = []

    @property
    def free(self) -> list[Variable]:
        taken = [*self.fields.values(), *self.reading.currencies]
        return [variable for variable in self.reading.variables if variable not in taken]

    def _identifying(self) -> list[Variable]:
        return list(filter(self.reading.may_identify, self.free))

    def unfit(self, named: Mapping[str, str | bool | None]) -> dict[str, str]:
        """The columns that are called like a guessed field as much as its own, but are spoilt."""
        found = {}
        for field in (field for field in FIELDS if named[field] is None):
            chosen = self.fields[field]
            least = max(names.claim(chosen, MEANINGS[field]), 1) if chosen else 1
            for variable in (v for v in self.free if names.claim(v, MEANINGS[field]) >= least):
                if self.samples[variable].notna().mean() < 0.5:
                    found[variable.name] = "is mostly blank"
                elif field == DATE and not self.reading.is_dated(variable):
                    if self.reading.kind(variable) != Kind.TIME_OF_DAY:
                        found[variable.name] = "has too few usable dates"
                elif field == AMOUNT and chosen and not names.claim(chosen, MEANINGS[field]):
                    found[variable.name] = "has too few usable amounts"
        return found

    def dates(self) -> list[Variable]:
        dates = [variable for variable in self.reading.dates if variable in self.free]
        if self.reading.chosen_date in dates:
            return dates[:1]
        return dates[:1] + list(filter(self.reading.is_event, dates[1:]))

    def amounts(self) -> list[Variable]:
        columns, certainty, is_contested = self.reading.money(self.free)
        if certainty > Certainty.ANY_NUMBER:
            return columns
        if is_contested:
            self.cautions.append(
                f"No column looks like money, so '{columns[0].name}' stands for the amount. "
                "If that is wrong, choose another."
            )
        return columns[:1]

    def payers(self) -> list[Variable]:
        others = [v for v in self._identifying() if names.rank(v, names.PARTY) < 2]
        return self._of_people([v for v in others if names.rank(v, names.PAYER)], PAYER, None)

    def parties(self) -> list[Variable]:
        candidates, number = self._identifying(), self.fields.get(NUMBER)
        called = [
            variable
            for variable in candidates
            if names.rank(variable, names.PARTY)
            # A "Vendor Invoice" is a number, and an "Invoicing Party" is not.
            and not (names.rank(variable, names.DOCUMENT) and self.samples.is_distinct(variable))
        ]
        if called := called or [v for v in candidates if number and names.rank(v, names.PARTY)]:
            return self._of_people(called, PARTY, number)
        repeated = [v for v in candidates if self.reading.kind(v) in (Kind.CATEGORY, Kind.CODE)]
        return self._of_people(repeated, PARTY, number)

    def _of_people(
        self, variables: list[Variable], field: str, number: Variable | None
    ) -> list[Variable]:
        """Of two that fit, the better is the one in which the copies of an invoice agree."""
        best = max((names.rank(variable, MEANINGS[field]) for variable in variables), default=0)
        variables = [
            variable for variable in variables if names.rank(variable, MEANINGS[field]) == best
        ]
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
            is_plain, blanks = (
                names.is_plain(variable, MEANINGS[field]),
                self.samples.blanks(variable),
            )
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
            if names.rank(variable, names.DOCUMENT)
            or (not names.rank(variable, names.PARTY) and self.reading.is_numbering(variable))
        ]
        party = self.fields.get(PARTY)
        if PARTY not in self.fields:
            # A first guess, which the numbers may yet change.
            parties = (
                v for v in self.parties() if names.rank(v, names.PARTY) or v not in candidates
            )
            party = next(parties, None) or self.fields[PAYER]
        candidates = [variable for variable in candidates if variable is not party]
        coded = list(filter(self.samples.has_digits, candidates))
        if len(candidates := coded or candidates) < 2:
            return candidates
        seen = {v: evidence.Numbering.of(self.table, v, party, self._amounts) for v in candidates}
        fitting = [variable for variable in candidates if not seen[variable].is_batch]
        best = max((names.rank(variable, names.DOCUMENT) for variable in fitting), default=0)

        def merit(variable: Variable) -> tuple[float, ...]:
            numbering, rank = seen[variable], names.rank(variable, names.DOCUMENT)
            # An order's or a contract's number repeats too, but in far more rows.
            tells = numbering.has_copies and (rank == best or numbering.is_nearly_unique)
            is_plain, blanks = (
                names.is_plain(variable, names.DOCUMENT),
                self.samples.blanks(variable),
            )
            return tells, rank, is_plain, not numbering.is_row_key, -blanks, numbering.distinct

        first, *others = _best_first(fitting or candidates, merit)
        return [first, *(v for v in others if names.rank(v, names.DOCUMENT) or seen[v].has_copies)]
