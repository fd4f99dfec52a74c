"""The approval limit, and the payments over it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..columns.formatting.wording import percent
from ..findings.currencies import money_text
from .fields import AMOUNT
from .groups import OVER_LIMIT, STRONG, WEAK, members
from .money import decimals_for

# Where more than this share of the payments, and more than this many, pass the limit, it is the
# start of a routine approval and no ceiling.
ROUTINE_SHARE, ROUTINE_COUNT = 0.02, 10


@dataclass(frozen=True)
class Limit:
    """An approval limit, and whether a payment of exactly that amount is allowed."""

    amount: float
    is_allowed: bool = False

    def allows(self, amounts: pd.Series) -> pd.Series:
        return amounts <= self.amount if self.is_allowed else amounts < self.amount

    def __str__(self) -> str:
        return money_text(self.amount, decimals_for(np.array([self.amount])))


def over_limit(paid: pd.DataFrame, limit: Limit) -> pd.DataFrame:
    """Each payment is a finding, since each needs an approval of its own."""
    rows = paid[~limit.allows(paid[AMOUNT])]
    is_routine = len(rows) > max(ROUTINE_SHARE * len(paid), ROUTINE_COUNT)
    remark = f"; {percent(len(rows) / len(paid))} of all payments need approval" * is_routine
    reasons = np.where(
        rows[AMOUNT] > limit.amount,
        f"Over the limit of {limit}{remark}",
        f"Exactly the limit of {limit}, which is not allowed{remark}",
    )
    return members(OVER_LIMIT, rows, rows.index, WEAK if is_routine else STRONG, reasons, True)
