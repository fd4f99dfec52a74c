"""The Cells tab of Unexpected Values, in which the analyst decides on cells and groups."""

from functools import partial

import numpy as np
from AnyQt.QtCore import QModelIndex, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QSplitter, QVBoxLayout, QWidget

from ...cleaning.corrections.decisions import ACCEPT, EDIT, KEEP, can_be_rule
from ...cleaning.corrections.handwork import Step, can_reverse, expected_value, reversal
from ...cleaning.corrections.resolution import Resolution
from ...cleaning.corrections.suggestions import Group
from ...cleaning.corrections.values import Value, as_text, values_at
from ...cleaning.corrections.wording import cells_text
from ..panels.rows import fit_columns, row_view
from .cell_detail import CellDetail
from .cell_editor import CellEditor
from .cell_grid import LEADING, OUTLIER, REASON, Cell, CellGrid
from .job import UnexpectedValuesFit
from .keyed import KeyedButtons, rule_box
from .suggestions import GroupsModel, GroupsView

ACTIONS = (
    (ACCEPT, "Accept", "A", "Put the suggested value in {}."),
    (EDIT, "Edit", "E", "Type a value for {}."),
    (KEEP, "Keep", "K", "Leave {} unchanged, and count it as decided."),
)
WIDEST_PREVIEW, TICK_WIDTH = 420, 14
REVERSE_TIP = (
    "This cell is right, and the expected value is the wrong one: keep this value, and give it to "
    "the cells that it was compared with."
)


def _line(*parts: QWidget | None) -> QHBoxLayout:
    """A row of widgets, in which None stands for the spare room."""
    layout = QHBoxLayout()
    for part in parts:
        layout.addStretch() if part is None else layout.addWidget(part)
    return layout


def _stack(*parts: QWidget | QHBoxLayout) -> QWidget:
    widget = QWidget()
    layout = QVBoxLayout(widget)
    layout.setContentsMargins(4, 4, 4, 4)
    layout.setSpacing(4)
    for part in parts:
        layout.addWidget(part) if isinstance(part, QWidget) else layout.addLayout(part)
    return widget


class CorrectingPanel(QSplitter):
    """The list of groups, the grid, and the buttons that accept, edit or keep cells."""

    # A list of `Step`, which are undone together.
    decided = Signal(object)
    undone = Signal()
    redone = Signal()

    def __init__(self) -> None:
        super().__init__(Qt.Horizontal, childrenCollapsible=False)
        self.grid, self.groups = CellGrid(), GroupsModel()
        self.view, self.group_list = row_view(self.grid), GroupsView(self.groups)
        self.detail, self.editor = CellDetail(), CellEditor()
        # The place of the group whose rows alone are shown.
        self._narrowed: int | None = None
        self._is_moving = self._edits_group = False
        self.view.setSelectionBehavior(self.view.SelectItems)
        self.view.setSelectionMode(self.view.SingleSelection)
        self.view.selectionModel().currentChanged.connect(self._show_cell)
        self.view.doubleClicked.connect(lambda: self.cell_buttons[EDIT].click())
        self.group_list.selectionModel().currentRowChanged.connect(self._group_picked)
        self.group_list.clicked.connect(self._group_picked)
        self.editor.entered.connect(lambda *new: self._decide(EDIT, self._edits_group, *new))
        self.editor.closed.connect(lambda: self._focus(self._edits_group))
        self._add_buttons()
        self.rule = rule_box()
        self.only_rows = QCheckBox("Only odd rows", toolTip="Hide the rows with no odd cell.")
        self.only_columns = QCheckBox("Only odd columns", toolTip="Hide those with no odd cell.")
        self.all_button = QPushButton("Show All Groups", autoDefault=False)
        self.all_button.setToolTip("The grid shows only the rows of the group that you picked.")
        self.all_button.clicked.connect(lambda: self._narrow(None))
        for box in (self.only_rows, self.only_columns):
            box.toggled.connect(lambda: self._fill(self.cell))
        buttons = _line(*self.cell_buttons.values(), self.reverse_button, None)
        options = _line(self.rule, None, self.undo_button, self.redo_button)
        right = QSplitter(Qt.Vertical, childrenCollapsible=False)
        filters = _line(self.only_rows, self.only_columns, None, self.all_button)
        right.addWidget(_stack(filters, self.view, buttons, self.editor))
        right.addWidget(_stack(self.detail))
        right.setSizes([1400, 1000])
        self.addWidget(_stack(self.group_list, options, _line(*self.group_buttons.values())))
        self.addWidget(right)
        self.setSizes([1100, 1800])

    def _add_buttons(self) -> None:
        in_grid, in_list = KeyedButtons(self.view), KeyedButtons(self.group_list)
        self.cell_buttons, self.group_buttons = {}, {}
        for action, name, key, tip in ACTIONS:
            self.cell_buttons[action] = in_grid.add(
                name, key, tip.format("this cell"), partial(self._act, action, False)
            )
            tip = tip.format("each open cell of the group") + " The key works in this list."
            self.group_buttons[action] = in_list.add(
                f"{name} Group", key, tip, partial(self._act, action, True)
            )
        self.reverse_button = in_grid.add("Reverse", "V", REVERSE_TIP, self._reverse)
        self.undo_button, self.redo_button = in_grid.add_undo(self.undone.emit, self.redone.emit)
        in_list.share(self.reverse_button, "V")
        in_list.share_undo(self.undo_button, self.redo_button)

    @property
    def cell(self) -> Cell | None:
        return self.grid.cell_at(self.view.currentIndex())

    @property
    def group(self) -> Group | None:
        selected, resolution = self.group_list.selectionModel().selectedRows(), self.grid.resolution
        return resolution.suggestions.groups[selected[0].row()] if resolution and selected else None

    @property
    def _is_rule(self) -> bool:
        return bool(self.rule.isChecked() and self.rule.isEnabled())

    def show_checked(
        self, checked: UnexpectedValuesFit | None, resolution: Resolution | None
    ) -> None:
        """While only the decisions change, the grid stays as it is."""
        grid, earlier = self.grid, self.grid.resolution
        if resolution and earlier and resolution.suggestions is earlier.suggestions:
            grid.checked, grid.resolution = checked, resolution
            if resolution.decisions is not earlier.decisions:
                self.groups.show_resolution(resolution)
                grid.cells_changed()
                self._show_cell()
            return
        self.editor.hide()
        grid.show_rows(None, np.empty(0, int))
        grid.checked, grid.resolution, self._narrowed = checked, resolution, None
        self.groups.show_resolution(resolution)
        self._fill(None)

    def refill(self) -> None:
        """Lists the rows anew, since cells that were not odd may have been changed."""
        self._fill(self.cell)

    def go_to(self, cell: Cell) -> None:
        if not self.grid.index_of(cell).isValid():
            self._narrowed = None
            self._fill(cell)
        self._move(cell)

    def _fill(self, cell: Cell | None) -> None:
        """Without a `cell` to stay on, it opens on the first odd one."""
        grid, header = self.grid, self.view.horizontalHeader()
        self.all_button.setEnabled(self._narrowed is not None)
        if grid.checked is None:
            self._show_cell()
            return
        odd, first, order = grid.odd_rows(), grid.odd_columns(), grid.checked.order
        rows, grid.previewed = np.r_[odd, order[~np.isin(order, odd)]], None
        if self._narrowed is not None and grid.resolution:
            group = grid.resolution.suggestions.groups[self._narrowed]
            rows, first = odd[np.isin(odd, group.rows)], [group.column, *first]
            grid.previewed = group.column
        elif self.only_rows.isChecked() and grid.resolution:
            rows = odd
        variables = grid.columns(first, self.only_columns.isChecked())
        grid.show_rows(grid.checked.finder.table, rows, variables)
        # The cells come first: the long reasons would push them out of sight.
        for column in range(grid.columnCount()):
            header.moveSection(header.visualIndex(column), column)
        for title in (OUTLIER, REASON):
            header.moveSection(header.visualIndex(LEADING.index(title)), header.count() - 1)
        fit_columns(self.view, reason=LEADING.index(REASON))
        for column in range(len(LEADING), grid.columnCount()):
            width = self.view.columnWidth(column)
            if grid.title(column) == grid.previewed:
                width = min(max(width, self.view.sizeHintForColumn(column)), WIDEST_PREVIEW)
            self.view.setColumnWidth(column, width + TICK_WIDTH * (grid.title(column) in first))
        if not (cell and grid.index_of(cell).isValid()):
            cell = self._next(None) or grid.cell_at(grid.index(0, len(LEADING)))
        self._move(cell)

    def _next(self, after: Cell | None) -> Cell | None:
        resolution, place = self.grid.resolution, self._narrowed
        within = (
            resolution.suggestions.groups[place].column
            if resolution and place is not None
            else None
        )
        return self.grid.next_open(after, within)

    def _move(self, cell: Cell | None) -> None:
        if cell is None or (index := self.grid.index_of(cell)) == self.view.currentIndex():
            self._show_cell()
        else:
            self.view.setCurrentIndex(index)
            self.view.scrollTo(index)

    def _group_picked(self, index: QModelIndex) -> None:
        if not self._is_moving and index.isValid() and index.row() != self._narrowed:
            self._narrow(index.row())

    def _narrow(self, place: int | None) -> None:
        self._narrowed = place
        self._fill(self.cell if place is None else None)

    def _show_cell(self) -> None:
        grid, cell, resolution = self.grid, self.cell, self.grid.resolution
        self.editor.leave()
        if cell is None:
            self.detail.show_nothing("No odd cell here." * (grid.checked is not None))
        else:
            self.detail.show_cell(grid.checked, cell, grid.reason(cell), grid.state(cell))
        place = resolution.suggestions.group_of(*cell) if resolution and cell else None
        self._select_group(place if self._narrowed is None else self._narrowed)
        one, group = self._target(False), self._target(True)
        for buttons, target in ((self.cell_buttons, one), (self.group_buttons, group)):
            buttons[ACCEPT].setEnabled(target is not None and target.has_suggestions)
            buttons[EDIT].setEnabled(target is not None)
            buttons[KEEP].setEnabled(target is not None)
        self.reverse_button.setEnabled(bool(resolution and cell and can_reverse(resolution, *cell)))
        self.rule.setEnabled(group is None or can_be_rule(group))

    def _select_group(self, place: int | None) -> None:
        self._is_moving = True
        self.group_list.clearSelection()
        if place is not None:
            self.group_list.setCurrentIndex(self.groups.index(place, 1))
        self._is_moving = False

    def _target(self, is_group: bool) -> Group | None:
        resolution, cell, group = self.grid.resolution, self.cell, self.group
        if resolution is None:
            return None
        if is_group:
            return group and resolution.to_decide(group)
        if cell is None or cell[1] not in resolution.suggestions.table.domain:
            return None
        return resolution.suggestions.single(*cell)

    def _focus(self, is_group: bool) -> None:
        (self.group_list if is_group else self.view).setFocus()

    def _act(self, action: str, is_group: bool) -> None:
        if action != EDIT:
            self._decide(action, is_group)
        elif target := self._target(is_group):
            self._edits_group = is_group
            self._ask(target)

    def _ask(self, target: Group) -> None:
        """What was only expected is put in the line for a single cell, and never for a group."""
        resolution, cell, is_one = self.grid.resolution, self.cell, len(target.rows) == 1
        assert resolution is not None
        if not (cell and cell[1] == target.column and cell[0] in target.rows):
            cell = int(target.rows[0]), target.column
        table = resolution.suggestions.table
        variable, text = table.domain[target.column], self.grid.corrected(cell)
        expected = expected_value(resolution, *cell)
        if text is None and expected is not None and (is_one or target.has_suggestions):
            text = as_text(variable, expected)
        are_varied = len(set(values_at(table, target.column, target.rows))) > 1
        self.editor.ask(
            resolution,
            variable,
            self.grid.original(cell) if text is None else text,
            f"row {cell[0] + 1:,}" if is_one else f"all {cells_text(len(target.rows))}",
            values_at(table, target.column, [cell[0]])[0],
            likewise=are_varied or (self._edits_group and self._is_rule),
        )

    def _reverse(self) -> None:
        """Shows a cell that has changed, since none of those was in the list."""
        assert self.grid.resolution is not None and self.cell is not None
        steps = reversal(self.grid.resolution, *self.cell, self._is_rule)
        self.decided.emit(steps)
        self._narrowed = None
        self._fill((int(steps[0].cells.rows[0]), steps[0].cells.column))

    def _decide(
        self, action: str, is_group: bool, typed: Value | None = None, likewise: Group | None = None
    ) -> None:
        """Sends the decision and moves on, so that one key after another works through the list."""
        if (target := self._target(is_group)) is None:
            return
        cell, place = self.cell, self.group_list.currentIndex().row()
        if likewise:
            self.decided.emit([Step(likewise, action, None, self._is_rule)])
        else:
            self.decided.emit([Step(target, action, typed, self._is_rule if is_group else None)])
        assert self.grid.resolution is not None
        waiting = np.flatnonzero(self.grid.resolution.open_counts)
        if not is_group and (following := self._next(cell)):
            self._move(following)
        elif len(waiting) and (is_group or self._narrowed is not None):
            self._narrow(int(waiting[waiting.searchsorted(place, "right") % len(waiting)]))
        self._focus(is_group)
