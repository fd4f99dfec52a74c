"""The grid of Unexpected Values: the table, with each cell shaded by how it stands."""

from html import escape
from typing import Any

import numpy as np
from AnyQt.QtCore import QModelIndex, Qt
from Orange.data import Variable

from ...cleaning.corrections.decisions import DONE
from ...cleaning.corrections.resolution import Resolution
from ...cleaning.corrections.values import as_text, values_at, visible
from ...columns.formatting.wording import number_text
from ...model.reasons import Reason, sentence, shown_expectation
from ..panels.rows import MOST_COLUMNS, RowsModel
from ..plots.frame import GREEN, GREY, VERMILION, YELLOW, translucent

LEADING = SCORE, OUTLIER, REASON = "Score", "Outlier", "Reason"
Cell = tuple[int, str]


class CellGrid(RowsModel):
    """The item model of the checked table, with its cells' suggestions and decisions."""

    def __init__(self) -> None:
        self.checked: Any = None
        # None until all odd cells are known.
        self.resolution: Resolution | None = None
        # The column whose open cells show their suggestions.
        self.previewed: str | None = None
        super().__init__(
            {
                SCORE: lambda row: number_text(self.checked.scores[row]),
                OUTLIER: lambda row: "Yes" if self._is_flagged(row) else "No",
                REASON: lambda row: sentence(found) if (found := self.reasons(row)) else "",
            }
        )

    def _is_flagged(self, row: int) -> bool:
        return bool(self.checked.scores[row] > self.checked.model.threshold)

    @property
    def _has_listed(self) -> bool:
        return bool(self.resolution and self.resolution.suggestions.groups)

    def reasons(self, row: int) -> list[Reason]:
        """The highest rows have reasons even if nothing is listed."""
        reasons = list(self.checked.cells.get(row, ()))
        if self.resolution is None:
            return reasons
        suggestions = self.resolution.suggestions
        listed = {name: r for name in suggestions.cells if (r := suggestions.reason(row, name))}
        return [listed.pop(reason.column, reason) for reason in reasons] + list(listed.values())

    def reason(self, cell: Cell) -> Reason | None:
        return next((one for one in self.reasons(cell[0]) if one.column == cell[1]), None)

    def odd_rows(self) -> np.ndarray:
        """The rows with a cell that is odd, or that a decision concerns; the highest first."""
        is_odd = np.zeros(len(self.checked.order), bool)
        if resolution := self.resolution:
            for cells in (*resolution.suggestions.cells.values(), *resolution.settled.values()):
                is_odd[cells.index] = True
            is_odd[[row for row, _ in resolution.changed]] = True
        return self.checked.order[is_odd[self.checked.order]]

    def odd_columns(self) -> list[str]:
        """The columns with such cells. That of the highest row's oddest cell comes first."""
        names = [cells[0].column for cells in list(self.checked.cells.values())[:30] if cells]
        if resolution := self.resolution:
            names = [n for n in names if n in resolution.suggestions.cells or not self._has_listed]
            names += [*resolution.suggestions.cells, *resolution.settled]
            names += [name for _, name in resolution.changed]
        return list(dict.fromkeys(names))

    def columns(self, first: list[str], only: bool) -> list[Variable]:
        variables = {variable.name: variable for variable in self.checked.finder.rows.variables}
        leading = [variables.pop(name) for name in first if name in variables]
        return (leading if only and leading else [*leading, *variables.values()])[:MOST_COLUMNS]

    def cell_at(self, index: QModelIndex) -> Cell | None:
        """A row's score and reason stand for its oddest cell."""
        if not index.isValid() or self.checked is None:
            return None
        row = int(self.rows[index.row()])
        if index.column() >= len(LEADING):
            return row, self.title(index.column())
        return next(((row, reason.column) for reason in self.reasons(row)), None)

    def index_of(self, cell: Cell) -> QModelIndex:
        names, places = [var.name for var in self.variables], np.flatnonzero(self.rows == cell[0])
        if cell[1] not in names or not len(places):
            return QModelIndex()
        return self.index(int(places[0]), len(LEADING) + names.index(cell[1]))

    def next_open(self, after: Cell | None, within: str | None = None) -> Cell | None:
        """The next cell in view that awaits a decision, in any column or `within` one."""
        if (resolution := self.resolution) is None or not len(self.rows):
            return None
        places = np.full(len(self.checked.order), -1)
        places[self.rows] = np.arange(len(self.rows))
        width, turns = len(self.variables), [np.empty(0, int)]
        for at, name in enumerate(variable.name for variable in self.variables):
            if within in (None, name):
                shown = places[resolution.open_rows(name)]
                turns.append(shown[shown >= 0] * width + at)
        if not len(waiting := np.sort(np.concatenate(turns))):
            return None
        index = self.index_of(after) if after else QModelIndex()
        now = index.row() * width + index.column() - len(LEADING) if index.isValid() else -1
        place, at = divmod(int(waiting[waiting.searchsorted(now, "right") % len(waiting)]), width)
        return int(self.rows[place]), self.variables[at].name

    def state(self, cell: Cell) -> str:
        """What has been decided, or else is suggested."""
        (row, name), resolution = cell, self.resolution
        if resolution is None or name not in resolution.suggestions.table.domain:
            return ""
        variable = resolution.suggestions.table.domain[name]
        if resolution.is_settled(row, name):
            settled = resolution.settled[name].loc[row]
            done = DONE[resolution.decisions[settled["decision"]]["action"]]
            done += " by a rule" * bool(settled["by_rule"])
            if settled["new"] is None:
                return f"{done} as it is."
            old, new = visible(self.original(cell)), visible(as_text(variable, settled["new"]))
            return f"{done}: {old} → {new}"
        lines = []
        if decision := resolution.changed.get(cell):
            done = DONE[decision["action"]].lower()
            lines.append(f"Changed since you {done} it, so that decision is not applied.")
        if resolution.suggestions.has(row, name):
            one = resolution.suggestions.single(row, name)
            expected = self._expected(cell)
            marked = (
                f"Only marked: no correction is sure.{f' Expected: {expected}' * bool(expected)}"
            )
            lines.append(f"Suggested: {one.title}" if one.has_suggestions else marked)
        return " ".join(lines)

    def _expected(self, cell: Cell) -> str:
        text = shown_expectation(reason) if (reason := self.reason(cell)) else ""
        return text and visible(text)

    def original(self, cell: Cell) -> str:
        table = self.checked.finder.table
        return as_text(table.domain[cell[1]], values_at(table, cell[1], [cell[0]])[0])

    def corrected(self, cell: Cell) -> str | None:
        """The text that a decision has put in the cell, or None."""
        (row, name), resolution = cell, self.resolution
        if resolution is None or not resolution.is_settled(row, name):
            return None
        new = resolution.settled[name].at[row, "new"]
        return None if new is None else as_text(resolution.suggestions.table.domain[name], new)

    def _preview(self, cell: Cell) -> str:
        if cell[1] != self.previewed or not self.resolution or self.resolution.is_settled(*cell):
            return ""
        one = self.resolution.suggestions.single(*cell)
        expected = "" if one.has_suggestions else self._expected(cell)
        return one.title + f" (expected {expected})" * bool(expected)

    def _shade(self, cell: Cell) -> str | None:
        resolution = self.resolution
        if resolution and resolution.is_settled(*cell):
            return GREY if self.corrected(cell) is None else GREEN
        if resolution and cell in resolution.changed:
            return YELLOW
        if resolution and self._has_listed:
            return VERMILION if resolution.suggestions.has(*cell) else None
        # Beside flagged rows, the cells of ordinary ones must not draw the eye.
        if self._is_flagged(self.checked.order[0]) and not self._is_flagged(cell[0]):
            return None
        return VERMILION if self.reason(cell) else None

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        if role == Qt.DisplayRole and orientation == Qt.Vertical and section < len(self.rows):
            return f"{self.rows[section] + 1:,}"
        return super().headerData(section, orientation, role)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if index.column() < len(LEADING):
            return super().data(index, role)
        cell = int(self.rows[index.row()]), self.title(index.column())
        if role == Qt.BackgroundRole:
            return translucent(shade, 110) if (shade := self._shade(cell)) else None
        if role == Qt.FontRole:
            # Bold tells the open cells from the decided ones without the help of colour.
            return super().data(index, role) if self._shade(cell) in (VERMILION, YELLOW) else None
        if role == Qt.DisplayRole and (new := self.corrected(cell)) is not None:
            return f"✓ {new}"
        if role == Qt.DisplayRole and (preview := self._preview(cell)):
            return preview
        if role == Qt.ToolTipRole and (state := self.state(cell)):
            return f"<p>{escape(state)}</p>"
        return super().data(index, role)
