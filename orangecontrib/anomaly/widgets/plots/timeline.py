"""Series above each other against one axis of time, with incidents shaded."""

from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal
from Orange.widgets.visualize.utils.plotutils import AxisItem, GraphicsView, PlotItem

from .frame import BLUE, VERMILION, YELLOW, translucent

BINS = 1_000
MOST_SHADED, MOST_NUMBERED = 300, 10
AXIS_WIDTH = 70


def envelope(
    x: np.ndarray, y: np.ndarray, low: float, high: float
) -> tuple[np.ndarray, np.ndarray]:
    """The points in view or, of too many, each bin's lowest and highest, so no spike is lost."""
    span = slice(max(x.searchsorted(low) - 1, 0), x.searchsorted(high, "right") + 1)
    x, y = x[span], y[span]
    if len(x) <= 2 * BINS:
        return x, y
    edges = x.searchsorted(np.linspace(low, high, BINS))
    starts = np.unique(np.r_[0, edges, len(x) - 1].clip(max=len(x) - 1))
    ends = np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)
    return np.repeat(x[starts], 2), np.column_stack(ends).ravel()


class DateAxis(AxisItem, pg.DateAxisItem):
    """In the theme's colours. Orange's own axis of time puts "Feb" on any day of that month."""

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[Any]:
        """Leaves out a tick whose label would run into a coarser one's, as "31" into "Feb"."""
        levels, taken = [], np.empty(0)
        for spacing, ticks in super().tickValues(minVal, maxVal, size):
            clear = [at for at in ticks if (np.abs(taken - at) > 0.7 * self.minSpacing).all()]
            levels.append((spacing, clear))
            taken = np.r_[taken, clear]
        return levels


class ClickedViewBox(pg.ViewBox):
    clicked = Signal(float)

    def mouseClickEvent(self, ev: Any) -> None:
        if ev.button() == Qt.LeftButton:
            ev.accept()
            self.clicked.emit(self.mapToView(ev.pos()).x())


class Timeline(GraphicsView):
    """The first series is the score. The wheel zooms, and dragging pans."""

    # The index of the span that was clicked, or −1.
    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._layout = pg.GraphicsLayout()
        self.setCentralItem(self._layout)
        self.panels: list[PlotItem] = []
        self._x, self._line = np.empty(0), 0.0
        self._series: list[np.ndarray] = []
        self._spans = np.empty((0, 2))
        self._ranks, self._chosen = np.empty(0, int), np.empty(0, bool)
        self._view = 0.0, 1.0

    @property
    def is_drawn(self) -> bool:
        return bool(self.panels)

    def clear_panels(self) -> None:
        self._layout.clear()
        self.panels = []

    def show_series(
        self, x: np.ndarray, axis: str, is_time: bool, series: Mapping[str, np.ndarray], line: float
    ) -> None:
        """`x` is sorted, and `line` is the threshold of the score."""
        self.clear_panels()
        self._x, self._line = x, line
        # Qt cannot draw near the largest floats.
        self._series = [np.clip(values, -1e30, 1e30) for values in series.values()]
        self._spans = self._spans[:0]
        for index, name in enumerate(series):
            box, left = ClickedViewBox(enableMenu=False), AxisItem("left")
            bottom = DateAxis("bottom", utcOffset=0) if is_time else AxisItem("bottom")
            axes = {"left": left, "bottom": bottom}
            panel = PlotItem(viewBox=box, axisItems=axes, enableMenu=False)
            panel.hideButtons()
            box.setMouseEnabled(True, False)
            box.disableAutoRange()
            margin = np.ptp(x[[0, -1]]) / 100 or 1.0
            box.setLimits(xMin=x[0] - margin, xMax=x[-1] + margin, minXRange=margin / 1e5)
            box.sigRangeChangedManually.connect(lambda _, box=box: self.zoom(*box.viewRange()[0]))
            box.clicked.connect(self._clicked)
            is_last = index == len(series) - 1
            for side, text in ((left, name[:24]), (bottom, axis * is_last)):
                side.enableAutoSIPrefix(False)
                side.setLabel(escape(text))
            left.setWidth(AXIS_WIDTH)
            bottom.setStyle(showValues=is_last)
            self._layout.addItem(panel, index, 0)
            self.panels.append(panel)
        self.reset_zoom()

    def show_spans(self, spans: np.ndarray, ranks: np.ndarray, chosen: np.ndarray) -> None:
        """Starts and ends, in the order of their ranks."""
        self._spans, self._ranks, self._chosen = spans, ranks, chosen
        self.zoom(*self._view)

    def reset_zoom(self) -> None:
        self.zoom(-np.inf, np.inf)

    def zoom(self, low: float, high: float) -> None:
        if not self.panels:
            return
        first, last = self.panels[0].getViewBox().state["limits"]["xLimits"]
        low, high = self._view = max(low, first), min(high, last)
        shown = np.flatnonzero((self._spans[:, 1] >= low) & (self._spans[:, 0] <= high))
        is_kept = (np.arange(len(shown)) < MOST_SHADED) | self._chosen[shown]
        shown = shown[is_kept][: 2 * MOST_SHADED]
        for panel, values in zip(self.panels, self._series, strict=True):
            x, y = envelope(self._x, values, low, high)
            is_score = panel is self.panels[0]
            seen = np.r_[y[~np.isnan(y)], [self._line] * is_score]
            bottom, top = (seen.min(), seen.max()) if len(seen) else (0, 1)
            room = (top - bottom) / 12 or abs(top) / 12 or 1
            bottom, top = bottom - room, top + room * (1 + is_score)
            panel.clear()
            self._shade(panel, shown, bottom, top, numbered=is_score)
            panel.addItem(pg.PlotCurveItem(x, y, pen=pg.mkPen(BLUE), connect="finite"))
            if len(x) <= BINS / 4:
                panel.addItem(
                    pg.ScatterPlotItem(x[y == y], y[y == y], size=4, pen=None, brush=BLUE)
                )
            if is_score:
                pen = pg.mkPen(self.palette().text().color(), style=Qt.DashLine)
                panel.addItem(pg.InfiniteLine(self._line, angle=0, pen=pen))
            panel.setRange(xRange=(low, high), yRange=(bottom, top), padding=0)

    def _shade(
        self, panel: PlotItem, shown: np.ndarray, bottom: float, top: float, numbered: bool
    ) -> None:
        slack = np.ptp(self._view) / BINS
        for colour, chosen in ((VERMILION, False), (YELLOW, True)):
            starts, ends = self._spans[shown[self._chosen[shown] == chosen]].clip(*self._view).T
            if len(starts):
                brush = translucent(colour, 110 if chosen else 70)
                sides = {"x0": starts - slack, "x1": ends + slack, "y0": bottom, "y1": top}
                panel.addItem(pg.BarGraphItem(**sides, brush=brush, pen=pg.mkPen(None)))
        taken: list[float] = []
        for index in shown[: MOST_NUMBERED * numbered]:
            place = self._spans[index].clip(*self._view).mean()
            if all(abs(place - other) > 20 * slack for other in taken):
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
