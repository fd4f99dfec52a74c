"""Purchases cut into pieces to stay under an approval limit, and the limit that amounts suggest."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from ..estimators.progress import checkpoint
from .fields import AMOUNT, DATE, PARTY, PAYER
from .groups import MEDIUM, SPLIT, WEAK, members
from .limits import Limit
from .money import DECIMALS

# A party with more payments than this in a day bills in batches. Only its larger ones, from this
# share of the limit, can be pieces.
MOST_PIECES, SMALLEST_IN_BATCH = 4, 0.2
# With more findings than this, it is how the party always bills. Its pieces must then be larger
# still, and are weak evidence unless they come close to the limit.
MOST_OCCASIONS, SMALLEST_IN_HABIT, CLOSE = 3, 0.4, 0.8
# "Just under" is within this share of the limit.
MARGIN = 0.05
ROUND_FIGURES = np.outer(10.0 ** np.arange(1, 10), [1, 1.5, 2, 2.5, 3, 4, 5, 7.5]).ravel()


def splits(paid: pd.DataFrame, approval: Limit, days: int) -> pd.DataFrame:
    rows, limit = paid[paid[DATE].notna() & approval.allows(paid[AMOUNT])], approval.amount
    in_batch = rows.groupby([PARTY, PAYER, DATE])[AMOUNT].transform("size") > MOST_PIECES
    rows, group = _runs(rows[~in_batch | (rows[AMOUNT] >= SMALLEST_IN_BATCH * limit)], limit, days)
    is_habit = group.groupby([rows[PARTY], rows[PAYER]]).transform("nunique") > MOST_OCCASIONS
    rows = rows.assign(is_habit=is_habit)[~is_habit | (rows[AMOUNT] >= SMALLEST_IN_HABIT * limit)]
    rows, group = _runs(rows, limit, days)
    is_habit = rows["is_habit"].to_numpy(bool)
    is_close = rows[AMOUNT].groupby(group).transform("median").to_numpy() >= CLOSE * limit
    reason = (
        f"Each {'at most' if approval.is_allowed else 'under'} {approval}, and together over it"
    )
    reasons = np.where(is_habit, f"{reason}, as often with this party", reason)
    return members(SPLIT, rows, group, np.where(is_habit & ~is_close, WEAK, MEDIUM), reasons, True)


def _runs(rows: pd.DataFrame, limit: float, days: int) -> tuple[pd.DataFrame, pd.Series]:
    """The rows that pass the limit together, and a number for each such group."""
    checkpoint()
    by_day = rows.groupby([PARTY, PAYER, DATE])[AMOUNT]
    windows = _windows(by_day.sum(), limit, days)
    group = pd.Series(windows[by_day.ngroup().to_numpy(int)], rows.index)
    return rows[group >= 0], group[group >= 0]


def _windows(totals: pd.Series, limit: float, days: int) -> np.ndarray:
    """For each day of each party and payer, the first day of its run over the limit, or −1."""
    windows, cells = np.full(len(totals), -1), totals.index.to_frame(index=False)
    if not len(totals):
        return windows
    # On one line of time, with more than `days` between one party's dates and the next one's.
    is_new = (cells[[PARTY, PAYER]].diff() != 0).any(axis=1)
    line = cells[DATE].diff().mask(is_new, days + 1).cumsum().to_numpy()
    starts, ends = np.arange(len(line)), np.searchsorted(line, line + days, "right")
    bounds = np.column_stack([starts, ends]).ravel()
    sums = np.add.reduceat(np.append(totals.to_numpy(), 0), bounds)[::2].round(DECIMALS)
    is_over, free = (totals.round(DECIMALS) > limit).to_numpy(), 0
    # A day that is over the limit by itself needs no neighbours to explain it.
    windows[is_over] = starts[is_over]
    over_before = np.r_[0, np.cumsum(is_over)]
    for start in np.flatnonzero((sums > limit) & ~is_over).tolist():
        end = ends[start]
        if start >= free and over_before[end] == over_before[start]:
            windows[start:end], free = start, end
    return windows


def suggested_limit(paid: pd.DataFrame) -> float | None:
    """The round figure with the clearest surplus of amounts just below it over those just above.

    Small figures are passed over, since shops' prices end in 99.
    """
    amounts = np.sort(paid.drop_duplicates([PARTY, PAYER, AMOUNT])[AMOUNT].to_numpy())
    if not len(amounts):
        return None
    figures = ROUND_FIGURES[np.quantile(amounts, 0.8) <= ROUND_FIGURES]
    below = np.searchsorted(amounts, figures) - np.searchsorted(amounts, (1 - MARGIN) * figures)
    ends = (np.searchsorted(amounts, at * figures, "right") for at in (1 + MARGIN, 1))
    above = np.subtract(*ends)
    chance = np.where(below >= 2 * above, binom.sf(below - 1, below + above, 0.55), 1)
    return float(figures[chance.argmin()]) if chance.min(initial=1) < 1e-3 else None
