"""The plot of a log above the list of its incidents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QHBoxLayout, QPushButton, QSplitter, QVBoxLayout, QWidget

from ...columns.parsing.canonical import canonical
from ...logs.timeline.request import Stretch
from ...logs.timeline.result import Timeline
from ..base.controls import combo_box, plain_label
from ..panels.rows import select_positions, selected_positions
from .incident_list import IncidentList
from .plot import TimelinePlot
from .thinning import TimeCurve

# By whether the readings were checked against baselines.
HINTS = {
    True: "Grey: expected. Orange: incidents. Green: marked as normal.",
    False: "Dashed: the threshold. Orange: incidents.",
}


class TimelinePanel(QSplitter):
    """The plot of one machine, its buttons, and the list of all incidents."""

    selection_changed = Signal()
    # The stretches that the user calls normal.
    marked = Signal(list)

    def __init__(self) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self._timeline: Any = None
        self._marks: Sequence[Stretch] = ()
        self._is_listing = False
        self.plot, self.view, self.machine_box = TimelinePlot(), IncidentList(), combo_box()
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

    def show_timeline(
        self, timeline: Timeline | None, selected: list[int], marks: Sequence[Stretch]
    ) -> None:
        """It opens on the worst incident's machine. A new sensitivity or mark changes no view."""
        earlier, shown = self._timeline, self.machine_box.currentText()
        is_same_fit = earlier and timeline and earlier.source is timeline.source
        keeps_view = (is_same_fit and earlier.incidents) or marks != self._marks
        self._timeline, self._marks = timeline, marks
        has_baselines = timeline is not None and timeline.has_baselines
        self.machine_box.clear()
        self.machine_box.setVisible(bool(timeline and timeline.columns.by))
        self._hint.setText(HINTS[has_baselines] if timeline else "")
        self.drag_button.setChecked(False)
        self.drag_button.setVisible(has_baselines)
        self.mark_button.setVisible(has_baselines)
        self._is_listing = True
        self.view.show_incidents(timeline.listed() if timeline else None)
        self._select(selected)
        if timeline is None:
            self.plot.clear_panels()
            return
        names = timeline.log.machines
        self.machine_box.addItems(names)
        first = int(timeline.machines[(selected or [0])[0]]) if len(timeline.machines) else 0
        self._show_machine(names.index(shown) if keeps_view and shown in names else first)

    def _select(self, incidents: Sequence[int]) -> None:
        self._is_listing = True
        select_positions(self.view, np.array(incidents, int))
        self._is_listing = False

    def _show_machine(self, machine: int) -> None:
        timeline = self._timeline
        clock = timeline.log.clock
        axis = timeline.columns.on_axis(timeline.columns.extent(machine)[[0, -1]])
        incident = next((at for at in self.selected if timeline.machines[at] == machine), None)
        self.machine_box.setCurrentIndex(machine)
        name = ", ".join(timeline.columns.time) or "Row"
        if clock.is_time and clock.variable.have_date:
            # The ticks may name days or hours alone.
            days = axis.astype(np.int64).astype("datetime64[s]").astype("datetime64[D]")
            periods = map(timeline.columns.period, timeline.columns.extent(machine)[[0, -1]])
            ends = (period or str(day) for period, day in zip(periods, days, strict=True))
            name += f" ({' to '.join(dict.fromkeys(ends))})"
        curves = [
            TimeCurve.of(one.name, timeline.axis(machine, one), one.values, one.band, one.lines)
            for one in timeline.channels(machine, incident)
        ]
        self.plot.show_curves(curves, (axis[0], axis[-1]), name, clock.is_time)
        self._shade()

    def _of_machine(self) -> np.ndarray:
        """The indices of the incidents of the machine that is plotted."""
        return np.flatnonzero(self._timeline.machines == self.machine_box.currentIndex())

    def _shade(self) -> None:
        timeline, shown, selected = self._timeline, self._of_machine(), self.selected
        name = canonical(self.machine_box.currentText())
        marks = [ends for machine, *ends in self._marks if canonical(machine) == name]
        self.plot.show_spans(
            timeline.columns.on_axis(timeline.spans[shown]),
            shown + 1,
            np.isin(shown, selected),
            timeline.columns.on_axis(
                np.array(marks * timeline.has_baselines, float).reshape(-1, 2)
            ),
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
        if self._is_listing or self._timeline is None:
            return
        if len(selected := self.selected) == 1:
            self._show_machine(int(self._timeline.machines[selected[0]]))
            self.plot.zoom(*self._timeline.surroundings(selected[0]))
        else:
            self._shade()
        self.selection_changed.emit()

    def _dragged(self, low: float, high: float) -> None:
        self.drag_button.setChecked(False)
        self.marked.emit(
            [self._timeline.columns.stretch(self.machine_box.currentIndex(), low, high)]
        )

    def _mark_selected(self) -> None:
        self.marked.emit([self._timeline.stretch(incident) for incident in self.selected])
