"""The work of Unexpected Values."""

from dataclasses import dataclass, replace
from functools import partial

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
# These are explained first, and whether they are flagged or not.
FIRST_ROWS = 30


@dataclass(frozen=True)
class Checked(Fit):
    # Row indices, the highest score first.
    order: np.ndarray
    # For the flagged rows and the first rows, the highest first.
    cells: dict[int, list[Reason]]
    inspection: Inspection

    def reason(self, row: int) -> str:
        return sentence(self.cells[row]) if row in self.cells else ""

    def peers_of(self, row: int, reason: Reason) -> np.ndarray:
        return self.inspection.peer_values(self.model.inspect(self.training.table[[row]]), reason)


def check_values(
    learner: UnexpectedValuesLearner, table: Table, earlier: Checked | None
) -> Outcome:
    with portion(0, 0.8):
        checked = earlier or _train(learner, table)
    checked = checked.with_threshold(learner.cut(checked))
    with portion(0.8, 0.8):
        checked = _explained(checked, min(FIRST_ROWS, int((~np.isnan(checked.scores)).sum())))
    outcome = fit_outcome(checked, learner, scored(checked), [])
    return replace(outcome, then=partial(_with_cells, checked, learner, outcome.outputs["Data"]))


def _train(learner: UnexpectedValuesLearner, table: Table) -> Checked:
    fit = learner.train(table)
    sample = table[fit.training.rows[:: len(table) // PEER_ROWS + 1]]
    order = np.argsort(-fit.scores, kind="stable")
    return Checked(**vars(fit), order=order, cells={}, inspection=fit.model.inspect(sample))


def _explained(checked: Checked, count: int) -> Checked:
    """With the odd cells of at least the first `count` rows."""
    rows = checked.order[len(checked.cells) : count]
    new = odd_cells(checked.model, checked.training.table, rows)
    return replace(checked, cells=checked.cells | new)


def _with_cells(checked: Checked, learner: UnexpectedValuesLearner, data: Table) -> Outcome:
    flagged = int(np.count_nonzero(checked.scores > checked.model.threshold))
    rows = checked.order[: min(flagged, MOST_EXPLAINED)].tolist()
    with portion(0.8, 1):
        checked = _explained(checked, len(rows))
    cells, reasons = {row: checked.cells[row] for row in rows}, np.full(len(data), "", object)
    reasons[rows] = list(map(sentence, cells.values()))
    listed = cells_table(cells)
    count = f"Odd cells in them: {len(listed):,}. " * bool(flagged)
    summary = [f"{count}Click a shaded cell to see it among its peers."]
    outcome = fit_outcome(checked, learner, with_reasons(data, reasons), summary)
    outcome.outputs["Cells"] = listed
    if flagged > MOST_EXPLAINED:
        outcome.notes.append(
            f"Cells and reasons are given for the {MOST_EXPLAINED:,} highest rows."
        )
    return outcome
