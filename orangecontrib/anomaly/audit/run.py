"""Running all the tests on a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..columns.lookup import find
from ..columns.parsing.date_spellings import ORDERS
from ..columns.parsing.texts import as_labels
from ..columns.roles.damage import damage_warnings
from ..columns.roles.reading import TableReading
from ..estimators.checks import DataError, check_choice
from ..estimators.progress import checkpoint, progress_range
from ..findings.currencies import sums_text
from . import duplicates, habits, sizes
from .cells import party_labels
from .digits import FirstDigits
from .fields import AMOUNT, CURRENCY, DATE, FIELDS, NUMBER, PARTY, PAYER
from .groups import (
    JUST_UNDER,
    KINDS,
    LIMIT,
    NEAR_DUPLICATE,
    NEEDS,
    SPLIT,
    WEEKEND,
    Group,
    rank_findings,
)
from .guesses import guess_fields
from .omissions import Omission, Rival, omissions_of
from .payments import Payments, read_payments
from .splits import splits, suggested_limit

MOST_DAYS = 31


@dataclass(frozen=True)
class Audit:
    """The result of running the tests on one table."""

    settings: "AuditTests"
    payments: Payments
    # See `groups.rank_findings`.
    findings: pd.DataFrame
    members: pd.DataFrame
    # By test: what it lacks, if it was not run.
    lacking: dict[str, str]
    digits: FirstDigits
    suggested_limit: float | None
    has_earlier: bool
    # The rows, columns and tests that were left out.
    omissions: list[Omission]
    # Other columns that fit a field, and would change the findings.
    rivals: list[Rival]
    # Cautions about the columns as a whole.
    doubts: list[str]

    @cached_property
    def cautions(self) -> list[str]:
        cautions = [omission.caution for omission in self.omissions]
        cautions += [*map(str, self.rivals), *self.payments.cautions, *self.doubts]
        return list(dict.fromkeys(filter(None, cautions)))

    @cached_property
    def _bounds(self) -> np.ndarray:
        return np.r_[0, self.findings["size"].cumsum()].astype(int)

    @cached_property
    def first_rows(self) -> np.ndarray:
        return self.members["row"].to_numpy(int)[self._bounds[:-1]]

    def rows_of(self, finding: int) -> np.ndarray:
        return self.members["row"].to_numpy(int)[slice(*self._bounds[finding : finding + 2])]

    def groups(self) -> list[Group]:
        rows = np.split(self.members["row"].to_numpy(int), self._bounds[1:-1])
        names = self.payments.currencies
        return [
            Group(f.kind, rows[at], f.evidence, f.reason, f.money, f.counted, names[f.currency])
            for at, f in enumerate(self.findings.itertuples())
        ]

    @cached_property
    def by_test(self) -> pd.DataFrame:
        """Each test's findings, the rows that they list, and the money that counts there.

        Several currencies have no sum: see `by_test_in`.
        """
        totals = self._by_test(self.members)
        return totals.assign(counted=np.nan) if self.payments.has_currencies else totals

    def by_test_in(self, currency: int) -> pd.DataFrame:
        members = self.members
        return self._by_test(members[self.payments.currency_of(members["row"]) == currency])

    def _by_test(self, members: pd.DataFrame) -> pd.DataFrame:
        kinds = self.findings["kind"].to_numpy()[members["finding"].to_numpy(int)]
        totals = members.groupby(kinds).agg(
            findings=("finding", "nunique"), rows=("row", "nunique"), counted=("counted", "sum")
        )
        return totals.reindex(KINDS, fill_value=0)

    def stake_text(self, kind: str | None = None) -> str:
        """The money that counts in one test or in all, for each currency."""
        members = self.members
        if kind:
            members = members[members["finding"].map(self.findings["kind"]) == kind]
        return self.payments.sum_text(members.set_index("row")["counted"])

    def finding_money_text(self, finding: int, amount: float) -> str:
        currency = self.payments.currencies[self.findings.at[finding, "currency"]]
        return sums_text({currency: amount}, self.payments.decimals)

    def lacking_in(self, currency: int) -> dict[str, str]:
        """Why each test was not run in this currency. The limit is in the commonest one."""
        why = f"The {LIMIT} is in {self.payments.currencies[0]}"
        return ({k: why for k in KINDS if LIMIT in NEEDS[k]} if currency else {}) | self.lacking


@dataclass(frozen=True)
class AuditTests:
    """Duplicates, splits and the other tests that auditors run on payments.

    Parameters
    ----------
    limit : float, optional
        The approval limit. Without it, splits and amounts just under it are not sought. Of
        several currencies, it applies to the one that most rows have.
    party, payer, date, number, amount : str or False, optional
        Names of columns. Those not named are guessed, and False means that there is none.
    days : int
        The most days between the first and the last piece of a split.
    date_order : {"day first", "month first", "year first"}, optional
        For dates in text that can be read in several ways.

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

    def __post_init__(self) -> None:
        limit: object = self.limit
        if limit is not None and not (isinstance(limit, Real) and 0 < float(limit) < np.inf):
            raise DataError(f"The approval limit must be a number above 0, not {limit!r}.")
        if not (isinstance(self.days, Integral) and 0 <= self.days <= MOST_DAYS):
            raise DataError(f"The days of a split must be 0 to {MOST_DAYS}, not {self.days!r}.")
        if self.date_order is not None:
            check_choice("The order of dates", self.date_order, ORDERS)

    def groups(self, table: Table, earlier: Table | None = None) -> list[Group]:
        """The findings, the first in rank first. Parties not in `earlier` count as new."""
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
            payments = read_payments(reading, guess.fields, self.date_order)
        lacking, is_known = self._lacking(payments), _known_parties(payments, earlier)
        step = 0.5 / (1 + len(guess.rivals))
        with progress_range(0.4, 0.4 + step):
            findings, members = self._findings(payments, is_known)
        rivals = []
        for at, (field, variable) in enumerate(guess.rivals, 1):
            with progress_range(0.4 + at * step, 0.4 + (at + 1) * step):
                rivals.append(self._rival(payments, field, variable, (findings, members), earlier))
        checkpoint(0.9)
        is_first = payments.frame[CURRENCY] == 0
        amounts, tested = payments.frame[AMOUNT], payments.tested
        return Audit(
            self,
            payments,
            findings,
            members,
            lacking,
            FirstDigits.of(amounts.where(is_first & ~payments.is_reversed).to_numpy()),
            suggested_limit(tested[tested[CURRENCY] == 0]),
            is_known is not None,
            omissions_of(payments, guess.unfit, lacking),
            [rival for rival in rivals if rival and (rival.lost or rival.gained)],
            [*guess.cautions, *damage_warnings(table)],
        )

    def _findings(
        self, payments: Payments, is_known: np.ndarray | None
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each currency is tested by itself, so that no test adds or compares two."""
        tested, results = payments.tested, list[pd.DataFrame]()
        parts = tested[tested[PARTY] >= 0].groupby(CURRENCY)
        for at, (currency, paid) in enumerate(parts):
            with progress_range(at / len(parts), (at + 1) / len(parts)):
                limit = None if currency else self.limit
                results += self._results(payments, paid, limit, is_known)
        return rank_findings(results, payments)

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
        try:
            with progress_range(0, 0.3):
                other = read_payments(payments.reading, fields, self.date_order, payments.is_total)
            with progress_range(0.3, 1):
                theirs = self._findings(other, _known_parties(other, earlier))
        except DataError:
            return None
        before, after = _comparable(*found), _comparable(*theirs)
        return Rival(field, chosen.name, variable.name, len(before - after), len(after - before))

    def _lacking(self, payments: Payments) -> dict[str, str]:
        present = {field for field, variable in payments.fields.items() if variable}
        present |= {LIMIT} if self.limit else set()
        absent = {kind: [n for n in needs if n not in present] for kind, needs in NEEDS.items()}
        if not present & {NUMBER, DATE}:
            absent[NEAR_DUPLICATE].append(f"{NUMBER} or the {DATE}")
        return {kind: f"Needs the {' and the '.join(ns)}" for kind, ns in absent.items() if ns}

    def _results(
        self,
        payments: Payments,
        paid: pd.DataFrame,
        limit: float | None,
        is_known: np.ndarray | None,
    ) -> Iterator[pd.DataFrame]:
        """An invoice that is found to be paid again takes part in later tests once."""
        lacking = self._lacking(payments)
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
        if is_known is None:
            yield sizes.one_off_parties(paid, payments.population)
        else:
            yield sizes.new_parties(paid, is_known)


def _comparable(findings: pd.DataFrame, members: pd.DataFrame) -> set[tuple[object, ...]]:
    """Each finding's test, money and rows."""
    parts = np.split(members["row"].to_numpy(int), findings["size"].cumsum().to_numpy(int))[:-1]
    rows = (frozenset(part.tolist()) for part in parts)
    return set(zip(findings["kind"], findings["money"], rows, strict=True))


def _known_parties(payments: Payments, earlier: Table | None) -> np.ndarray | None:
    party = payments.fields[PARTY]
    if earlier is None or party is None:
        return None
    variable = find(earlier.domain, party.name)
    if variable is None or not len(earlier):
        raise DataError(
            f"Earlier Data needs rows, and the column '{party.name}'. Give the column that name "
            "with Edit Domain, or disconnect Earlier Data."
        )
    known = as_labels(variable, earlier.get_column(variable)).categories
    return party_labels(party, payments.table.get_column(party)).categories.isin(known)
