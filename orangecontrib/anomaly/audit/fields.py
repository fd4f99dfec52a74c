"""Which columns hold the party, the payer, the date, the number and the amount."""

import re
from collections.abc import Mapping

import pandas as pd
from Orange.data import Table, Variable

from ..columns import choice, guesses
from ..columns.added import users_variables
from ..columns.reading import BLANKS, canonical, find
from ..columns.roles import MONEY_WORDS, with_table_roles
from ..estimators.checks import DataError

PARTY, PAYER, DATE, NUMBER, AMOUNT = FIELDS = "party", "payer", "date", "number", "amount"
# Parts of names, since exports run words together, as in MERCHNUM. The likeliest come first.
PARTY_NAMES = (
    "vend|suppl|merch|payee|creditor|kreditor|benefic|party|recipient|seller|contractor|provider|"
    "lieferant|fourniss|proveedor|fornitore|leverancier",
    "customer|client|debtor",
)
PAYER_NAMES = ("card|payer|holder", "employee|claimant|buyer|purchaser|requester|staff")
NUMBER_NAMES = (
    r"\binv|invoice|rechnung|factu|fattura",
    r"\bbill|receipt|\bref",
    "doc|voucher|beleg",
)
DATE_NAMES = (r"\binv|trans|purchase|doc", "pay|paid|post")
AMOUNT_NAMES = (r"total|gross|value|price|\bsum\b|\bnet\b",)
# These describe a party or an invoice, and do not identify it.
DESCRIBING = re.compile(
    "state|zip|postcode|postal|city|country|region|addr|categ|type|group|class|mcc|status|terms|"
    r"currency|phone|bank|iban|\bline|count\b(?<!account)|limit|qty|quantity"
)
SAMPLE_ROWS = 20_000
Fields = dict[str, Variable | None]


def fields_of(table: Table, named: Mapping[str, str | bool | None]) -> tuple[Fields, list[str]]:
    """Each field's column, and cautions. In `named`, None asks for a guess and False for none."""
    fields: Fields = {f: _named(table, f, name) for f, name in named.items() if name is not None}
    chosen = [variable.name for variable in fields.values() if variable]
    if len(set(chosen)) < len(chosen):
        twice = max(chosen, key=chosen.count)
        raise DataError(f"'{twice}' is chosen twice. Give each part of a payment its own column.")
    if len(fields) == len(FIELDS):
        return fields, []
    guess = _Guess(table, chosen)
    for field, guessed in (
        (AMOUNT, guess.amount),
        (DATE, guess.date),
        (PAYER, guess.payer),
        (NUMBER, guess.number),
        (PARTY, guess.party),
    ):
        if field not in fields:
            fields[field] = variable = guessed()
            guess.free = [other for other in guess.free if other is not variable]
    if fields[PARTY] is None and named[PARTY] is None and named[PAYER] is None:
        # Expense claims name nobody but the employee.
        fields[PARTY], fields[PAYER] = fields[PAYER], None
    return fields, guess.cautions


def _named(table: Table, field: str, name: str | bool) -> Variable | None:
    if name is False:
        return None
    if (variable := find(table.domain, str(name))) is None:
        raise DataError(f"The data has no column '{name}'. Choose another for the {field}.")
    return variable


def _spaced(variable: Variable) -> str:
    return canonical(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", variable.name))


def _called(variables: list[Variable], patterns: tuple[str, ...]) -> list[Variable]:
    """Those whose names fit the first pattern that fits any."""
    fitting = ([v for v in variables if re.search(pattern, _spaced(v))] for pattern in patterns)
    return next(filter(None, fitting), [])


class _Guess:
    def __init__(self, table: Table, taken: list[str]) -> None:
        uses = with_table_roles(table, choice.choose_columns(table, with_times=True))
        self.table, self.uses = table, {use.name: use for use in uses}
        self.free = [variable for variable in users_variables(table) if variable.name not in taken]
        self.cautions: list[str] = []

    def _sample(self, variable: Variable) -> pd.Series:
        """With blanks as missing."""
        cells = pd.Series(self.table.get_column(variable)[:: len(self.table) // SAMPLE_ROWS + 1])
        return cells.mask(cells.isin(BLANKS)) if variable.is_string else cells.astype(float)

    def _blanks(self, variable: Variable) -> float:
        """A few do not count."""
        return round(float(self._sample(variable).isna().mean()) * 50)

    def _identifying(self) -> list[Variable]:
        return [
            variable
            for variable in self.free
            if not DESCRIBING.search(_spaced(variable))
            and not guesses.name_words(variable) & MONEY_WORDS - {"payment"}
            and len(cells := self._sample(variable).dropna())
            and not (variable.is_continuous and (cells % 1).any())
            and not choice.holds_times(self.table, variable)
        ]

    def amount(self) -> Variable | None:
        uses = {variable: self.uses[variable.name] for variable in self.free}
        if money := [variable for variable, use in uses.items() if use.role == choice.MONEY]:
            return money[0]
        quantities = [v for v, use in uses.items() if use.used and use.role == choice.AMOUNT]
        # A misread column is refused later, with the cause. Another must not stand in for it.
        numbers = [
            variable
            for variable, use in uses.items()
            if use.role != choice.TIME
            and not variable.is_time
            and (variable.is_continuous or use.misread or variable in quantities)
        ]
        named = [variable for variable in numbers if guesses.name_words(variable) & MONEY_WORDS]
        named.sort(key=lambda variable: variable not in quantities)
        if named := named or _called(numbers, AMOUNT_NAMES):
            return named[0]
        if len(quantities) > 1:
            self.cautions.append(
                f"No column looks like money, so '{quantities[0].name}' stands for the amount. "
                "If that is wrong, choose another."
            )
        return next(iter(quantities), None)

    def date(self) -> Variable | None:
        dates = [variable for variable in self.free if choice.holds_times(self.table, variable)]
        dates = [variable for variable in dates if not variable.is_time or variable.have_date]
        preferred = _called(dates, DATE_NAMES)
        return min(
            dates,
            key=lambda var: ("due" in _spaced(var), self._blanks(var), var not in preferred),
            default=None,
        )

    def payer(self) -> Variable | None:
        others = [v for v in self._identifying() if not _called([v], PARTY_NAMES[:1])]
        return min(_called(others, PAYER_NAMES), key=self._blanks, default=None)

    def number(self) -> Variable | None:
        candidates = self._identifying()
        if named := _called(candidates, NUMBER_NAMES):
            return max(named, key=lambda var: (self._has_digits(var), -self._blanks(var)))
        unique = (
            variable
            for variable in candidates
            if not (self.uses[variable.name].used and variable.is_continuous)
            and not _called([variable], PARTY_NAMES)
            and self._sample(variable).nunique() > len(self._sample(variable)) / 2
        )
        return next(filter(self._has_digits, unique), None)

    def _has_digits(self, variable: Variable) -> bool:
        """As numbers of invoices do, and unlike descriptions, few spaces."""
        texts = self._sample(variable).dropna()[:200].map(variable.str_val)
        return bool((texts.str.contains(r"\d") & (texts.str.count(" ") < 2)).mean() > 0.8)

    def party(self) -> Variable | None:
        candidates = self._identifying()
        if named := _called(candidates, PARTY_NAMES):
            # A code has one spelling, and a name many.
            return min(named, key=lambda var: (self._blanks(var), not self._has_digits(var)))
        repeated = [v for v in candidates if self.uses[v.name].role == choice.CATEGORY]
        return max(repeated, key=lambda variable: self._sample(variable).nunique(), default=None)
