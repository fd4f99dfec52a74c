"""The money at stake by strength of evidence. Only that of strong findings makes the headline."""

from typing import NamedTuple

import pandas as pd

from ..findings.currencies import sums_text
from .groups import STRONG, WEIGHTS
from .money import DECIMALS


class Total(NamedTuple):
    """A number of findings, and their money at stake by currency."""

    findings: int
    money: dict[str, float]


def totals_by_evidence(lines: pd.DataFrame) -> dict[str, Total]:
    """`lines` has a finding, evidence, currency and stake for each listed row."""
    parts = {level: lines[lines["evidence"].isin([level, level.capitalize()])] for level in WEIGHTS}
    return {
        level: Total(
            part["finding"].nunique(),
            part.groupby("currency")["stake"].sum().round(DECIMALS).to_dict(),
        )
        for level, part in parts.items()
    }


def strength_text(totals: dict[str, Total], decimals: int) -> str:
    strong = totals[STRONG]
    lead = f"Strong: {strong.findings:,}, with {sums_text(strong.money, decimals)} at stake."
    others = [
        f"{total.findings:,} {level}, with {sums_text(total.money, decimals)}"
        for level, total in totals.items()
        if level != STRONG and total.findings
    ]
    lead = lead if strong.findings else "None is strong."
    return f"{lead} Apart from that: {'; '.join(others)}." if others else lead
