"""The work of Unexpected Values."""

from dataclasses import dataclass, fields, replace

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from ...columns.wording import rounded_outwards
from ...estimators.progress import portion
from ...findings.outputs import scored, with_reasons
from ...findings.ranking import MOST_EXPLAINED
from ...learners.fit import Fit
from ...learners.unexpected import UnexpectedValuesLearner
from ...model.context import CellLayout
from ...model.odd_cells import CellFinder, OddCell
from ...model.reasons import sentence
from ..base.background import Outcome
from ..base.fitting import fit_outcome

ROWS_A_BATCH = 1_000


@dataclass(frozen=True)
class Checked(Fit):
    # Row indices, the highest score first.
    order: np.ndarray
    # For the flagged rows.
    cells: dict[int, list[OddCell]]
    reasons: np.ndarray

    def peers_of(self, cell: OddCell) -> tuple[np.ndarray, str]:
        """The training cells in the cell's column and group, and the group's name."""
        preparation = self.training.preparation
        matrix = CellLayout(preparation).matrix(self.training.cells)
        if cell.peers is None:
            return matrix[:, cell.column], ""
        finder = CellFinder(self.model.pipeline, (), self.training.table[cell.row : cell.row + 1])
        own = cell.peers.groups(matrix) == cell.peers.groups(finder.matrix)
        return matrix[own, cell.column], finder.group_name(0, cell.peers)


def check_values(learner: UnexpectedValuesLearner, table: Table, earlier: Fit | None) -> Outcome:
    with portion(0, 0.8):
        fit = earlier or learner.train(table)
    fit = fit.with_threshold(learner.new_estimator().cut(fit.training_scores))
    order = np.argsort(-fit.scores, kind="stable")
    flagged = (fit.scores > fit.model.threshold).sum()
    with portion(0.8, 1):
        cells, reasons = _explained(fit, order[: min(flagged, MOST_EXPLAINED)])
    own = {field.name: getattr(fit, field.name) for field in fields(Fit)}
    checked = Checked(**own, order=order, cells=cells, reasons=reasons)
    names = fit.training.preparation.names
    odd = [cell for own in cells.values() for cell in own]
    summary = [f"Odd cells in them: {len(odd):,}. Click a shaded cell to see it among its peers."]
    outcome = fit_outcome(checked, learner, with_reasons(scored(fit), reasons), summary)
    outcome.outputs["Cells"] = _cells_table(odd, names)
    if flagged > MOST_EXPLAINED:
        outcome.notes.append(
            f"Cells and reasons are given for the {MOST_EXPLAINED:,} highest rows."
        )
    return outcome


def _explained(fit: Fit, rows: np.ndarray) -> tuple[dict[int, list[OddCell]], np.ndarray]:
    model, table = fit.model, fit.training.table
    cells, reasons = {}, np.full(len(table), "", object)
    for start in range(0, len(rows), ROWS_A_BATCH):
        batch = rows[start : start + ROWS_A_BATCH]
        with portion(start / len(rows), (start + len(batch)) / len(rows)):
            for row, own in zip(batch.tolist(), model.odd_cells(table[batch]), strict=True):
                cells[row] = [replace(cell, row=row) for cell in own]
                reasons[row] = sentence([cell.reason for cell in own])
    return cells, reasons


def _cells_table(cells: list[OddCell], names: list[str]) -> Table:
    def text(value: float | str, digits: int) -> str:
        return value if isinstance(value, str) else f"{float(f'{value:.{digits}g}'):.15g}"

    numbers = [ContinuousVariable("Row", number_of_decimals=0), ContinuousVariable("Surprise", 2)]
    texts = ["Column", "Value", "Expected value", "Expected range", "Reason"]
    metas = [
        (
            names[cell.column],
            text(cell.value, 15),
            text(cell.expected, 5),
            " to ".join(text(end, 12) for end in rounded_outwards(*cell.range))
            if cell.range
            else "",
            str(cell.reason),
        )
        for cell in cells
    ]
    table = Table.from_numpy(
        Domain(numbers, metas=list(map(StringVariable, texts))),
        np.array([(cell.row + 1, cell.surprise) for cell in cells]).reshape(-1, 2),
        metas=np.array(metas, object).reshape(-1, len(texts)),
    )
    table.name = "Cells"
    return table
