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
    resolver: DecisionResolver


@dataclass(frozen=True)
class UnexpectedValuesFit(Fit):
    """A fit of Unexpected Values, with its odd cells and what the user has decided about them."""

    # Row indices, the highest score first.
    order: np.ndarray
    # For the flagged rows and the first rows, the highest first.
    cells: dict[int, list[Reason]]
    # By row: the cells that are misspelt, in another form, or contradicted by other rows.
    text_errors: dict[int, list[Reason]]
    inspection: Inspection
    finder: CellFinder
    # These two come last, once all odd cells are known.
    listing: Listing | None = None
    resolution: Resolution | None = None

    @property
    def checked_as_text(self) -> set[str]:
        """The columns in which spellings and formats are checked, whatever their roles."""
        return {variable.name for variable in self.model.text_columns}

    def reason(self, row: int) -> str:
        cells = self.cells.get(row, self.text_errors.get(row))
        return "" if cells is None else sentence(cells)

    def peers_of(self, row: int, reason: Reason) -> np.ndarray:
        return self.inspection.peer_values(self.model.inspect(self.training.table[[row]]), reason)


def check_values(
    learner: UnexpectedValuesLearner,
    table: Table,
    earlier: UnexpectedValuesFit | None,
    request: CorrectionRequest,
) -> Outcome:
    if earlier and earlier.listing and earlier.listing.settings == request.settings:
        return _corrected(earlier, earlier.listing, request)
    with progress_range(0, 0.8):
        checked = earlier or _train(learner, table)
    checked = replace(checked.with_threshold(learner.cut(checked)), listing=None, resolution=None)
    with progress_range(0.8, 0.8):
        checked = _explained(checked, min(FIRST_ROWS, int((~np.isnan(checked.scores)).sum())))
    outcome = detector_outcome(checked, learner, scored(checked), [])
    data = outcome.outputs["Data"]
    return replace(outcome, then=partial(_with_cells, checked, learner, data, request))


def _train(learner: UnexpectedValuesLearner, table: Table) -> UnexpectedValuesFit:
    fit = learner.train(table)
    sample = table[fit.training.rows[:: len(table) // PEER_ROWS + 1]]
    order = np.argsort(-fit.scores, kind="stable")
    inspection, finder = fit.model.inspect(sample), CellFinder(table)
    text_errors = fit.model.cell_errors(table)
    return UnexpectedValuesFit(
        **vars(fit),
        order=order,
        cells={},
        text_errors=text_errors,
        inspection=inspection,
        finder=finder,
    )


def _explained(checked: UnexpectedValuesFit, count: int) -> UnexpectedValuesFit:
    """With the odd cells of at least the first `count` rows."""
    rows = checked.order[len(checked.cells) : count]
    new = odd_cells(checked.model, checked.training.table, rows)
    return replace(checked, cells=checked.cells | new)


def _with_cells(
    checked: UnexpectedValuesFit,
    learner: UnexpectedValuesLearner,
    data: Table,
    request: CorrectionRequest,
) -> Outcome:
    flagged = int(np.count_nonzero(checked.scores > checked.model.threshold))
    rows = checked.order[: min(flagged, MOST_EXPLAINED)].tolist()
    with progress_range(0.8, 1):
        checked = _explained(checked, len(rows))
    cells, reasons = {row: checked.cells[row] for row in rows}, np.full(len(data), "", object)
    # Text errors are quick to find, so all are listed, whatever their rows' ranks.
    cells = cells | {r: s for r, s in checked.text_errors.items() if r not in cells}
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
    resolver = DecisionResolver(checked.finder, Suggestions.of(checked.finder.table, cells))
    resolver.prepare(request.salt)
    if resolver.suggestions.groups and NO_BREAK in outcome.summary:
        outcome.summary.remove(NO_BREAK)
    listing = Listing(request.settings, replace(outcome, result=None), resolver)
    return _corrected(checked, listing, request)


def _corrected(
    checked: UnexpectedValuesFit, listing: Listing, request: CorrectionRequest
) -> Outcome:
    resolution, found = listing.resolver.resolve(request.decisions), listing.outcome
    changes = corrections(resolution)
    outputs = {
        "Corrected Data": corrected_table(checked.finder.table, changes, request.to_numbers),
        "Changes": changes_table(resolution, changes),
    }
    return Outcome(
        found.outputs | outputs,
        [*found.summary, progress_line(resolution, len(outputs["Changes"]))],
        [*found.cautions, *cautions(resolution)],
        found.notes,
        replace(checked, listing=listing, resolution=resolution),
    )
