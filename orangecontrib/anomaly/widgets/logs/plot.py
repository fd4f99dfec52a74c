"""Curves above each other against one axis of time, with incidents shaded."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QGraphicsPathItem
from Orange.widgets.visualize.utils.plotutils import AxisItem, GraphicsView, PlotItem

from ..plots.date_axis import DateAxis
from ..plots.frame import BLUE, GREEN, GREY, VERMILION, YELLOW, translucent
from .thinning import BINS, TimeCurve, band_outline, envelope, lone_points

MOST_SHADED, MOST_NUMBERED = 300, 10
AXIS_WIDTH, TITLE_HEIGHT = 60, 18


class MarkingViewBox(pg.ViewBox):
    """A view that reports clicks, and drags across a stretch, as places on the axis of time."""

    clicked = Signal(float)
    dragged = Signal(float, float)
    # Whether a drag marks a stretch instead of panning.
    is_marking = False

    def mouseClickEvent(self, ev: Any) -> None:
        if ev.button() == Qt.LeftButton:
            ev.accept()
            self.clicked.emit(self.mapToView(ev.pos()).x())

    def mouseDragEvent(self, ev: Any, axis: int | None = None) -> None:
        if not (self.is_marking and axis is None and ev.button() == Qt.LeftButton):
            super().mouseDragEvent(ev, axis)
            return
        ev.accept()
        corners = [pg.Point(ev.buttonDownPos().x(), 0), pg.Point(ev.pos().x(), self.height())]
        if ev.isFinish():
            self.rbScaleBox.hide()
            ends = np.clip([self.mapToView(at).x() for at in corners], *self.viewRange()[0])
            self.dragged.emit(ends.min(), ends.max())
        else:
            self.updateScaleBox(*corners)


class TimelinePlot(GraphicsView):
    """Stacked panels with one axis of time. The wheel zooms, and dragging pans or marks."""

    # The index of the span that was clicked, or −1.
    clicked = Signal(int)
    dragged = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self._layout = pg.GraphicsLayout()
        self.setCentralItem(self._layout)
        self.panels: list[PlotItem] = []
        self.curves: list[TimeCurve] = []
        self._spans, self._marks = np.empty((2, 0, 2))
        self._ranks, self._chosen = np.empty(0, int), np.empty(0, bool)
        self._view = self._limits = 0.0, 1.0
        self._is_marking = False

    @property
    def is_drawn(self) -> bool:
        return bool(self.panels)

    def clear_panels(self) -> None:
        self._layout.clear()
        self.panels, self.curves = [], []

    def set_marking(self, is_marking: bool) -> None:
        self._is_marking = is_marking
        self.viewport().setCursor(Qt.SplitHCursor if is_marking else Qt.ArrowCursor)
        for panel in self.panels:
            panel.getViewBox().is_marking = is_marking

    def show_curves(
        self, curves: Sequence[TimeCurve], ends: tuple[float, float], axis: str, is_time: bool
    ) -> None:
        """The zoom stays for as long as the first and the last time do."""
        margin = (ends[1] - ends[0]) / 100 or 1.0
        limits = ends[0] - margin, ends[1] + margin
        if not self.panels or limits != self._limits:
            self._view = self._limits = limits
        self.clear_panels()
        self.curves = list(curves)
        for index, curve in enumerate(curves):
            box, left = MarkingViewBox(enableMenu=False), AxisItem("left")
            bottom = DateAxis("bottom", utcOffset=0) if is_time else AxisItem("bottom")
            axes = {"left": left, "bottom": bottom}
            panel = PlotItem(viewBox=box, axisItems=axes, enableMenu=False)
            panel.hideButtons()
            box.setMouseEnabled(True, False)
            box.disableAutoRange()
            box.setLimits(xMin=limits[0], xMax=limits[1], minXRange=margin / 1e5)
            box.sigRangeChangedManually.connect(lambda _, box=box: self.zoom(*box.viewRange()[0]))
            box.clicked.connect(self._clicked)
            box.dragged.connect(self.dragged)
            is_last = index == len(curves) - 1
            bottom.enableAutoSIPrefix(False)
            bottom.setLabel(escape(axis) if is_last else None)
            bottom.setStyle(showValues=is_last)
            left.setWidth(AXIS_WIDTH)
            # Along the axis of a low panel, a name would run into the next.
            ink = self.palette().text().color()
            panel.setTitle(escape(curve.name[:80]), justify="left", color=ink, size="9pt")
            panel.titleLabel.setMaximumHeight(TITLE_HEIGHT)
            panel.layout.setRowFixedHeight(0, TITLE_HEIGHT)
            self._layout.addItem(panel, index, 0)
            self.panels.append(panel)
        self.set_marking(self._is_marking)

    def show_spans(
        self, spans: np.ndarray, ranks: np.ndarray, chosen: np.ndarray, marks: np.ndarray
    ) -> None:
        """Starts and ends of the incidents, in the order of their ranks, and of the marks."""
        self._spans, self._ranks, self._chosen, self._marks = spans, ranks, chosen, marks
        self.zoom(*self._view)

    def reset_zoom(self) -> None:
        self.zoom(-np.inf, np.inf)

    def zoom(self, low: float, high: float) -> None:
        if not self.panels:
            return
        low, high = self._view = max(low, self._limits[0]), min(high, self._limits[1])
        shown = np.flatnonzero(self._in_view(self._spans))
        is_kept = (np.arange(len(shown)) < MOST_SHADED) | self._chosen[shown]
        shown = shown[is_kept][: 2 * MOST_SHADED]
        for panel, curve in zip(self.panels, self.curves, strict=True):
            panel.clear()
            seen = self._draw(panel, curve)
            bottom, top = (seen.min(), seen.max()) if len(seen) else (0, 1)
            room, is_first = (top - bottom) / 12 or abs(top) / 12 or 1, panel is self.panels[0]
            bottom, top = bottom - room, top + room * (1 + 2 * is_first)
            self._shade(panel, shown, bottom, top)
            if is_first:
                self._number(panel, shown, top)
            panel.setRange(xRange=(low, high), yRange=(bottom, top), padding=0)

    def _in_view(self, spans: np.ndarray) -> np.ndarray:
        return (spans[:, 1] >= self._view[0]) & (spans[:, 0] <= self._view[1])

    def _draw(self, panel: PlotItem, curve: TimeCurve) -> np.ndarray:
        """Returns the heights that must be in sight."""
        x, y = envelope(curve.x, curve.y, *self._view)
        heights = [y]
        if curve.band is not None:
            *outline, is_joined = band_outline(curve.x, curve.band, *self._view)
            band = QGraphicsPathItem(pg.arrayToQPath(*outline, connect=is_joined))
            band.setBrush(translucent(GREY, 90))
            band.setPen(pg.mkPen(None))
            panel.addItem(band)
            heights.append(outline[1])
        panel.addItem(pg.PlotCurveItem(x, y, pen=pg.mkPen(BLUE), connect="finite"))
        dotted = ~np.isnan(y) if len(x) <= BINS / 4 else lone_points(x, y)
        panel.addItem(pg.ScatterPlotItem(x[dotted], y[dotted], size=4, pen=None, brush=BLUE))
        for height in curve.lines:
            pen = pg.mkPen(self.palette().text().color(), style=Qt.DashLine)
            panel.addItem(pg.InfiniteLine(height, angle=0, pen=pen))
        heights.append(np.array(curve.lines))
        seen = np.concatenate(heights)
        return seen[~np.isnan(seen)]

    def _shade(self, panel: PlotItem, shown: np.ndarray, bottom: float, top: float) -> None:
        slack, is_chosen = np.ptp(self._view) / BINS, self._chosen[shown]
        for spans, brush in (
            (self._marks[self._in_view(self._marks)], translucent(GREEN, 60)),
            (self._spans[shown[~is_chosen]], translucent(VERMILION, 70)),
            (self._spans[shown[is_chosen]], translucent(YELLOW, 110)),
        ):
            if len(spans):
                starts, ends = spans.clip(*self._view).T
                sides = {"x0": starts - slack, "x1": ends + slack, "y0": bottom, "y1": top}
                shade = pg.BarGraphItem(**sides, brush=brush, pen=pg.mkPen(None))
                shade.setZValue(-1)
                panel.addItem(shade)

    def _number(self, panel: PlotItem, shown: np.ndarray, top: float) -> None:
        taken: list[float] = []
        for index in shown[:MOST_NUMBERED]:
            place = self._spans[index].clip(*self._view).mean()
            if all(abs(place - other) > np.ptp(self._view) / 50 for other in taken):
                taken.append(place)
                label = pg.TextItem(
                    str(self._ranks[index]), self.palette().text().color(), anchor=(0.5, 0)
                )
                label.setPos(place, top)
                panel.addItem(label)

    def _clicked(self, x: float) -> None:
        away = np.maximum(self._spans[:, 0] - x, x - self._spans[:, 1])
        is_near = away.min(initial=np.inf) <= 5 * np.ptp(self._view) / BINS
        self.clicked.emit(int(away.argmin()) if is_near else -1)
