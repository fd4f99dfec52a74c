"""The one reading of a table: what each column is, how sure that is, and which others would fit.

It follows from the cells, the reader's notes and what the user chose here or upstream. Labels have
no say in it, and it is made anew for each table, so it cannot leak between folds or go stale.
"""

from contextlib import suppress
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ...estimators.checks import DataError
from .. import added
from ..parsing.date_spellings import ORDERS
from ..parsing.dates import USUAL_SERIALS, Dates
from . import choice, counters, guesses, names, read_as
from .carried import carried_date, carried_order
from .choice import ColumnUse, Overrides
from .currencies import currency_columns
from .damage import dated_times_of_day
from .date_columns import SAMPLE, counts_seconds, read_days
from .money import MoneyColumns, money_columns
from .samples import ColumnSamples
from .whole_table import with_table_roles


class Kind(StrEnum):
    """What a column holds."""

    NUMBER = "number"
    MONEY = "money"
    CODE = "code"
    CATEGORY = "category"
    TEXT = "text"
    DATE = "date"
    TIME_OF_DAY = "time of day"
    ID = "ID"
    LABEL = "label"


class TableReading:
    """What a table's columns are. Each part is worked out when it is first asked for.

    Lists of columns have the likeliest first. Ties go by the alphabet, so the order of the columns
    never counts.
    """

    def __init__(
        self, table: Table, choices: Overrides | None = None, uses: list[ColumnUse] | None = None
    ) -> None:
        """`choices` add to those from upstream. A fit passes the `uses` that it has found."""
        self.table, self.samples, self._given_uses = table, ColumnSamples(table), uses
        self.choices = choice.combined_choices(added.carried_choices(table), choices or {})
        self.chosen_date = carried_date(table)
        self._read: dict[Variable, pd.Series] = {}

    @cached_property
    def variables(self) -> list[Variable]:
        return sorted(added.users_variables(self.table), key=lambda variable: variable.name)

    @cached_property
    def uses(self) -> dict[str, ColumnUse]:
        """Leaving a column out of a model does not change what it is, so only roles count."""
        if (uses := self._given_uses) is None:
            roles = {name: role for name, role in self.choices.items() if role in choice.ROLES}
            uses = choice.choose_columns(self.table, overrides=roles, with_times=True)
            uses = with_table_roles(self.table, uses)
        return {use.name: use for use in uses}

    def kind(self, variable: Variable) -> Kind:
        use = self.uses[variable.name]
        if variable in self._times_of_day:
            return Kind.TIME_OF_DAY
        if variable in self._timed or variable in self.dates:
            return Kind.DATE
        if use.why in choice.LABELS:
            return Kind.LABEL
        if use.why == choice.LIKE_AN_ID:
            is_meter = counters.is_meter(variable, self.table.get_column(variable))
            return Kind.NUMBER if is_meter else Kind.ID
        if use.role == choice.CATEGORY:
            return Kind.CODE if use.why.startswith(choice.CODES) else Kind.CATEGORY
        if use.role == choice.MONEY or self.samples.has_currencies(variable):
            return Kind.MONEY
        if variable.is_continuous or use.used or use.misread:
            return Kind.NUMBER
        return Kind.CATEGORY if variable.is_discrete else Kind.TEXT

    def is_quantity(self, variable: Variable) -> bool:
        """Whether it is a feature whose cells can be read as sizes."""
        use = self.uses[variable.name]
        if use.why == choice.LIKE_AN_ID:
            return self.kind(variable) == Kind.NUMBER
        return use.used and use.role in (choice.AMOUNT, choice.MONEY)

    def may_identify(self, variable: Variable) -> bool:
        """Whether its values may name someone or something, rather than measure or describe."""
        cells = self.samples[variable].dropna()
        return not (
            names.has(variable, names.DESCRIBING)
            or names.is_money(variable, outright=True)
            or cells.empty
            or (variable.is_continuous and (cells % 1 != 0).mean() >= 0.5)
            or variable in self._days
            or variable in self._timed
        )

    def is_numbering(self, variable: Variable) -> bool:
        """By its values alone. One stray such as 10050.1 does not make quantities of them."""
        if not self.samples.is_distinct(variable):
            return False
        if variable.is_continuous and self.uses[variable.name].used:
            values = self.table.get_column(variable).astype(float)
            whole = np.where(values % 1 == 0, values, np.nan)
            return guesses.is_running_number(variable, whole, self.table.ids)
        return self.samples.has_digits(variable)

    @cached_property
    def currencies(self) -> list[Variable]:
        return currency_columns(self.table)

    def money(self, among: list[Variable]) -> MoneyColumns:
        numbers = (v for v in among if v not in self._timed and v not in self._days)
        return money_columns(self.samples, {v: self.uses[v.name] for v in numbers})

    @cached_property
    def elapsed(self) -> list[Variable]:
        """The columns of plain numbers that count time."""
        return [v for v in self.variables if counters.is_elapsed(self.table, v)]

    @cached_property
    def times(self) -> list[Variable]:
        """The columns of dates and of times of day, but not Excel's numbers for dates."""
        dates = [variable for variable in self.dates if variable in self._timed]
        return dates + [variable for variable in self._timed if variable not in dates]

    @cached_property
    def dates(self) -> list[Variable]:
        """The columns that may say on which day a row took place."""

        def merit(variable: Variable) -> tuple[float, ...]:
            days, is_chosen = self._days[variable], variable == self.chosen_date
            blanks, rank = round(days.isna().mean() * 50), names.rank(variable, names.EVENT)
            # An invoice is written before it is entered or paid.
            return is_chosen, self.is_event(variable), -blanks, rank, -days.mean()

        def has_open_ends(variable: Variable) -> bool:
            """Such a column tells how long something holds."""
            is_short = self._days[variable].count() < self.samples[variable].count()
            return is_short and names.has(variable, names.DEADLINE) and variable != self.chosen_date

        fitting = [v for v in self._days if self.is_dated(v) and not has_open_ends(v)]
        return sorted(fitting, key=merit, reverse=True)

    def is_event(self, variable: Variable) -> bool:
        """Whether one of the `dates` is unlike a due date, or the day of the export."""
        return not names.has(variable, names.DEADLINE) and self._days[variable].nunique() > 1

    def is_dated(self, variable: Variable) -> bool:
        """Most of its filled cells are believable dates, which 9999-12-31 is not."""
        days = self._days.get(variable)
        return days is not None and days.count() > self.samples[variable].count() / 2

    def order(self, variable: Variable) -> str | None:
        """The order of day and month that was chosen or found upstream, if there is one."""
        if (role := self.choices.get(variable.name)) in ORDERS:
            return str(role)
        if variable.is_time or not added.carried(self.table, added.ORDERS_ATTRIBUTE):
            return None
        return carried_order(self.table, Dates.of(variable, self.samples.values(variable)))

    def passed_on(
        self,
        output: Table,
        money: str | None = None,
        date: str | None = None,
        orders: dict[str, str] | None = None,
    ) -> Table:
        """The output with this reading, and with the columns and orders that the user chose here.

        An evident order goes along, since some of the rows alone may leave it in doubt.
        """
        chosen: dict[str, bool | str] = {money: choice.MONEY} if money else {}
        for name, order in (orders or {}).items():
            if self.choices.get(name) in choice.TIME_ROLES:
                chosen[name] = order if order in choice.TIME_ROLES else choice.TIME
        known = self._evident_orders() | added.carried(self.table, added.ORDERS_ATTRIBUTE)
        notes = {
            added.CHOICES_ATTRIBUTE: choice.combined_choices(self.choices, chosen),
            added.DATE_ATTRIBUTE: {"name": date} if date else None,
            added.ORDERS_ATTRIBUTE: known | (orders or {}),
        }
        return added.carrying(output, notes)

    def _evident_orders(self) -> dict[str, str]:
        orders = {}
        for variable in (v for v in self.variables if not v.is_continuous):
            values = self.table.get_column(variable)[:: len(self.table) // SAMPLE + 1]
            if self._holds_times(variable) and (
                order := Dates.of(variable, values).evident_order()
            ):
                orders[variable.name] = order
        return orders

    def _holds_times(self, variable: Variable) -> bool:
        role = self.choices.get(variable.name)
        if isinstance(role, str):
            return role in choice.TIME_ROLES
        return choice.holds_times(self.table, variable) or counts_seconds(
            variable, self.table.get_column(variable)
        )

    @cached_property
    def _timed(self) -> list[Variable]:
        return list(filter(self._holds_times, self.variables))

    @cached_property
    def _times_of_day(self) -> list[Variable]:
        on_day_0 = [v for v in self._timed if set(self._read_days(v).dropna()) == {0}]
        return on_day_0 + dated_times_of_day(self.table)

    @cached_property
    def _days(self) -> dict[Variable, pd.Series]:
        """A sample of the days in each column that holds dates or is called so."""
        days = {v: self._read_days(v) for v in self.variables if self._may_be_dates(v)}
        return {variable: sample for variable, sample in days.items() if len(sample)}

    def _may_be_dates(self, variable: Variable) -> bool:
        if variable in self._timed:
            has_date = not variable.is_time or variable.have_date
            return bool(has_date) and variable not in self._times_of_day
        if read_as.is_settled(variable) or isinstance(self.choices.get(variable.name), str):
            return False
        # By their values alone, Excel's numbers for dates might be amounts.
        if variable.is_continuous and names.has(variable, names.MAYBE_DATE):
            cells = self.samples[variable]
            if cells.between(*USUAL_SERIALS).sum() > cells.count() / 2:
                return True
        return names.has(variable, names.DATE)

    def _read_days(self, variable: Variable) -> pd.Series:
        """Empty if too many of the cells are no dates."""
        if variable not in self._read:
            self._read[variable] = pd.Series(dtype=float)
            with suppress(DataError):
                days = read_days(variable, self.samples.values(variable))[0]
                self._read[variable] = pd.Series(days)
        return self._read[variable]
