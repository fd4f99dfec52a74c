"""The plot of a log above the list of its incidents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QHBoxLayout, QPushButton, QSplitter, QVBoxLayout, QWidget

from ...columns.reading import canonical
from ..base.controls import combo_box, plain_label
from ..panels.rows import select_positions, selected_positions
from .incident_list import IncidentList
from .plot import Timeline
from .traced import Stretch, Traced

HINTS = {
    True: "Grey: expected. Orange: incidents. Green: marked as normal.",
    False: "Dashed: the threshold. Orange: incidents.",
}
# An incident is shown with at least this many readings on either side.
AROUND = 100


class TimelinePanel(QSplitter):
    selection_changed = Signal()
    # The stretches that the user calls normal.
    marked = Signal(list)

    def __init__(self) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self._traced: Any = None
        self._marks: Sequence[Stretch] = ()
        self._is_listing = False
        self.plot, self.view, self.machine_box = Timeline(), IncidentList(), combo_box()
        self._hint = plain_label()
        self.drag_button = QPushButton("Drag to Mark", autoDefault=False, checkable=True)
        self.mark_button = QPushButton("Mark as Normal", autoDefault=False)
        reset_button = QPushButton("Reset Zoom", autoDefault=False)
        self.machine_box.setToolTip("The machine or site that is plotted.")
        self.drag_button.setToolTip("Press it, then drag across a stretch that is normal.")
        self.mark_button.setToolTip("The selected incidents are no faults.")
        reset_button.setToolTip("Show the whole log. Scroll in the plot to zoom, and drag to pan.")
        self.view.selectionFinished.connect(self._rows_selected)
        self.machine_box.activated.connect(self._show_machine)
        self.plot.clicked.connect(self._plot_clicked)
        self.plot.dragged.connect(self._dragged)
        self.drag_button.toggled.connect(self.plot.set_marking)
        self.mark_button.clicked.connect(self._mark_selected)
        reset_button.clicked.connect(lambda: self.plot.reset_zoom())
        upper, bar = QWidget(), QHBoxLayout()
        for part in self.machine_box, self._hint, self.drag_button, self.mark_button, reset_button:
            bar.addWidget(part, int(part is self._hint))
        layout = QVBoxLayout(upper)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(bar)
        layout.addWidget(self.plot, 1)
        self.addWidget(upper)
        self.addWidget(self.view)
        self.setSizes([2000, 1000])

    @property
    def selected(self) -> list[int]:
        return selected_positions(self.view).tolist()

    def show_traced(
        self, traced: Traced | None, selected: list[int], marks: Sequence[Stretch]
    ) -> None:
        """A new sensitivity or mark leaves the machine and the zoom as they are."""
        self._traced, self._marks, shown = traced, marks, self.machine_box.currentText()
        is_judged = traced is not None and traced.is_judged
        self.machine_box.clear()
        self.machine_box.setVisible(bool(traced and traced.layout.by))
        self._hint.setText(HINTS[is_judged] if traced else "")
        self.drag_button.setChecked(False)
        self.drag_button.setVisible(is_judged)
        self.mark_button.setVisible(is_judged)
        self._is_listing = True
        self.view.show_incidents(traced.incidents if traced else None)
        self._select(selected)
        if traced is None:
            self.plot.clear_panels()
            return
        names = traced.layout.log.machines
        self.machine_box.addItems(names)
        first = int(traced.machines[(selected or [0])[0]]) if len(traced.machines) else 0
        self._show_machine(names.index(shown) if shown in names else first)

    def _select(self, incidents: Sequence[int]) -> None:
        self._is_listing = True
        select_positions(self.view, np.array(incidents, int))
        self._is_listing = False

    def _show_machine(self, machine: int) -> None:
        traced = self._traced
        clock = traced.layout.log.clock
        axis = traced.layout.on_axis(traced.layout.extent(machine)[[0, -1]])
        incident = next((at for at in self.selected if traced.machines[at] == machine), None)
        self.machine_box.setCurrentIndex(machine)
        name = ", ".join(traced.layout.time) or "Row"
        if clock.is_time and clock.variable.have_date:
            # The ticks may name days or hours alone.
            days = axis.astype(np.int64).astype("datetime64[s]").astype("datetime64[D]")
            name += f" ({' to '.join(dict.fromkeys(map(str, days)))})"
        curves = traced.curves(machine, incident)
        self.plot.show_curves(curves, (axis[0], axis[-1]), name, clock.is_time)
        self._shade()

    def _of_machine(self) -> np.ndarray:
        return np.flatnonzero(self._traced.machines == self.machine_box.currentIndex())

    def _shade(self) -> None:
        traced, shown, selected = self._traced, self._of_machine(), self.selected
        name = canonical(self.machine_box.currentText())
        marks = [ends for machine, *ends in self._marks if canonical(machine) == name]
        self.plot.show_spans(
            traced.layout.on_axis(traced.spans[shown]),
            shown + 1,
            np.isin(shown, selected),
            traced.layout.on_axis(np.array(marks * traced.is_judged, float).reshape(-1, 2)),
        )
        self.mark_button.setEnabled(bool(selected))

    def _plot_clicked(self, index: int) -> None:
        incidents = self._of_machine()[[index] if index >= 0 else []].tolist()
        self._select(incidents)
        if incidents:
            self.view.scrollTo(self.view.rows.index(incidents[0], 0))
        self._shade()
        self.selection_changed.emit()

    def _rows_selected(self) -> None:
        if self._is_listing or self._traced is None:
            return
        if len(selected := self.selected) == 1:
            layout, machine = self._traced.layout, int(self._traced.machines[selected[0]])
            start, end = self._traced.spans[selected[0]]
            self._show_machine(machine)
            margin = max(2 * (end - start), AROUND * np.nan_to_num(layout.paces[machine])) or 1
            self.plot.zoom(*layout.on_axis(np.array([start - margin, end + margin])))
        else:
            self._shade()
        self.selection_changed.emit()

    def _dragged(self, low: float, high: float) -> None:
        self.drag_button.setChecked(False)
        self.marked.emit([self._traced.layout.stretch(self.machine_box.currentIndex(), low, high)])

    def _mark_selected(self) -> None:
        self.marked.emit([self._traced.stretch(incident) for incident in self.selected])
