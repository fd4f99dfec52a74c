"""The money at stake: of two equally surprising amounts, the larger excess matters more."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...columns.encoding.comparison import WRONG_SIGN
from ...columns.encoding.prepared import PreparedRows
from ...estimators.blocks import map_blocks
from ...estimators.unexpected.cells import BLOCK_ROWS, CellModel
from ..cell_layout import CellLayout
from ..inspection import Inspection
from ..reasons import Reason
from .base import Explainer, Scorer
from .cells import cell_reason

# The weight of money, where the amount's surprise itself has 1.
WEIGHT = 5.0
# The surprise that one ordinary amount in twelve reaches. Below it, money adds nothing.
NOTABLE = 2.5


@dataclass(frozen=True)
class MoneyScorer(Scorer):
    """Adds an amount's surprise again for each factor of e in its excess over the expected one."""

    reads_cells = weighs_importance = True

    # The model of the cells, with only its check of the amount.
    model: CellModel
    weight: float

    @classmethod
    def beside(cls, model: CellModel, layout: CellLayout) -> tuple[Self, ...]:
        """One scorer if the model checks a column of money, and else none."""
        money = [at for at, encoder in enumerate(layout.encoders) if encoder.is_money]
        pairs = zip(model.checks, model.columns.tolist(), strict=True)
        checks = tuple(check for check, column in pairs if column in money[:1])
        return (cls(replace(model, checks=checks), WEIGHT),) if checks else ()

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        layout = CellLayout(prepared.encoders)
        return before + self.bonus(layout, layout.matrix(prepared.cells))

    def bonus(self, layout: CellLayout, matrix: np.ndarray) -> np.ndarray:
        (column,) = self.model.columns
        encoder = layout.encoders[column]
        typical = abs(encoder.middle) or 1.0

        def of_block(cells: np.ndarray) -> np.ndarray:
            surprise, guess, _ = self.model.first_look(self.model.rows(cells))[:, :, 0]
            excess = np.nan_to_num(encoder.restored(cells[:, column]) - encoder.restored(guess))
            # It starts slowly, or the ordinary tail of large amounts would all be flagged.
            beyond = np.maximum(surprise - NOTABLE, 0)
            return beyond**2 / (beyond + NOTABLE) * np.log1p(np.maximum(excess, 0) / typical)

        return self.weight * map_blocks(of_block, matrix, BLOCK_ROWS)

    def amounts(self, inspection: Inspection, rows: np.ndarray) -> list[Reason]:
        if not len(rows):
            return []
        judged = self.model.first_look(self.model.rows(inspection.matrix[rows]))[:, :, 0].T.tolist()
        (column,) = self.model.columns.tolist()
        pairs = zip(rows.tolist(), judged, strict=True)
        return [cell_reason(inspection, row, column, *figures) for row, figures in pairs]

    def expect(self, inspection: Inspection, row: int) -> list[Reason]:
        return self.amounts(inspection, np.array([row]))

    def explain(
        self,
        inspection: Inspection,
        rows: np.ndarray,
        scores: tuple[np.ndarray, np.ndarray],
        earlier: Explainer,
    ) -> list[list[Reason]]:
        """The amount weighs by its part in the score, and always has the same expected one."""
        found, (before, after) = earlier(rows), (part[rows] for part in scores)
        shares = (after - before) / np.maximum(after - np.minimum(before, 0), 1e-300)
        for at, amount in enumerate(self.amounts(inspection, rows)):
            share = float(shares[at])
            merged = {r.column: replace(r, weight=r.weight * (1 - share)) for r in found[at]}
            other = merged.get(amount.column, replace(amount, weight=0))
            if share or amount.column in merged:
                reason = other if other.word == WRONG_SIGN else amount
                details = {"weight": other.weight + share, "other_column": other.other_column}
                merged[amount.column] = replace(reason, **details)  # type: ignore[arg-type]
            found[at] = sorted(merged.values(), key=lambda reason: -reason.weight)
        return found
