"""The findings that scores make: one for each flagged row, which a model can explain."""

from typing import TYPE_CHECKING

import numpy as np

from ..columns.added import STAKE
from ..model.reasons import Reason, counting, sentence
from .currencies import sums_text
from .kinds import Kind
from .outputs import ranks_of
from .source import FindingSource

if TYPE_CHECKING:
    from .flagged import Findings
    from .ranking import Ranking

# The kind of a row that is not flagged is sought among this share of the rows, within limits.
RUNNERS_UP, FEWEST_RUNNERS_UP, MOST_RUNNERS_UP = 0.05, 30, 500


class ScoredFindings(FindingSource):
    """The findings of a ranking's model or, without reasons and money, of its column of scores."""

    def __init__(self, ranking: "Ranking") -> None:
        self._ranking = ranking

    @property
    def covers(self) -> np.ndarray:
        return np.ones(len(self._ranking.table), bool)

    def listed(self, flagged: np.ndarray) -> np.ndarray:
        return flagged

    def ranks(self, scores: np.ndarray) -> np.ndarray:
        return ranks_of(scores, self._ranking.order)

    @property
    def has_reasons(self) -> bool:
        return self._ranking.model is not None

    def sentence(self, row: int) -> str | None:
        ranking = self._ranking
        if row in ranking.reasons:
            return sentence(ranking.reasons[row])
        return "" if ranking.model is None or np.isnan(ranking.scores[row]) else None

    def odd_cells(self, row: int) -> list[Reason]:
        return counting(self._ranking.reasons.get(row, []))

    def kinds(self, rows: np.ndarray) -> list[Kind]:
        return self._ranking.kinds_by_reasons(rows) if self.has_reasons else []

    def rows_grouped_with(self, row: int, threshold: float) -> np.ndarray:
        """A row that is not flagged is grouped with the highest such rows, never with flagged."""
        ranking = self._ranking
        flagged = ranking.flagged(threshold)
        if ranking.scores[row] > threshold:
            return flagged
        count = np.clip(int(RUNNERS_UP * len(ranking.order)), FEWEST_RUNNERS_UP, MOST_RUNNERS_UP)
        rows = ranking.order[len(flagged) : len(ranking.known_scores)][:count]
        return rows if row in rows else np.append(rows, row)

    def money_at_stake(self, rows: np.ndarray) -> np.ndarray:
        model, table = self._ranking.model, self._ranking.table
        return np.full(len(rows), np.nan) if model is None else model.money_at_stake(table[rows])

    def is_overpaid(self, rows: np.ndarray) -> np.ndarray:
        return self._ranking.money_at_stake(rows) > 0

    def money_line(self, findings: "Findings", rows: np.ndarray) -> str | None:
        ranking, stakes = self._ranking, findings.stakes
        if stakes is None:
            return None
        sides = {"above": rows[stakes[rows] > 0], "below": rows[stakes[rows] < 0]}
        sizes, decimals = np.abs(stakes), findings.money_decimals
        texts = [
            f"{sums_text(ranking.currencies.sums(sizes, own), decimals)} {side}"
            for side, own in sides.items()
            if len(own)
        ]
        if not texts:
            return None
        lead = STAKE + " in the other rows" * (len(rows) < len(findings.rows))
        return f"{lead}: {' and '.join(texts)} the expected {ranking.money_column}."
