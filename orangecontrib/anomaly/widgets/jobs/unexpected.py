"""The work of Unexpected Values."""

from dataclasses import dataclass, fields

import numpy as np
from Orange.data import Table

from ...estimators.progress import portion
from ...findings.odd_cells import cells_table, odd_cells
from ...findings.outputs import scored, with_reasons
from ...findings.ranking import MOST_EXPLAINED
from ...learners.fit import Fit
from ...learners.unexpected import UnexpectedValuesLearner
from ...model.inspection import Inspection
from ...model.reasons import Reason, sentence
from ..base.background import Outcome
from ..base.fitting import fit_outcome

# A cell is drawn among those of its peers that are in a sample of this many rows.
PEER_ROWS = 200_000


@dataclass(frozen=True)
class Checked(Fit):
    # Row indices, the highest score first.
    order: np.ndarray
    # For the flagged rows.
    cells: dict[int, list[Reason]]
    reasons: np.ndarray
    inspection: Inspection

    def peers_of(self, row: int, reason: Reason) -> np.ndarray:
        return self.inspection.peer_values(self.model.inspect(self.training.table[[row]]), reason)


def check_values(
    learner: UnexpectedValuesLearner, table: Table, earlier: Checked | None
) -> Outcome:
    with portion(0, 0.8):
        fit = earlier or learner.train(table)
    fit = fit.with_threshold(learner.cut(fit))
    order = np.argsort(-fit.scores, kind="stable")
    flagged = (fit.scores > fit.model.threshold).sum()
    with portion(0.8, 1):
        cells = odd_cells(fit.model, table, order[: min(flagged, MOST_EXPLAINED)])
    reasons = np.full(len(table), "", object)
    reasons[list(cells)] = list(map(sentence, cells.values()))
    sample = table[fit.training.rows[:: len(table) // PEER_ROWS + 1]]
    inspection = earlier.inspection if earlier else fit.model.inspect(sample)
    parts = {field.name: getattr(fit, field.name) for field in fields(Fit)}
    checked = Checked(**parts, order=order, cells=cells, reasons=reasons, inspection=inspection)
    listed = cells_table(cells)
    summary = [
        f"Odd cells in them: {len(listed):,}. Click a shaded cell to see it among its peers."
    ]
    outcome = fit_outcome(checked, learner, with_reasons(scored(fit), reasons), summary)
    outcome.outputs["Cells"] = listed
    if flagged > MOST_EXPLAINED:
        outcome.notes.append(
            f"Cells and reasons are given for the {MOST_EXPLAINED:,} highest rows."
        )
    return outcome
