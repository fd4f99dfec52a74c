"""Score surfaces side by side, with linked zoom."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QRectF, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QColor
from Orange.widgets.visualize.utils.plotutils import GraphicsView, PlotItem
from scipy.stats import rankdata

from .frame import BLUE, GREEN, GREY, VERMILION, YELLOW, Legend, swatch, translucent

PANELS_A_ROW = 3
# Each role's symbol, and its colour while the row is not flagged.
STYLES = {
    "Known normal": ("s", GREEN),
    "Unlabeled": ("o", GREY),
    "Taken as normal": ("d", BLUE),
    "Reliable anomaly": ("t1", GREY),
    "Discarded": ("x", BLUE),
}
RING = "Support vector"


def shading(grid: np.ndarray, threshold: float) -> np.ndarray:
    """Blue deepens with a lower score, and vermilion with a higher. Ranks suit any scale."""
    image = np.zeros((*grid.shape, 4), np.uint8)
    for side, colour, sign in ((grid <= threshold, BLUE, -1), (grid > threshold, VERMILION, 1)):
        image[side, :3] = QColor(colour).getRgb()[:3]
        image[side, 3] = 15 + 75 * rankdata(sign * grid[side]) / max(side.sum(), 1)
    return image


class SelectingViewBox(pg.ViewBox):
    """The left button selects, the wheel zooms and the middle button pans."""

    selected = Signal(QRectF)

    def mouseDragEvent(self, ev: Any, axis: int | None = None) -> None:
        if ev.button() != Qt.LeftButton or axis is not None:
            super().mouseDragEvent(ev, axis)
            return
        ev.accept()
        self.updateScaleBox(ev.buttonDownPos(), ev.pos())
        if ev.isFinish():
            self.rbScaleBox.hide()
            self._select(QRectF(ev.buttonDownPos(), ev.pos()))

    def mouseClickEvent(self, ev: Any) -> None:
        if ev.button() == Qt.LeftButton:
            ev.accept()
            self._select(QRectF(ev.pos().x() - 5, ev.pos().y() - 5, 10, 10))

    def _select(self, pixels: QRectF) -> None:
        self.selected.emit(self.childGroup.mapRectFromParent(pixels.normalized()))


class Points(pg.ScatterPlotItem):
    def mouseClickEvent(self, ev: Any) -> None:
        ev.ignore()


class SurfaceGrid(GraphicsView):
    selected = Signal(QRectF)

    def __init__(self) -> None:
        super().__init__()
        layout = pg.GraphicsLayout()
        self.setCentralItem(layout)
        self.panels: list[PlotItem] = []
        self._extent = np.array([[0, 1], [0, 1]])
        self._points = np.empty((0, 2))
        self._highlights: list[Points] = []
        self._key = Legend(5)
        self._grid = layout.addLayout(0, 0)
        layout.addItem(self._key, 1, 0)

    @property
    def ink(self) -> QColor:
        return self.palette().text().color()

    @property
    def is_drawn(self) -> bool:
        return bool(self.panels)

    def clear_panels(self) -> None:
        self._grid.clear()
        self._key.show_entries({}, self.ink)
        self.panels = []

    def arrange(self, count: int, axes: list[str], extent: np.ndarray, points: np.ndarray) -> None:
        self.clear_panels()
        self._extent, self._points = extent, points
        self._highlights = [
            self._dots(size=16, pen=pg.mkPen(YELLOW, width=3)) for _ in range(count)
        ]
        columns = 2 if count == 4 else PANELS_A_ROW
        for index in range(count):
            box = SelectingViewBox(enableMenu=False)
            box.selected.connect(self.selected)
            panel = PlotItem(viewBox=box, enableMenu=False)
            panel.hideButtons()
            for side, name in zip(("bottom", "left"), axes, strict=True):
                panel.getAxis(side).enableAutoSIPrefix(False)
                panel.getAxis(side).setLabel(escape(name))
            self._grid.addItem(panel, *divmod(index, columns))
            box.sigRangeChangedManually.connect(lambda _, box=box: self._zoom(box.viewRange()))
            self.panels.append(panel)
        self.reset_zoom()

    def reset_zoom(self) -> None:
        self._zoom(self._extent)

    def _zoom(self, ranges: Any) -> None:
        # pyqtgraph's own links line the views up on screen, which shifts panels side by side.
        for panel in self.panels:
            panel.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def show_surfaces(self, titles: Sequence[tuple[str, str]], surfaces: Sequence[Any]) -> None:
        """A surface has a `grid` of scores, a `threshold`, and masks `flagged` and `roles`."""
        contour = pg.mkPen(self.ink, width=2)
        entries: dict[str, Any] = {
            "Low score": swatch(translucent(BLUE, 90)),
            "High score": swatch(translucent(VERMILION, 90)),
            "Threshold": pg.PlotDataItem(pen=contour),
            "Not flagged": self._dots(brush=BLUE),
            "Flagged": self._dots(brush=VERMILION, pen=self.ink, size=9),
        }
        parts = zip(self.panels, self._highlights, titles, surfaces, strict=True)
        for panel, highlight, (name, state), surface in parts:
            panel.clear()
            name = self.fontMetrics().elidedText(name, Qt.ElideRight, 170)
            panel.setTitle(f"<b>{escape(name)}</b><br>{escape(state)}", color=self.ink, size="9pt")
            panel.titleLabel.setMaximumHeight(42)
            panel.layout.setRowFixedHeight(0, 42)
            image = pg.ImageItem(shading(surface.grid, surface.threshold), axisOrder="col-major")
            image.setRect(QRectF(*self._extent[:, 0], *np.ptp(self._extent, axis=1)))
            panel.addItem(image)
            pg.IsocurveItem(surface.grid, surface.threshold, contour).setParentItem(image)
            entries |= self._add_points(panel, surface.flagged, surface.roles)
            panel.addItem(highlight)
        self._key.show_entries(entries, self.ink)

    def _add_points(
        self, panel: PlotItem, flagged: np.ndarray, roles: Mapping[str, np.ndarray]
    ) -> dict[str, Any]:
        entries = {}
        role_of = np.full(len(flagged), "", object)
        for role in filter(roles.__contains__, STYLES):
            role_of[roles[role]] = role
        for role, (symbol, usual) in {"": ("o", BLUE), **STYLES}.items():
            rows = role_of == role
            panel.addItem(self._dots(rows & ~flagged, symbol=symbol, brush=usual))
            panel.addItem(
                self._dots(rows & flagged, symbol=symbol, brush=VERMILION, pen=self.ink, size=10)
            )
            if role and rows.any():
                colour = VERMILION if role == "Reliable anomaly" else usual
                entries[role] = self._dots(symbol=symbol, brush=colour, size=9)
        if RING in roles:
            ring = translucent(self.ink.name(), 150)
            panel.addItem(self._dots(roles[RING], size=12, pen=ring))
            entries[RING] = self._dots(size=12, pen=ring)
        return entries

    def _dots(self, rows: np.ndarray | None = None, **style: Any) -> Points:
        dots = Points(**{"size": 7, "pen": None, "brush": None} | style)
        if rows is not None:
            dots.setData(*self._points[rows].T)
        return dots

    def highlight(self, rows: np.ndarray) -> None:
        for dots in self._highlights:
            dots.setData(*self._points[rows].T)
