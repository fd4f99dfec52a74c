"""Parties, or payers, ranked by what was found among their payments."""

import numpy as np
import pandas as pd
from scipy.special import xlogy

from ..columns import added
from ..columns.parsing.texts import as_labels
from .fields import AMOUNT, CURRENCY
from .groups import MEDIUM, STRONG, WEAK
from .result import Audit

# What a finding counts as. A row that the score flags counts as a weak one.
POINTS = {STRONG: 1.0, MEDIUM: 0.5, WEAK: 0.2}


def flagged_upstream(audit: Audit) -> np.ndarray | None:
    """A mask of the rows that a widget before has flagged, if there was one."""
    table = audit.payments.table
    flag = added.added_column(table, added.FLAG)
    return as_labels(flag, table.get_column(flag)).isin(["yes", "true"]) if flag else None


def ranked_parties(audit: Audit, who: str, is_flagged: np.ndarray | None) -> pd.DataFrame:
    """By code, those first whose points lie furthest above what their number of rows leads to.

    With several currencies, `total` and `stake` are unknown, since they have no sum.
    """
    frame = audit.payments.frame.assign(flagged=False if is_flagged is None else is_flagged)
    rows = frame[frame[AMOUNT].notna() & (frame[who] >= 0)]
    parties = rows.groupby(who).agg(
        rows=(AMOUNT, "size"), total=(AMOUNT, "sum"), flagged=("flagged", "sum")
    )
    primary = audit.members[audit.members["is_primary"]]
    primary = primary.assign(party=frame[who].to_numpy()[primary["row"].to_numpy(int)])
    findings = primary.drop_duplicates(["party", "finding"])
    # A finding with less money than a usual payment counts for less.
    usual = audit.payments.usual_amounts
    size = (audit.findings["money"] / usual[audit.findings[CURRENCY].to_numpy(int)]).clip(upper=1)
    levels = (audit.findings["evidence"].map(POINTS) * size).to_numpy(float)[findings["finding"]]
    by_party = findings.assign(points=levels).groupby("party")["points"]

    def of_all(values: pd.Series) -> pd.Series:
        return values.reindex(parties.index, fill_value=0)

    parties["findings"] = of_all(by_party.size())
    parties["stake"] = of_all(primary.groupby("party")["counted"].sum())
    points = of_all(by_party.sum()) + POINTS[WEAK] * parties["flagged"]
    expected = parties["rows"] * (points.sum() / max(len(rows), 1) or 1)
    parties["ratio"] = points / expected
    # Half the Poisson deviance, negative for fewer than expected.
    surprise = np.sign(points - expected) * (xlogy(points, parties["ratio"]) - points + expected)
    in_usual = primary["counted"] / usual[audit.payments.currency_of(primary["row"])]
    order = np.lexsort((-of_all(in_usual.groupby(primary["party"]).sum()), -surprise, points == 0))
    if audit.payments.has_currencies:
        parties[["total", "stake"]] = np.nan
    return parties.iloc[order]


def party_money(audit: Audit, who: str, code: int) -> tuple[str, str]:
    """One party's total and its money at stake, for each currency."""
    frame, counted = audit.payments.frame, audit.members.set_index("row")["counted"]
    amounts = frame[AMOUNT][frame[who] == code].dropna()
    counted = counted[counted.index.isin(amounts.index)]
    return audit.payments.sum_text(amounts), audit.payments.sum_text(counted)
