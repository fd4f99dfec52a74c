"""One cell of Unexpected Values: its evidence, and its value among those of its peers."""

from collections import Counter

import numpy as np
from AnyQt.QtWidgets import QVBoxLayout, QWidget
from Orange.data import Table

from ...cleaning.corrections.values import as_text, values_at, visible
from ...columns.parsing.texts import as_labels
from ...model.reasons import Basis, Reason
from ..base.controls import plain_label
from .job import PEER_ROWS, UnexpectedValuesFit
from .peers_plot import PeersPlot

COMMONEST = 4
# Their peers are the rows that share a value in another column.
WITHIN_A_VALUE = Basis.KEY_MAJORITY, Basis.SOURCES


class CellDetail(QWidget):
    """The pane with the chosen cell's state, its reason and a plot of its peers."""

    def __init__(self) -> None:
        super().__init__()
        self.reason, self.state, self.peers = plain_label(), plain_label(), PeersPlot()
        font = self.state.font()
        font.setBold(True)
        self.state.setFont(font)
        # A splitter does not see a reason wrap, so the plot must be free to give up the room.
        self.setMinimumHeight(self.peers.minimumHeight() + 5 * self.fontMetrics().lineSpacing())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.state)
        layout.addWidget(self.reason)
        layout.addWidget(self.peers, 1)

    def show_nothing(self, text: str) -> None:
        self.reason.setText("")
        self.state.setText("")
        self.peers.show_nothing(text)

    def show_cell(
        self, checked: UnexpectedValuesFit, cell: tuple[int, str], reason: Reason | None, state: str
    ) -> None:
        (row, column), table = cell, checked.finder.table
        self.state.setText(state)
        self.reason.setText(f"Row {row + 1:,}: {reason or f'{column} is not listed as odd.'}")
        is_time = bool(reason and reason.variable and reason.variable.is_time)
        if reason and reason.basis in (Basis.PEERS, Basis.REST_OF_ROW) and not is_time:
            self._show_peers(checked, row, reason)
        elif column in table.domain:
            self._show_column(table, row, column, reason)
        else:
            self.peers.show_nothing("Training had no value like it.")

    def _show_peers(self, checked: UnexpectedValuesFit, row: int, cell: Reason) -> None:
        values, group = checked.peers_of(row, cell), cell.peers and cell.peers.group
        name = f"{cell.column} {f'where {group}' if group else 'in all rows'}"
        if isinstance(cell.value, float):
            by_ratio = checked.model.compares_by_ratio(cell.column)
            usual = cell.range or (cell.value, cell.value)
            self.peers.showAxis("bottom")
            self.peers.show_numbers(values, cell.value, usual, name, by_ratio)
        else:
            self._show_counts(Counter(values.tolist()), cell.value or "", name)

    def _show_column(self, table: Table, row: int, column: str, reason: Reason | None) -> None:
        """Counts the values in the table itself, since the model may not read this column."""
        variable, rows, where = table.domain[column], np.arange(len(table)), "in all rows"
        peers = reason.peers if reason and reason.basis in WITHIN_A_VALUE else None
        if peers and peers.column in table.domain:
            key = table.get_column(peers.column)
            codes = as_labels(table.domain[peers.column], key).codes
            rows, where = np.flatnonzero(codes == codes[row]), f"where {peers.group}"
        rows = np.union1d(rows[:: len(rows) // PEER_ROWS + 1], [row])
        counts = Counter(values_at(table, column, rows).tolist())
        (own,) = values_at(table, column, [row])
        wanted = [value for value in counts if reason and value == reason.expected]
        shown = [value for value, _ in counts.most_common(COMMONEST - len(wanted))]
        texts = Counter({as_text(variable, v): counts[v] for v in (*shown, *wanted, own)})
        self._show_counts(texts, as_text(variable, own), f"{column} {where}")

    def _show_counts(self, counts: Counter[str], own: str, name: str) -> None:
        shown = dict(counts.most_common(COMMONEST)) | {own: counts[own]}
        labels: dict[str, float] = {
            f"{visible(text, 80)}: {count:,}" + " (this cell)" * (text == own): count
            for text, count in shown.items()
        }
        self.peers.show_counts(labels, f"Rows by {name}")
