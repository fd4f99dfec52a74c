from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QRectF, QSize, Qt, QTimer
from AnyQt.QtWidgets import QApplication, QHBoxLayout, QPushButton, QSlider
from Orange.base import Learner
from Orange.data import Table
from Orange.widgets.widget import MultiInput, Output

from ..columns.added import added_columns
from ..estimators.checks import DataError
from ..estimators.progress import portion
from ..learners.base import AnomalyLearner
from ..learners.surfaces import Plane, Surface, surfaces
from ..learners.training import check_rows
from .base.background import BackgroundWidget, Job, Outcome
from .base.options import FEATURES, Choice
from .plots.surfaces import SurfaceGrid

MOST_LEARNERS = 6
MOST_DRAWN = 5_000
FRAME_MILLISECONDS = 700


def _axis_option(label: str, axis: int) -> Choice:
    def choices(widget: "OWBoundaryPlot") -> dict[str, str]:
        names = widget.numeric_features()
        return {"": f"Automatic: {widget.automatic_axis(axis)}"} | {name: name for name in names}

    return Choice("", label, "Every learner is fitted on these two alone.", choices, group=FEATURES)


@dataclass(frozen=True)
class Comparison:
    plane: Plane
    names: list[str]
    stages: list[list[Surface]]


class OWBoundaryPlot(BackgroundWidget):
    name = "Boundary Plot"
    description = "Compare the score surfaces of several learners on two features."
    icon = "icons/BoundaryPlot.svg"
    priority = 90
    keywords = "decision boundary, contour, surface, teaching, compare"

    class Inputs(BackgroundWidget.Inputs):
        learners = MultiInput("Learners", Learner, filter_none=True)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)

    x_feature = _axis_option("Across", 0)
    y_feature = _axis_option("Up", 1)

    def __init__(self) -> None:
        self.learners: list[Learner] = []
        self.comparison: Comparison | None = None
        self.selected = np.zeros(0, bool)
        self._selected_in: Table | None = None
        super().__init__()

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
        return QSize(1200, 600)

    def build(self) -> None:
        self.plot = self.add_plot(SurfaceGrid(), "Surfaces")
        self.plot.selected.connect(self.select)
        self.timer = QTimer(self, interval=FRAME_MILLISECONDS, timeout=self._next_stage)
        self.play_button = QPushButton("Play", checkable=True, autoDefault=False)
        self.play_button.toggled.connect(self._play)
        self.slider = QSlider(Qt.Horizontal, pageStep=1, tickPosition=QSlider.TicksBelow)
        self.slider.setToolTip("Step through Eta's rounds and the self-learning steps.")
        self.slider.valueChanged.connect(self._show_stage)
        reset_button = QPushButton("Reset Zoom", autoDefault=False)
        reset_button.clicked.connect(self.plot.reset_zoom)
        row = QHBoxLayout()
        for part in (self.play_button, self.slider, reset_button):
            row.addWidget(part)
        self.mainArea.layout().addLayout(row)

    def box_notes(self) -> dict[str, str]:
        return {FEATURES: "Drag to select rows; hold Shift to add. Scroll to zoom."}

    def inputs_changed(self) -> None:
        if self.data is not self._selected_in:
            self._selected_in, self.selected = self.data, np.zeros(len(self.data or ()), bool)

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
        return partial(_compare, self.data, axes, list(self.learners))

    def draw(self, result: Comparison | None) -> None:
        self.comparison = None
        self.play_button.setChecked(False)
        last = max(map(len, result.stages)) - 1 if result else 0
        self.slider.setMaximum(last)
        self.slider.setValue(last)
        self.slider.setEnabled(last > 0)
        self.play_button.setEnabled(last > 0)
        if result is None:
            self.plot.clear_panels()
            return
        self.comparison, plane = result, result.plane
        axes = [variable.name for variable in plane.features]
        self.plot.arrange(len(result.names), axes, plane.extent, plane.points[plane.drawn])
        self.plot.highlight(self.selected[plane.drawn])
        self._show_stage()

    def _show_stage(self) -> None:
        if self.comparison is None:
            return
        shown = [own[min(self.slider.value(), len(own) - 1)] for own in self.comparison.stages]
        states = [f"{surface.stage}: {surface.flagged.sum():,} flagged" for surface in shown]
        self.plot.show_surfaces(list(zip(self.comparison.names, states, strict=True)), shown)

    def _play(self, playing: bool) -> None:
        self.play_button.setText("Pause" if playing else "Play")
        if not playing:
            self.timer.stop()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self.timer.start()

    def _next_stage(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        self.play_button.setChecked(self.slider.value() < self.slider.maximum())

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
        chosen = self.data is not None and self.comparison is not None and self.selected.any()
        self.Outputs.selected_data.send(self.data[self.selected] if chosen else None)  # type: ignore

    def onDeleteWidget(self) -> None:
        self.timer.stop()
        super().onDeleteWidget()


def _compare(table: Table, axes: list[str], learners: list[Learner]) -> Outcome:
    check_rows(len(table), "rows")
    plane = Plane.of(table, table.domain[axes[0]], table.domain[axes[1]], MOST_DRAWN)
    comparison, problems, notes = Comparison(plane, [], []), [], []
    for index, learner in enumerate(learners):
        try:
            if not isinstance(learner, AnomalyLearner):
                raise DataError("It gives no outlier score. Use widgets of the Anomaly category.")
            with portion(index / len(learners), (index + 1) / len(learners)):
                comparison.stages.append(surfaces(learner, table, plane))
            comparison.names.append(learner.name)
        except DataError as error:
            problems.append(f"'{learner.name}' is not shown. {error}")
    if not comparison.names:
        raise DataError("\n".join(problems))
    if len(plane.drawn) < len(table):
        notes.append(
            f"{len(plane.drawn):,} of the {len(table):,} rows are drawn and counted: at most "
            f"{MOST_DRAWN:,}, and none that lacks a value. A selection takes every row in its area."
        )
    summary = [
        f"Each learner is fitted here on '{axes[0]}' and '{axes[1]}' alone. With more columns, "
        "its own widget may flag other rows."
    ]
    return Outcome({}, summary, problems, notes, comparison)
