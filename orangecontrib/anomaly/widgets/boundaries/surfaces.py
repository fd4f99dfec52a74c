"""Score surfaces side by side, with linked zoom."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QColor, QFont, QFontMetrics
from Orange.widgets.visualize.utils.plotutils import GraphicsView, PlotItem
from scipy.stats import rankdata

from ...learners.surfaces import Surface
from ..plots.frame import BLUE, VERMILION, YELLOW, Legend
from .marks import INK, MARKS, Mark, marked_rows
from .pointer import PointerViewBox, Points
from .truth import TrueClasses

PANELS_A_ROW = 3
TITLE_HEIGHT, AXIS_WIDTH, KEY_ENTRY_WIDTH = 50, 70, 170


def shading(grid: np.ndarray, threshold: float) -> np.ndarray:
    """Blue deepens with a lower score, and vermilion with a higher. Ranks suit any scale."""
    image = np.zeros((*grid.shape, 4), np.uint8)
    for side, colour, sign in ((grid <= threshold, BLUE, -1), (grid > threshold, VERMILION, 1)):
        image[side, :3] = QColor(colour).getRgb()[:3]
        image[side, 3] = 15 + 75 * rankdata(sign * grid[side]) / max(side.sum(), 1)
    return image


def _columns(panels: int) -> int:
    return 2 if panels == 4 else min(panels, PANELS_A_ROW)


class SurfaceGrid(GraphicsView):
    """A panel for each learner's surface. It passes on the signals of their `PointerViewBox`."""

    selected = Signal(QRectF)
    added = Signal(QPointF)
    grabbed = Signal(int)
    dragged = Signal(QPointF)
    dropped = Signal(QPointF)

    def __init__(self) -> None:
        self.panels: list[PlotItem] = []
        self._titles: Sequence[Sequence[str]] = []
        self._entries: dict[str, Any] = {}
        super().__init__()
        layout = pg.GraphicsLayout()
        self.setCentralItem(layout)
        self._axes: list[str] = []
        self._editing = False
        self._extent = np.array([[0, 1], [0, 1]])
        self._points = np.empty((0, 2))
        self._highlights: list[Points] = []
        self._moving_points: list[Points] = []
        self._key = Legend(6)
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
        self.panels, self._titles = [], []

    def arrange(self, count: int, axes: list[str], extent: np.ndarray, points: np.ndarray) -> None:
        """Panels that fit are kept, and so are their zoom and a drag that is under way."""
        is_kept = (count, axes) == (len(self.panels), self._axes)
        is_same_frame = is_kept and np.array_equal(extent, self._extent)
        self._axes, self._extent, self._points = axes, extent, points
        if not is_kept:
            self.clear_panels()
            self._highlights, self._moving_points = (
                [self._dots(size=size, pen=pg.mkPen(YELLOW, width=3)) for _ in range(count)]
                for size in (16, 11)
            )
            for index in range(count):
                self.panels.append(self._panel(index, count))
                self._grid.addItem(self.panels[-1], *divmod(index, _columns(count)))
        for panel in self.panels:
            panel.getViewBox().points = points
        self.set_editing(self._editing)
        if not is_same_frame:
            self.reset_zoom()

    def _panel(self, index: int, count: int) -> PlotItem:
        box = PointerViewBox()
        box.selected.connect(self.selected)
        box.added.connect(self.added)
        box.grabbed.connect(self.grabbed)
        box.dragged.connect(self.dragged)
        box.dropped.connect(self.dropped)
        box.sigRangeChangedManually.connect(lambda _: self._zoom(box.viewRange()))
        panel = PlotItem(viewBox=box, enableMenu=False)
        panel.hideButtons()
        # Only the outer axes are named, which leaves more room for two rows of panels.
        outer = index + _columns(count) >= count, index % _columns(count) == 0
        for side, name, is_outer in zip(("bottom", "left"), self._axes, outer, strict=True):
            panel.getAxis(side).enableAutoSIPrefix(False)
            panel.getAxis(side).setLabel(escape(name) if is_outer else None)
        return panel

    def set_editing(self, editing: bool) -> None:
        self._editing = editing
        for panel in self.panels:
            panel.getViewBox().editing = editing
            panel.getViewBox().setCursor(Qt.CrossCursor if editing else Qt.ArrowCursor)

    def show_moving_point(self, place: QPointF | None) -> None:
        """Marks a point that is on its way, ahead of the fit."""
        for dots in self._moving_points:
            dots.setData(pos=[] if place is None else [(place.x(), place.y())])

    def resizeEvent(self, ev: Any) -> None:
        super().resizeEvent(ev)
        if self.panels:
            self._show_titles()
            self._show_key()

    def _show_key(self) -> None:
        self._key.clear()
        self._key.setColumnCount(max(self.width() // KEY_ENTRY_WIDTH, 1))
        self._key.show_entries(self._entries, self.ink)

    def _show_titles(self) -> None:
        """A title wider than its panel would push the last panel out of sight."""
        for panel, lines in zip(self.panels, self._titles, strict=False):
            font = QFont(self.font())
            font.setPointSize(9)
            font.setBold(True)
            room = self.width() // _columns(len(self.panels)) - AXIS_WIDTH
            name, *rest = (
                escape(QFontMetrics(font).elidedText(line, Qt.ElideRight, room)) for line in lines
            )
            panel.setTitle("<br>".join([f"<b>{name}</b>", *rest]), color=self.ink, size="9pt")
            panel.titleLabel.setMaximumHeight(TITLE_HEIGHT)
            panel.layout.setRowFixedHeight(0, TITLE_HEIGHT)

    def reset_zoom(self) -> None:
        self._zoom(self._extent)

    def _zoom(self, ranges: Any) -> None:
        # pyqtgraph's own links line the views up on screen, which shifts panels side by side.
        for panel in self.panels:
            panel.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def show_surfaces(
        self,
        titles: Sequence[Sequence[str]],
        surfaces: Sequence[Surface],
        truth: TrueClasses | None = None,
    ) -> None:
        """With `truth`, the marks show the hits and misses instead of what the step did."""
        contour, in_use = pg.mkPen(self.ink, width=2), set()
        self._titles = titles
        self._show_titles()
        parts = zip(self.panels, self._highlights, self._moving_points, surfaces, strict=True)
        for panel, highlight, moving_point, surface in parts:
            panel.clear()
            image = pg.ImageItem(shading(surface.grid, surface.threshold), axisOrder="col-major")
            image.setRect(QRectF(*self._extent[:, 0], *np.ptp(self._extent, axis=1)))
            panel.addItem(image)
            pg.IsocurveItem(surface.grid, surface.threshold, contour).setParentItem(image)
            for name, rows in marked_rows(surface, truth).items():
                panel.addItem(self._marks(MARKS[name], rows))
                in_use.add(name)
            panel.addItem(highlight)
            panel.addItem(moving_point)
        self._entries = {name: self._marks(mark) for name, mark in MARKS.items() if name in in_use}
        self._show_key()

    def _marks(self, mark: Mark, rows: np.ndarray | None = None) -> Points:
        fill, outline = (self.ink if c == INK else c for c in (mark.fill, mark.outline))
        pen = None if outline is None else pg.mkPen(outline, width=mark.width)
        return self._dots(rows, symbol=mark.symbol, size=mark.size, brush=fill, pen=pen)

    def _dots(self, rows: np.ndarray | None = None, **style: Any) -> Points:
        dots = Points(**{"size": 7, "pen": None, "brush": None} | style)
        if rows is not None:
            dots.setData(*self._points[rows].T)
        return dots

    def highlight(self, rows: np.ndarray) -> None:
        for dots in self._highlights:
            dots.setData(*self._points[rows].T)
