"""Running all the tests on a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real

import numpy as np
import pandas as pd
from Orange.data import Table

from ..columns.date_spellings import ORDERS
from ..columns.identifiers import rounding_warning
from ..columns.reading import as_labels, find
from ..estimators.checks import DataError, check_choice
from ..estimators.progress import checkpoint, portion
from . import duplicates, habits, sizes
from .digits import FirstDigits
from .fields import AMOUNT, DATE, FIELDS, NUMBER, PARTY, PAYER, fields_of
from .groups import JUST_UNDER, KINDS, LIMIT, NEAR_DUPLICATE, NEEDS, SPLIT, WEEKEND, Group, ranked
from .payments import Payments, read_payments
from .splits import splits, suggested_limit

MOST_DAYS = 31


@dataclass(frozen=True)
class Audit:
    settings: "AuditTests"
    payments: Payments
    # See `ranked`.
    findings: pd.DataFrame
    members: pd.DataFrame
    # By test: what it lacks, if it was not run.
    lacking: dict[str, str]
    digits: FirstDigits
    suggested_limit: float | None
    has_earlier: bool
    cautions: list[str]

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
        return [
            Group(found.kind, rows[at], found.evidence, found.reason, found.money, found.counted)
            for at, found in enumerate(self.findings.itertuples())
        ]

    @cached_property
    def by_test(self) -> pd.DataFrame:
        """Each test's findings, the rows that they list, and the money that counts there."""
        kinds = self.findings["kind"].to_numpy()[self.members["finding"].to_numpy(int)]
        totals = self.members.groupby(kinds).agg(
            findings=("finding", "nunique"), rows=("row", "nunique"), counted=("counted", "sum")
        )
        return totals.reindex(KINDS, fill_value=0)


@dataclass(frozen=True)
class AuditTests:
    """Duplicates, splits and the other tests that auditors run on payments.

    Parameters
    ----------
    limit : float, optional
        The approval limit. Without it, splits and amounts just under it are not sought.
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
        with portion(0, 0.15):
            fields, cautions = fields_of(table, {field: vars(self)[field] for field in FIELDS})
        with portion(0.15, 0.4):
            payments = read_payments(table, fields, self.date_order)
        cautions += [*payments.cautions, *filter(None, [rounding_warning(table)])]
        lacking, standing = self._lacking(payments), payments.standing
        is_known = _known_parties(payments, earlier)
        with portion(0.4, 0.9):
            paid = standing[standing[PARTY] >= 0]
            results = list(self._results(payments, paid, lacking, is_known)) if len(paid) else []
        checkpoint(0.9)
        digits = FirstDigits.of(payments.frame[AMOUNT].mask(payments.is_reversed).to_numpy())
        extras = digits, suggested_limit(standing), is_known is not None, cautions
        findings, members = ranked(results)
        return Audit(self, payments, findings, members, lacking, *extras)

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
        lacking: dict[str, str],
        is_known: np.ndarray | None,
    ) -> Iterator[pd.DataFrame]:
        """An invoice that is found to be paid again takes part in later tests once."""
        for at, test in enumerate(
            (duplicates.duplicates, duplicates.retyped, duplicates.other_party)
        ):
            with portion(at / 5, (at + 1) / 5):
                found = test(paid, payments.texts[NUMBER])
            yield found
            paid = paid.drop(found["row"][found["stake"] > 0])
        if self.limit and SPLIT not in lacking:
            yield splits(paid, self.limit, self.days)
        yield duplicates.same_day(paid)
        for at, who in enumerate(field for field in (PARTY, PAYER) if payments.fields[field]):
            checkpoint(0.7 + at / 10)
            if self.limit and JUST_UNDER not in lacking:
                yield habits.just_under(paid, who, self.limit)
            yield habits.round_amounts(paid, who)
            if WEEKEND not in lacking:
                yield habits.weekends(paid, who)
        checkpoint(0.9)
        yield sizes.relative_size(paid)
        if is_known is None:
            yield sizes.one_off_parties(paid, payments.population)
        else:
            yield sizes.new_parties(paid, is_known)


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
    return as_labels(party, payments.table.get_column(party)).categories.isin(known)
