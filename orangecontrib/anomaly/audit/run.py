"""Running all the tests on a table."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..columns.parsing.date_spellings import ORDERS
from ..columns.roles.damage import damage_warnings
from ..columns.roles.reading import TableReading
from ..estimators.checks import DataError, check_choice
from ..estimators.progress import checkpoint, progress_range
from . import duplicates, habits, sizes
from .digits import FirstDigits
from .earlier import Earlier, paid_earlier, read_earlier
from .fields import AMOUNT, CURRENCY, DATE, FIELDS, NUMBER, PARTY, PAYER
from .groups import (
    EARLIER,
    JUST_UNDER,
    KINDS,
    LIMIT,
    NEAR_DUPLICATE,
    NEEDS,
    PAID_EARLIER,
    SPLIT,
    WEEKEND,
    Group,
    joined,
    rank_findings,
)
from .guesses import guess_fields, named_column
from .invoices import with_charges
from .limits import Limit, over_limit
from .omissions import Rival, omissions_of
from .payments import Payments, read_payments
from .result import Audit
from .scope import SWITCHED_OFF, Exclusion, absent_parties, party_exclusions, within_scope
from .signs import check_marker, marker_column
from .splits import splits, suggested_limit

MOST_DAYS = 31


@dataclass(frozen=True)
class AuditTests:
    """Duplicates, splits and the other tests that auditors run on payments.

    Parameters
    ----------
    limit : float, optional
        The approval limit. Without it, payments over it or just under it and splits are not
        sought. Of several currencies, it applies to the one that most rows have.
    party, payer, date, number, amount : str or False, optional
        Names of columns. Those not named are guessed, and False means that there is none.
    days : int
        The most days between the first and the last piece of a split.
    date_order : {"day first", "month first", "year first"}, optional
        For dates in text that can be read in several ways.
    allows_limit : bool
        Whether a payment of exactly the limit needs no approval.
    smallest : float, optional
        Findings with less at stake are left out. It is in the limit's currency.
    skipped : list of str
        The tests that are switched off, by their findings' `kind`.
    left_out : list of str
        The parties whose payments are not tested.
    debit_credit : str or False, optional
        The name of a column that marks the credits. It is guessed as the others are.

    Examples
    --------
    >>> import pandas as pd
    >>> from Orange.data import table_from_frame
    >>> paid = {"vendor": ["Oak", "Elm", "Oak"], "invoice": ["A17", "B4", "A17"]}
    >>> table = table_from_frame(pd.DataFrame(paid | {"amount": [80.5, 12.0, 80.5]}))
    >>> [(group.kind, group.rows.tolist(), group.money) for group in AuditTests().groups(table)]
    [('duplicate', [0, 2], 80.5)]
    """

    limit: float | None = None
    party: str | bool | None = None
    payer: str | bool | None = None
    date: str | bool | None = None
    number: str | bool | None = None
    amount: str | bool | None = None
    days: int = 1
    date_order: str | None = None
    allows_limit: bool = False
    smallest: float | None = None
    skipped: Collection[str] = ()
    left_out: Collection[str] = ()
    debit_credit: str | bool | None = None

    def __post_init__(self) -> None:
        limit: object = self.limit
        if limit is not None and not (isinstance(limit, Real) and 0 < float(limit) < np.inf):
            raise DataError(f"The approval limit must be a number above 0, not {limit!r}.")
        if not (isinstance(self.days, Integral) and 0 <= self.days <= MOST_DAYS):
            raise DataError(f"The days of a split must be 0 to {MOST_DAYS}, not {self.days!r}.")
        if self.date_order is not None:
            check_choice("The order of dates", self.date_order, ORDERS)
        least: object = self.smallest
        if least is not None and not (isinstance(least, Real) and 0 <= float(least) < np.inf):
            raise DataError(f"The smallest amount at stake must be 0 or more, not {least!r}.")
        for names in (self.skipped, self.left_out):
            if isinstance(names, str) or not all(isinstance(name, str) for name in names):
                raise DataError(f"Give tests and parties as a list of texts, not {names!r}.")
        for kind in self.skipped:
            check_choice("A test to skip", kind, KINDS)

    def groups(self, table: Table, earlier: Table | None = None) -> list[Group]:
        """The findings, the first in rank first. `earlier` has the period before."""
        return self.run(table, earlier).groups()

    def run(self, table: Table, earlier: Table | None = None) -> Audit:
        if not len(table):
            raise DataError("The data has no rows. Check the filters upstream.")
        if table.is_sparse():
            raise DataError("Audit Tests needs a table of payments, and this one is sparse.")
        with progress_range(0, 0.15):
            reading = TableReading(table)
            guess = guess_fields(reading, {field: vars(self)[field] for field in FIELDS})
        with progress_range(0.15, 0.4):
            marker = self._marker(reading)
            payments = read_payments(reading, guess.fields, self.date_order, marker, self.left_out)
        step = 0.5 / (1 + len(guess.rivals))
        with progress_range(0.4, 0.4 + step):
            with progress_range(0, 0.1):
                before = read_earlier(payments, earlier, self.date_order)
            with progress_range(0.1, 1):
                findings, members, scope = self._findings(payments, before)
        rivals = []
        for at, (field, variable) in enumerate(guess.rivals, 1):
            with progress_range(0.4 + at * step, 0.4 + (at + 1) * step):
                rivals.append(self._rival(payments, field, variable, (findings, members), earlier))
        checkpoint(0.9)
        lacking = self._lacking(payments, before)
        lacking = {k: lacking.get(k, SWITCHED_OFF) for k in KINDS if k in {*lacking, *self.skipped}}
        tested = payments.tested
        whom = f"{PARTY} or {PAYER}" if payments.fields[PAYER] else PARTY
        notes = habits.plain_counts(tested, self._limit, whom)
        tested = tested[tested[CURRENCY] == 0]
        return Audit(
            self,
            payments,
            findings,
            members,
            lacking,
            FirstDigits.of(tested[AMOUNT].reindex(payments.frame.index).to_numpy()),
            suggested_limit(tested),
            before.described if before else None,
            omissions_of(payments, guess.unfit, lacking),
            [rival for rival in rivals if rival and (rival.lost or rival.gained)],
            [
                *guess.cautions,
                *damage_warnings(table),
                *(before.cautions if before else ()),
                *absent_parties(payments),
            ],
            [*party_exclusions(payments), *scope],
            {kind: note for kind, note in notes.items() if kind not in lacking},
        )

    @property
    def _limit(self) -> Limit | None:
        return Limit(self.limit, self.allows_limit) if self.limit else None

    def _marker(self, reading: TableReading) -> Variable | None:
        if self.debit_credit is None:
            return marker_column(reading)
        if variable := named_column(reading.table, "debit or credit", self.debit_credit):
            check_marker(reading, variable)
        return variable

    def _findings(
        self, payments: Payments, earlier: Earlier | None
    ) -> tuple[pd.DataFrame, pd.DataFrame, list[Exclusion]]:
        """Each currency is tested by itself, so that no test adds or compares two."""
        results, lacking = list[pd.DataFrame](), self._lacking(payments, earlier)
        parts = payments.tested.groupby(CURRENCY)
        for at, (currency, everything) in enumerate(parts):
            limit, paid = None if currency else self._limit, everything[everything[PARTY] >= 0]
            if len(paid) and earlier and PAID_EARLIER not in lacking:
                results += paid_earlier(paid, earlier, currency)
            with progress_range(at / len(parts), (at + 1) / len(parts)):
                results += self._results(payments, paid, limit, earlier) if len(paid) else []
            if limit:
                results.append(over_limit(everything, limit))
        skipped = [kind for kind in self.skipped if kind not in lacking]
        findings, members = rank_findings(joined(results), payments)
        return within_scope(findings, members, payments, skipped, self.smallest)

    def _rival(
        self,
        payments: Payments,
        field: str,
        variable: Variable,
        found: tuple[pd.DataFrame, pd.DataFrame],
        earlier: Table | None,
    ) -> Rival | None:
        """How the findings differ with another column. None if that column cannot be used."""
        fields, chosen = payments.fields | {field: variable}, payments.fields[field]
        assert chosen is not None
        marker, is_total = payments.marker, payments.is_total
        try:
            with progress_range(0, 0.3):
                other = read_payments(
                    payments.reading, fields, self.date_order, marker, self.left_out, is_total
                )
            with progress_range(0.3, 0.4):
                period = read_earlier(other, earlier, self.date_order)
            with progress_range(0.4, 1):
                findings, members, _ = self._findings(other, period)
        except DataError:
            return None
        before, after = _comparable(*found), _comparable(findings, members)
        return Rival(field, chosen.name, variable.name, len(before - after), len(after - before))

    def _lacking(self, payments: Payments, earlier: Earlier | None) -> dict[str, str]:
        present = {field for field, variable in payments.fields.items() if variable}
        present |= {need for need, given in ((LIMIT, self.limit), (EARLIER, earlier)) if given}
        absent = {kind: [n for n in needs if n not in present] for kind, needs in NEEDS.items()}
        if not present & {NUMBER, DATE}:
            for kind in (NEAR_DUPLICATE, PAID_EARLIER):
                absent[kind].append(f"{NUMBER} or the {DATE}")
        lacking = {kind: f"Needs the {' and the '.join(ns)}" for kind, ns in absent.items() if ns}
        return lacking | ({PAID_EARLIER: earlier.lacking} if earlier and earlier.lacking else {})

    def _results(
        self,
        payments: Payments,
        paid: pd.DataFrame,
        limit: Limit | None,
        earlier: Earlier | None,
    ) -> Iterator[pd.DataFrame]:
        """An invoice that is found to be paid again takes part in later tests once."""
        lacking, paid = self._lacking(payments, earlier), with_charges(paid)
        for at, test in enumerate(
            (duplicates.duplicates, duplicates.retyped, duplicates.other_party)
        ):
            with progress_range(at / 5, (at + 1) / 5):
                found = test(paid, payments.texts[NUMBER])
            yield found
            paid = paid.drop(found["row"][found["stake"] > 0])
        if limit and SPLIT not in lacking:
            yield splits(paid, limit, self.days)
        yield duplicates.same_day(paid)
        for at, who in enumerate(field for field in (PARTY, PAYER) if payments.fields[field]):
            checkpoint(0.7 + at / 10)
            if limit and JUST_UNDER not in lacking:
                yield habits.just_under(paid, who, limit)
            yield habits.round_amounts(paid, who)
            if WEEKEND not in lacking:
                yield habits.weekends(paid, who)
        checkpoint(0.9)
        yield sizes.relative_size(paid)
        if earlier is None:
            yield sizes.one_off_parties(paid, payments.population)
        else:
            yield sizes.new_parties(paid, earlier.is_known)


def _comparable(findings: pd.DataFrame, members: pd.DataFrame) -> set[tuple[object, ...]]:
    """Each finding's test, money and rows."""
    parts = np.split(members["row"].to_numpy(int), findings["size"].cumsum().to_numpy(int))[:-1]
    rows = (frozenset(part.tolist()) for part in parts)
    return set(zip(findings["kind"], findings["money"], rows, strict=True))
