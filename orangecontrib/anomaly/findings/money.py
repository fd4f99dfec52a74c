"""What the money changes in a list of findings: which rows stay in it, and their order."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..columns.formatting.wording import number_text
from ..estimators.threshold import TOP, Cut
from .ranking import Ranking

BY_SCORE, BY_SURPRISE, BY_MONEY = "score", "surprise", "money"


@dataclass(frozen=True)
class MoneyFilter:
    """Takes rows off the list by their amounts. The default lets all pass, and needs no money."""

    high_only: bool = False
    # By size, so that a large credit passes. So does a blank, which may hide any amount. It is a
    # limit in the commonest currency, and rows in any other pass.
    smallest: float = 0.0

    def passing(self, ranking: Ranking, rows: np.ndarray) -> np.ndarray:
        rows = rows[~self._is_small(ranking)[rows]]
        if not self.high_only:
            return rows
        is_kept = np.zeros(len(rows), bool)
        for source, is_own in ranking.by_source(rows):
            is_kept[is_own] = source.is_overpaid(rows[is_own])
        return rows[is_kept]

    def _is_small(self, ranking: Ranking) -> np.ndarray:
        if not self.smallest:
            return np.zeros(len(ranking.scores), bool)
        return (np.abs(ranking.money) < self.smallest) & (ranking.currencies.codes == 0)

    def top(self, ranking: Ranking, count: int, besides: Collection[int] = ()) -> float:
        """The threshold above which `count` rows pass, not counting the rows `besides`."""
        cut, counts = Cut(TOP, count), ~np.isnan(ranking.scores) & ~self._is_small(ranking)
        counts[list(besides)] = False
        examined = 0
        while counts.any():
            threshold = cut.threshold(ranking.scores[counts])
            reached = len(ranking.flagged(threshold))
            if reached <= examined or not self.high_only:
                return threshold
            # The money at stake is too slow to work out for all rows at once.
            examined = 2 * reached
            rows = ranking.order[:examined][counts[ranking.order[:examined]]]
            counts[rows] = ranking.money_at_stake(rows) > 0
        return cut.threshold(ranking.known_scores)

    def failing(self, column: str, currency: str) -> str:
        """What is true of the rows that do not pass."""
        faults = [f"smaller than {number_text(self.smallest, 15)} {currency}".rstrip()]
        faults *= bool(self.smallest)
        return f"{column} is {' or '.join(faults + ['not above the expected'] * self.high_only)}"


def ordered(ranking: Ranking, order: str, flagged: np.ndarray) -> np.ndarray:
    """All rows. Only the `flagged` have money at stake, so by money the others follow them.

    Currencies come one after another. In the other orders, rows that need no threshold lead.
    """
    rest = ranking.order_by_surprise if order == BY_SURPRISE else ranking.order
    first = flagged[~ranking.follows_threshold[flagged]]
    if order == BY_MONEY:
        sizes = np.abs(ranking.money_at_stake(flagged))
        first = flagged[np.lexsort((-sizes, ranking.currencies.codes[flagged]))]
    return np.r_[first, rest[~np.isin(rest, first)]] if len(first) else rest
