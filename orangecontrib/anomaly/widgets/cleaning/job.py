"""The work of Unexpected Values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from Orange.data import Table

from ...cleaning.corrections.addresses import CellFinder
from ...cleaning.corrections.decisions import Decision
from ...cleaning.corrections.resolution import DecisionResolver, Resolution
from ...cleaning.corrections.suggestions import Suggestions
from ...cleaning.corrections.tables import changes_table, corrected_table, corrections
from ...cleaning.corrections.wording import cautions, progress_line
from ...cleaning.learner import UnexpectedValuesLearner
from ...cleaning.odd_cells import cells_table, odd_cells
from ...estimators.progress import progress_range
from ...findings.outputs import scored, with_reasons
from ...findings.ranking import MOST_EXPLAINED
from ...model.inspection import Inspection
from ...model.reasons import Reason, sentence
from ...training.fit import Fit
from ..base.background import Outcome
from ..fitting.widget import NO_BREAK, detector_outcome

# A cell is drawn among those of its peers that are in a sample of this many rows.
PEER_ROWS = 200_000
# These are explained first, and whether they are flagged or not.
FIRST_ROWS = 30


@dataclass(frozen=True)
class CorrectionRequest:
    """What the widget asks of the corrections."""

    decisions: Sequence[Decision]
    salt: str
    to_numbers: bool
    # All settings but these. While they stay the same, so does what was found.
    settings: list[Any]


@dataclass(frozen=True)
class Listing:
    """What was found, on which any decisions can be laid without finding it again."""

    settings: list[Any]
    outcome: Outcome
    settler: DecisionResolver


@dataclass(frozen=True)
class Checked(Fit):
    # Row indices, the highest score first.
    order: np.ndarray
    # For the flagged rows and the first rows, the highest first.
    cells: dict[int, list[Reason]]
    # By row: the cells that are written wrongly.
    slips: dict[int, list[Reason]]
    inspection: Inspection
    finder: CellFinder
    # These two come last, once all odd cells are known.
    listing: Listing | None = None
    standing: Resolution | None = None

    def reason(self, row: int) -> str:
        cells = self.cells.get(row, self.slips.get(row))
        return "" if cells is None else sentence(cells)

    def peers_of(self, row: int, reason: Reason) -> np.ndarray:
        return self.inspection.peer_values(self.model.inspect(self.training.table[[row]]), reason)


def check_values(
    learner: UnexpectedValuesLearner,
    table: Table,
    earlier: Checked | None,
    wishes: CorrectionRequest,
) -> Outcome:
    if earlier and earlier.listing and earlier.listing.settings == wishes.settings:
        return _corrected(earlier, earlier.listing, wishes)
    with progress_range(0, 0.8):
        checked = earlier or _train(learner, table)
    checked = replace(checked.with_threshold(learner.cut(checked)), listing=None, standing=None)
    with progress_range(0.8, 0.8):
        checked = _explained(checked, min(FIRST_ROWS, int((~np.isnan(checked.scores)).sum())))
    outcome = detector_outcome(checked, learner, scored(checked), [])
    data = outcome.outputs["Data"]
    return replace(outcome, then=partial(_with_cells, checked, learner, data, wishes))


def _train(learner: UnexpectedValuesLearner, table: Table) -> Checked:
    fit = learner.train(table)
    sample = table[fit.training.rows[:: len(table) // PEER_ROWS + 1]]
    order = np.argsort(-fit.scores, kind="stable")
    inspection, finder = fit.model.inspect(sample), CellFinder(table)
    slips = fit.model.slips(table)
    return Checked(
        **vars(fit), order=order, cells={}, slips=slips, inspection=inspection, finder=finder
    )


def _explained(checked: Checked, count: int) -> Checked:
    """With the odd cells of at least the first `count` rows."""
    rows = checked.order[len(checked.cells) : count]
    new = odd_cells(checked.model, checked.training.table, rows)
    return replace(checked, cells=checked.cells | new)


def _with_cells(
    checked: Checked, learner: UnexpectedValuesLearner, data: Table, wishes: CorrectionRequest
) -> Outcome:
    flagged = int(np.count_nonzero(checked.scores > checked.model.threshold))
    rows = checked.order[: min(flagged, MOST_EXPLAINED)].tolist()
    with progress_range(0.8, 1):
        checked = _explained(checked, len(rows))
    cells, reasons = {row: checked.cells[row] for row in rows}, np.full(len(data), "", object)
    # Slips are quick to find, so all are listed, whatever their rows' ranks.
    cells = cells | {r: s for r, s in checked.slips.items() if r not in cells}
    worded = [row for row in cells if checked.scores[row] > checked.model.threshold]
    reasons[worded] = [sentence(cells[row]) for row in worded]
    listed = cells_table(cells)
    outcome = detector_outcome(checked, learner, with_reasons(data, reasons), [])
    outcome.outputs["Cells"] = listed
    if flagged > MOST_EXPLAINED:
        outcome.notes.append(
            f"Beyond the {MOST_EXPLAINED:,} highest rows, only cells that are misspelt, in another "
            "form or contradicted by other rows are listed."
        )
    settler = DecisionResolver(checked.finder, Suggestions.of(checked.finder.table, cells))
    settler.prepare(wishes.salt)
    if settler.suggestions.groups and NO_BREAK in outcome.summary:
        outcome.summary.remove(NO_BREAK)
    listing = Listing(wishes.settings, replace(outcome, result=None), settler)
    return _corrected(checked, listing, wishes)


def _corrected(checked: Checked, listing: Listing, wishes: CorrectionRequest) -> Outcome:
    standing, found = listing.settler.standing(wishes.decisions), listing.outcome
    changes = corrections(standing)
    outputs = {
        "Corrected Data": corrected_table(checked.finder.table, changes, wishes.to_numbers),
        "Changes": changes_table(standing, changes),
    }
    return Outcome(
        found.outputs | outputs,
        [*found.summary, progress_line(standing, len(outputs["Changes"]))],
        [*found.cautions, *cautions(standing)],
        found.notes,
        replace(checked, listing=listing, standing=standing),
    )
