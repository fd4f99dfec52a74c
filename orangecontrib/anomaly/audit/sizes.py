"""Payments that are large for their party, or large for a party that is hardly known."""

import numpy as np
import pandas as pd

from ..columns.formatting.wording import number_text
from ..findings.currencies import money_text
from .fields import AMOUNT, PARTY
from .groups import NEW_PARTY, RELATIVE_SIZE, WEAK, members

# A payment is large above this share of all. One-off parties are common, so theirs must be larger.
LARGE, VERY_LARGE = 0.95, 0.99
LEAST_FACTOR, FEWEST_PAYMENTS = 10, 4


def relative_size(paid: pd.DataFrame) -> pd.DataFrame:
    """The next largest payment stands beside the largest, and is not at stake."""
    rows = paid.sort_values(AMOUNT, ascending=False, kind="stable")
    rows = rows[rows.groupby(PARTY)[AMOUNT].transform("size") >= FEWEST_PAYMENTS]
    rows = rows.groupby(PARTY).head(2)
    amounts = rows.groupby(PARTY)[AMOUNT]
    largest = amounts.transform("max")
    factor = largest / amounts.transform("min")
    is_listed = (factor >= LEAST_FACTOR) & (largest > paid[AMOUNT].quantile(LARGE))
    rows = rows[is_listed]
    reasons = [
        f"The party's largest payment is {number_text(times)} times its next"
        for times in factor[is_listed]
    ]
    return members(RELATIVE_SIZE, rows, rows[PARTY], WEAK, reasons, ~rows[PARTY].duplicated())


def one_off_parties(paid: pd.DataFrame, everything: pd.DataFrame) -> pd.DataFrame:
    large = paid[AMOUNT].quantile(VERY_LARGE)
    rows = paid[~everything[PARTY].duplicated(keep=False)[paid.index] & (paid[AMOUNT] > large)]
    reason = f"The only payment to this party, and over {money_text(large)}"
    return members(NEW_PARTY, rows, rows[PARTY], WEAK, reason, True)


def new_parties(paid: pd.DataFrame, is_known: np.ndarray) -> pd.DataFrame:
    """`is_known` marks the codes of the parties in the earlier data."""
    large = paid[AMOUNT].quantile(LARGE)
    rows = paid[~is_known[paid[PARTY].to_numpy(int)] & (paid[AMOUNT] > large)]
    reason = f"Over {money_text(large)}, to a party that is not in the earlier data"
    return members(NEW_PARTY, rows, rows[PARTY], WEAK, reason, True)
