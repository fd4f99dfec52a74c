"""The result of an audit, and its totals."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..findings.currencies import sums_text
from .digits import FirstDigits
from .groups import KINDS, LIMIT, NEEDS, Group
from .omissions import Omission, Rival
from .payments import Payments
from .scope import Exclusion
from .strength import Total, strength_text, totals_by_evidence

if TYPE_CHECKING:
    from .run import AuditTests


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
    # See `Earlier.described`. None without Earlier Data.
    earlier: dict[str, Any] | None
    # The rows, columns and tests that were left out.
    omissions: list[Omission]
    # Other columns that fit a field, and would change the findings.
    rivals: list[Rival]
    # Cautions about the columns as a whole.
    doubts: list[str]
    # What the auditor chose to leave out.
    scope: list[Exclusion]
    # By test: what it compared, and the plain count.
    notes: dict[str, str]

    @property
    def has_earlier(self) -> bool:
        return self.earlier is not None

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

    @cached_property
    def by_evidence(self) -> dict[str, Total]:
        lines = self.members.join(self.findings[["evidence", "currency"]], on="finding")
        names = np.array(self.payments.currencies, object)[lines["currency"].to_numpy(int)]
        return totals_by_evidence(lines.assign(currency=names, stake=lines["counted"]))

    def strength_text(self) -> str:
        return strength_text(self.by_evidence, self.payments.decimals)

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
