"""Parties with more payments of some sort than the rest of the file makes likely."""

import pandas as pd
from scipy.stats import binom

from ..columns.formatting.wording import percent
from .fields import AMOUNT, CURRENCY, DATE
from .groups import JUST_UNDER, MEDIUM, ROUND, WEAK, WEEKEND, members
from .limits import Limit
from .splits import MARGIN

# The chance that a test lists any party of a file in which all behave alike.
FALSE_ALARM = 0.05
FEWEST, LEAST_RATIO = 3, 2
ROUND_UNIT = 100


def just_under(paid: pd.DataFrame, who: str, limit: Limit) -> pd.DataFrame:
    """Judged among payments of some size, or every supplier of costly things would be listed."""
    rows = paid[paid[AMOUNT] >= limit.amount / 10]
    is_hit = _is_just_under(rows, limit)
    what = "larger payments are just under the limit"
    return _surplus(JUST_UNDER, rows, is_hit, who, [AMOUNT, DATE], what, MEDIUM)


def round_amounts(paid: pd.DataFrame, who: str) -> pd.DataFrame:
    rows = paid[paid[AMOUNT] >= ROUND_UNIT]
    what = f"different amounts from {ROUND_UNIT} up are whole hundreds"
    return _surplus(ROUND, rows, rows[AMOUNT] % ROUND_UNIT == 0, who, [AMOUNT], what, WEAK)


def weekends(paid: pd.DataFrame, who: str) -> pd.DataFrame:
    rows = paid[paid[DATE].notna()]
    what = "days with payments are weekends"
    return _surplus(WEEKEND, rows, _is_weekend(rows), who, [DATE], what, WEAK)


def plain_counts(paid: pd.DataFrame, limit: Limit | None, whom: str) -> dict[str, str]:
    """By test, how many such payments there are in all, and what it takes to be listed."""
    counts = {
        WEEKEND: ("on weekends", _is_weekend(paid)),
        ROUND: ("in whole hundreds", paid[AMOUNT] % ROUND_UNIT == 0),
    }
    if limit:
        is_close = _is_just_under(paid, limit) & (paid[CURRENCY] == 0)
        counts[JUST_UNDER] = f"within {MARGIN:.0%} of it", is_close
    return {
        kind: f"Payments {what}: {is_hit.sum():,}. Lists only a {whom} with far more than the rest"
        for kind, (what, is_hit) in counts.items()
    }


def _is_just_under(rows: pd.DataFrame, limit: Limit) -> pd.Series:
    return (rows[AMOUNT] >= (1 - MARGIN) * limit.amount) & limit.allows(rows[AMOUNT])


def _is_weekend(rows: pd.DataFrame) -> pd.Series:
    # 1970 began on a Thursday.
    return (rows[DATE] + 3) % 7 >= 5


def _surplus(
    kind: str,
    rows: pd.DataFrame,
    is_hit: pd.Series,
    who: str,
    occasion: list[str],
    what: str,
    evidence: str,
) -> pd.DataFrame:
    """Rows alike in `occasion` count once: a day's batch, or a rent, is one decision."""
    rows = rows.assign(is_hit=is_hit)[rows[who] >= 0]
    by_party = rows.drop_duplicates([who, *occasion]).groupby(who)["is_hit"]
    hits, trials = by_party.sum().astype(int), by_party.size()
    # Among the others, and never quite 0.
    rate = (hits.sum() - hits + 0.5) / (trials.sum() - trials + 1)
    chance = binom.sf(hits - 1, trials, rate) * (trials >= FEWEST).sum()
    is_listed = (hits >= FEWEST) & (hits >= LEAST_RATIO * rate * trials) & (chance < FALSE_ALARM)
    reasons = {
        code: f"For this {who}, {hits[code]:,} of {trials[code]:,} {what}, against "
        f"{percent(rate[code])} for the others"
        for code in hits.index[is_listed]
    }
    rows = rows[rows["is_hit"] & rows[who].isin(list(reasons))]
    return members(kind, rows, rows[who], evidence, rows[who].map(reasons), True)
