from functools import partial
from html import escape
from typing import Any

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from AnyQt.QtWidgets import QApplication, QSizePolicy
from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, MultiInput, Output

from ..columns.added import added_columns
from ..estimators.checks import DataError
from .base.background import BackgroundWidget, Job, Outcome
from .base.controls import plain_label
from .base.options import FEATURES, Choice
from .boundaries.job import Comparison, compare
from .boundaries.player import Player
from .boundaries.points import Edit, edited_length, table_checksum
from .boundaries.surfaces import SurfaceGrid

MOST_LEARNERS = 6
OTHER_EDITS = "Points that you edited in another table are kept, and return with that table."
SHOWS_TRUTH = "Marks the anomalies that were found, those that were missed, and the false alarms."
NEEDS_TRUTH = "This needs a class that tells the anomalies from the normal rows."


def _axis_option(label: str, axis: int) -> Choice:
    def choices(widget: "OWBoundaryPlot") -> dict[str, str]:
        names = widget.numeric_features()
        return {"": f"Automatic: {widget.automatic_axis(axis)}"} | {name: name for name in names}

    return Choice("", label, "Every learner is fitted on these two alone.", choices, group=FEATURES)


class OWBoundaryPlot(BackgroundWidget):
    """The Boundary Plot widget, which draws learners' score surfaces over two features."""

    name = "Boundary Plot"
    description = "Watch learners draw their boundaries on two features, step by step."
    icon = "icons/BoundaryPlot.svg"
    priority = 90
    keywords = "decision boundary, contour, surface, teaching, compare"

    class Inputs:
        data = Input("Data", Table)
        # The default, so that a drag from a learner's widget brings the learner and not its data.
        learners = MultiInput("Learners", Learner, default=True, filter_none=True)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)
        data = Output("Data", Table, explicit=True)

    x_feature = _axis_option("Across", 0)
    y_feature = _axis_option("Up", 1)
    speed = Setting("Medium", schema_only=True)
    editing = Setting(False, schema_only=True)
    show_truth = Setting(False, schema_only=True)
    # For each table's checksum, its edits in the order in which they were made.
    edits = Setting({}, schema_only=True)

    def __init__(self) -> None:
        self.learners: list[Learner] = []
        self.comparison: Comparison | None = None
        self.selected = np.zeros(0, bool)
        self._selected_in: Table | None = None
        # The row that is being dragged, and the edits from before it was taken up.
        self._held: tuple[int, list[Edit]] | None = None
        self._started_with: list[Edit] = []
        super().__init__()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        super().set_data(data)

    @Inputs.learners
    def set_learner(self, index: int, learner: Learner) -> None:
        self.learners[index] = learner

    @Inputs.learners.insert
    def insert_learner(self, index: int, learner: Learner) -> None:
        self.learners.insert(index, learner)

    @Inputs.learners.remove
    def remove_learner(self, index: int) -> None:
        del self.learners[index]

    def sizeHint(self) -> QSize:
        return QSize(1240, 640)

    def build(self) -> None:
        self.plot = self.add_plot(SurfaceGrid(), "Surfaces")
        self.plot.selected.connect(self.select)
        self.plot.added.connect(self.add_point)
        self.plot.grabbed.connect(self.grab_point)
        self.plot.dragged.connect(self.drag_point)
        self.plot.dropped.connect(self.drop_point)
        self.plot.set_editing(self.editing)
        # A task must not start inside `on_done`.
        self._catch_up = QTimer(self, singleShot=True, timeout=self.commit.now)
        self.story = plain_label()
        # The sentences wrap to the controls' width, and must not widen them.
        policy = self.story.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Ignored)
        self.story.setSizePolicy(policy)
        self.player = Player(self.speed)
        self.player.moved.connect(self._show_stage)
        self.player.speed.currentTextChanged.connect(partial(setattr, self, "speed"))
        self.mainArea.layout().addWidget(self.player)

        box = gui.vBox(None, "Points")
        self.controlArea.layout().insertWidget(1, box)
        tip = "Click on empty ground to add a point. Drag a point to move it."
        gui.checkBox(box, self, "editing", "Add and move points", tooltip=tip)
        self.controls.editing.toggled.connect(self.plot.set_editing)
        button = partial(gui.button, gui.hBox(box), self, autoDefault=False)
        self.undo_button = button("Undo", lambda: self._set_edits(self.edits_here()[:-1]))
        self.reset_button = button("Reset Points", lambda: self._set_edits([]))
        button("Reset Zoom", self.plot.reset_zoom)
        box.layout().addWidget(plain_label("Drag over rows to select them.\nScroll to zoom."))
        # Beside the panels, where a longer sentence does not move them.
        box = gui.vBox(None, "What this step did")
        gui.checkBox(box, self, "show_truth", "Show true anomalies", callback=self._show_stage)
        box.layout().addWidget(self.story)
        self.controlArea.layout().insertWidget(2, box)

    def inputs_changed(self) -> None:
        self._held = None
        if self.data is not self._selected_in:
            self._selected_in, self.selected = self.data, np.zeros(0, bool)

    def edits_here(self) -> list[Edit]:
        return self.edits.get(self.guessed(table_checksum), []) if self.edits else []

    def _set_edits(self, edits: list[Edit]) -> None:
        every = self.edits | {self.guessed(table_checksum): edits}
        self.edits = {table: kept for table, kept in every.items() if kept}
        # During a drag, a fit is left to finish: were each move to restart it, none would.
        if self._held is None or self.task is None:
            self.commit.now()

    def _edit(self, row: int, place: QPointF, earlier: list[Edit]) -> None:
        if self.comparison is not None:
            x, y = (feature.name for feature in self.comparison.plane.features)
            self.plot.show_moving_point(place)
            self._set_edits([*earlier, {"row": row, "values": {x: place.x(), y: place.y()}}])

    def add_point(self, place: QPointF) -> None:
        self._edit(edited_length(self.data, self.edits_here()), place, self.edits_here())

    def grab_point(self, index: int) -> None:
        if self.comparison is not None:
            row, edits = int(self.comparison.plane.drawn[index]), self.edits_here()
            # A point that was just undone stays in view until the fit is done.
            self._held = (row, edits) if row < edited_length(self.data, edits) else None

    def drag_point(self, place: QPointF) -> None:
        if self._held is not None:
            self._edit(self._held[0], place, self._held[1])

    def drop_point(self, place: QPointF) -> None:
        held, self._held = self._held, None
        if held is not None:
            self._edit(held[0], place, held[1])

    def numeric_features(self) -> list[str]:
        if self.data is None:
            return []
        ours = self.guessed(added_columns) or ()
        return [
            v.name for v in self.data.domain.attributes if v.is_continuous and v.name not in ours
        ]

    def automatic_axis(self, axis: int) -> str:
        other = self.automatic_axis(0) if axis and not self.x_feature else self.x_feature
        taken = other if axis else self.y_feature
        return next((name for name in self.numeric_features() if name != taken), "none")

    def job(self) -> Job:
        axes = [self.x_feature or self.automatic_axis(0), self.y_feature or self.automatic_axis(1)]
        if axes[0] == axes[1] or not set(axes) <= set(self.numeric_features()):
            raise DataError("The plot needs two different numeric features. Pick them on the left.")
        if len(self.learners) > MOST_LEARNERS:
            raise DataError(f"The plot shows up to {MOST_LEARNERS} learners. Disconnect some.")
        if not self.learners:
            return partial(Outcome, notes=["Connect the Learner output of an Anomaly widget."])
        self._started_with = self.edits_here()
        return partial(compare, self.data, self.edits_here(), axes, list(self.learners))

    def on_done(self, result: Outcome) -> None:
        if result.result is not None and len(self.edits) > bool(self.edits_here()):
            result.notes.append(OTHER_EDITS)
        super().on_done(result)
        if result.result is None:
            self._held = None
        elif self._held is not None and self.edits_here() != self._started_with:
            self._catch_up.start()

    def draw(self, result: Comparison | None) -> None:
        self.comparison = result
        self.player.set_steps(max(map(len, result.stages)) if result else 0)
        for button in (self.undo_button, self.reset_button):
            button.setEnabled(bool(self.edits_here()))
        has_truth = result is not None and result.truth is not None
        self.controls.show_truth.setEnabled(has_truth)
        self.controls.show_truth.setToolTip(SHOWS_TRUTH if has_truth else NEEDS_TRUTH)
        if result is None:
            self.plot.clear_panels()
            self.story.clear()
            return
        plane, size = result.plane, len(result.table)
        self.selected = np.r_[self.selected, np.zeros(size, bool)][:size]
        axes = [variable.name for variable in plane.features]
        self.plot.arrange(len(result.names), axes, plane.extent, plane.points[plane.drawn])
        self.plot.highlight(self.selected[plane.drawn])
        if self._held is None:
            self.plot.show_moving_point(None)
        self._show_stage()

    def _show_stage(self) -> None:
        if (comparison := self.comparison) is None:
            return
        step, truth = self.player.step, comparison.truth if self.show_truth else None
        self.plot.show_surfaces(comparison.titles(step, truth), comparison.at(step), truth)
        stories = comparison.true_stories(step, truth) if truth else comparison.stories(step)
        self.story.setText("\n\n".join(stories))

    def select(self, area: QRectF) -> None:
        if self.comparison is None:
            return
        x, y = self.comparison.plane.points.T
        inside = (area.left() <= x) & (x <= area.right()) & (area.top() <= y) & (y <= area.bottom())
        adding = QApplication.keyboardModifiers() & Qt.ShiftModifier
        self.selected = self.selected | inside if adding else inside
        self.plot.highlight(self.selected[self.comparison.plane.drawn])
        self.send_outputs({})

    def send_outputs(self, outputs: dict[str, Any]) -> None:
        # Downstream gets a dragged point once it has been let go.
        if self._held is not None and self.comparison is not None:
            return
        table = None if self.comparison is None else self.comparison.table
        chosen = table[self.selected] if table is not None and self.selected.any() else None
        self.Outputs.selected_data.send(chosen)
        self.Outputs.data.send(table)

    def send_report(self) -> None:
        super().send_report()
        for line in filter(None, self.story.text().splitlines()):
            self.report_paragraph(escape(line))

    def onDeleteWidget(self) -> None:
        self.player.timer.stop()
        self._catch_up.stop()
        super().onDeleteWidget()
