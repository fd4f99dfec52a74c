"""What a test finds: groups of rows, ranked, with each row's money counted once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .fields import AMOUNT, DATE, NUMBER, PARTY
from .money import DECIMALS
from .payments import Payments

DUPLICATE, NEAR_DUPLICATE, SPLIT = "duplicate", "near duplicate", "split"
JUST_UNDER, ROUND, WEEKEND = "just under the limit", "round amounts", "weekends"
RELATIVE_SIZE, NEW_PARTY = "relative size", "new or one-off party"
OVER_LIMIT, PAID_EARLIER = "over the limit", "paid in an earlier period"
LIMIT, EARLIER = "approval limit", "earlier data"
# The tests, and what each cannot do without.
NEEDS = {
    DUPLICATE: (PARTY, NUMBER),
    NEAR_DUPLICATE: (PARTY,),
    SPLIT: (PARTY, DATE, LIMIT),
    JUST_UNDER: (PARTY, LIMIT),
    ROUND: (PARTY,),
    WEEKEND: (PARTY, DATE),
    RELATIVE_SIZE: (PARTY,),
    NEW_PARTY: (PARTY,),
    OVER_LIMIT: (LIMIT,),
    PAID_EARLIER: (PARTY, EARLIER),
}
KINDS = tuple(NEEDS)
STRONG, MEDIUM, WEAK = "strong", "medium", "weak"
# What the money at stake is multiplied by for the ranking.
WEIGHTS = {STRONG: 1.0, MEDIUM: 0.1, WEAK: 0.01}


@dataclass(frozen=True)
class Group:
    """One finding: the rows that a test lists together."""

    kind: str
    # Indices into the table.
    rows: np.ndarray
    evidence: str
    reason: str
    # What is at stake, and the part of it that no stronger finding counts.
    money: float
    counted: float
    # The currency of the money; empty if the file has only one.
    currency: str = ""


def members(
    kind: str, rows: pd.DataFrame, group: object, evidence: object, reason: object, staked: object
) -> pd.DataFrame:
    """A test's result: a line for each row of each group. `staked` marks the money at stake.

    The arguments after `rows` are one value for all, or one for each row.
    """
    found = pd.DataFrame(index=rows.index).assign(
        kind=kind, group=group, evidence=evidence, reason=reason, staked=staked
    )
    found["stake"] = rows[AMOUNT].where(found.pop("staked").astype(bool), 0.0)
    return found.rename_axis("row").reset_index()


def joined(results: list[pd.DataFrame]) -> pd.DataFrame:
    """The tests' results as one, in which `test` is the place of each."""
    nothing = members("", pd.DataFrame({AMOUNT: np.empty(0)}), 0, "", "", False)
    parts = [part.assign(test=at) for at, part in enumerate(results) if len(part)]
    return pd.concat(parts or [nothing.assign(test=0)], ignore_index=True)


def rank_findings(lines: pd.DataFrame, payments: Payments) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The findings, the first in rank first; and their members, by finding.

    Of the findings that list a row, one is its primary finding, and its money counts only there.
    A finding's rows share a currency.
    """
    lines = lines.assign(currency=payments.currency_of(lines["row"]))
    lines["finding"] = lines.groupby(["test", "group"], sort=False).ngroup()
    findings = lines.groupby("finding").agg(
        kind=("kind", "first"),
        evidence=("evidence", "first"),
        reason=("reason", "first"),
        test=("test", "first"),
        size=("row", "size"),
        currency=("currency", "first"),
        money=("stake", "sum"),
    )
    weight = findings["evidence"].map(WEIGHTS).astype(float)
    # An exact repeat is a fact, so it keeps its rows unless it has a harmless cause.
    kinds, evidence = findings["kind"], findings["evidence"]
    is_exact = (kinds == DUPLICATE) & (evidence != WEAK)
    is_exact |= (kinds == PAID_EARLIER) & (evidence == STRONG)
    claims = np.lexsort((findings["test"], -weight, ~is_exact))
    lines = lines.iloc[np.argsort(np.argsort(claims)[lines["finding"]], kind="stable")]
    lines = lines.assign(is_primary=~lines["row"].duplicated())
    lines["counted"] = lines["stake"].where(lines["is_primary"], 0.0)
    findings["counted"] = lines.groupby("finding")["counted"].sum()
    findings["priority"] = weight * findings["money"]
    if payments.has_currencies:
        # Counted in usual payments, which needs no rate of exchange.
        findings["priority"] /= payments.usual_amounts[findings["currency"].to_numpy(int)]
    findings = findings.round({"money": DECIMALS, "counted": DECIMALS})
    order = np.argsort(-findings["priority"].to_numpy(), kind="stable")
    lines["finding"] = np.argsort(order)[lines["finding"]]
    lines = lines.sort_values("finding", kind="stable", ignore_index=True)
    return (
        findings.iloc[order].reset_index(drop=True),
        lines[["finding", "row", "stake", "is_primary", "counted"]],
    )


def date_text(day: float) -> str:
    return "" if np.isnan(day) else str(np.datetime64(int(day), "D"))
