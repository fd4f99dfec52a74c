"""The auditor's choices of what to leave out, each with its count and money."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..columns.formatting.wording import rows_text
from ..findings.currencies import sums_text
from .fields import AMOUNT, CURRENCY, PARTY
from .groups import KINDS, rank_findings
from .money import decimals_for
from .payments import Payments

LEFT_OUT, SWITCHED_OFF, SMALLEST = "Party left out", "Switched off", "Smallest amount at stake"


@dataclass(frozen=True)
class Exclusion:
    """One choice of scope, and what it leaves out."""

    # LEFT_OUT, SWITCHED_OFF or SMALLEST.
    what: str
    # The party, the test or the amount.
    name: str
    # None for a party, whose payments are not tested at all.
    findings: int | None
    # A party's payments and their total. Otherwise the rows that no finding in the scope lists,
    # and their money at stake, which no other exclusion counts. The money is by currency.
    rows: int
    money: dict[str, float]

    @property
    def choice(self) -> str:
        return f"{self.what}: {self.name}"

    def sentence(self, decimals: int) -> str:
        rows, money = rows_text(self.rows), sums_text(self.money, decimals)
        if self.findings is None:
            return f"{self.choice} ({rows}, totalling {money})."
        findings = f"{self.findings:,} finding{'s' * (self.findings != 1)}"
        return f"{self.choice} (leaves out {findings}, and so {rows} with {money} at stake)."


def scope_of(record: Mapping[str, Any]) -> list[Exclusion]:
    return [Exclusion(**parts) for parts in record.get("scope", ())]


def scope_text(scope: Sequence[Exclusion], decimals: int) -> str:
    return " ".join(one.sentence(decimals) for one in scope) or "Nothing is left out by choice."


def party_exclusions(payments: Payments) -> list[Exclusion]:
    names = payments.texts[PARTY]
    return [
        Exclusion(LEFT_OUT, str(names[code]), None, len(rows), payments.sums(rows[AMOUNT]))
        for code, rows in payments.frame[payments.is_left_out].groupby(PARTY)
    ]


def absent_parties(payments: Payments) -> list[str]:
    """A caution, if some of the parties to leave out are not in the table."""
    count = payments.party_codes(payments.left_out).count(-1)
    caution = f"Parties to leave out that are not in this data: {count:,}. Check the Party column."
    return [caution] * bool(count)


def within_scope(
    findings: pd.DataFrame,
    members: pd.DataFrame,
    payments: Payments,
    skipped: Collection[str],
    smallest: float | None,
) -> tuple[pd.DataFrame, pd.DataFrame, list[Exclusion]]:
    """The findings that stay, their members, and what the two choices leave out.

    All tests have run, so switching one off changes no other's findings.
    """
    dropped = {(SWITCHED_OFF, k): findings["kind"] == k for k in KINDS if k in skipped}
    if smallest:
        name = sums_text({payments.currencies[0]: smallest}, decimals_for(np.array([smallest])))
        is_small = (findings["money"] < smallest) & (findings[CURRENCY] == 0)
        dropped[SMALLEST, name] = is_small & ~findings["kind"].isin(skipped)
    if not dropped:
        return findings, members, []
    of_member = members["finding"].to_numpy(int)
    kept = members[~np.any(list(dropped.values()), axis=0)[of_member]]
    is_lost = members["is_primary"] & ~members["row"].isin(kept["row"])
    scope = []
    for (what, name), is_dropped in dropped.items():
        lost = members[is_lost & is_dropped.to_numpy()[of_member]].set_index("row")["counted"]
        scope.append(Exclusion(what, name, int(is_dropped.sum()), len(lost), payments.sums(lost)))
    lines = kept.join(findings[["kind", "evidence", "reason", "test"]], on="finding")
    return *rank_findings(lines.rename(columns={"finding": "group"}), payments), scope
