"""What the mouse does in a panel of points."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtCore import pyqtSignal as Signal

# A click takes the points that are within this many pixels.
RADIUS = 7


class Points(pg.ScatterPlotItem):
    """A scatter plot that leaves clicks to the view."""

    def mouseClickEvent(self, ev: Any) -> None:
        ev.ignore()


class PointerViewBox(pg.ViewBox):
    """The left button selects, the wheel zooms and the middle button pans.

    While `editing`, a click on empty ground adds a point, and a drag from a point moves it.
    """

    selected = Signal(QRectF)
    added = Signal(QPointF)
    # The index among `points`.
    grabbed = Signal(int)
    dragged = Signal(QPointF)
    dropped = Signal(QPointF)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.points = np.empty((0, 2))
        self.editing = False
        self._holding = False

    def mouseDragEvent(self, ev: Any, axis: int | None = None) -> None:
        if ev.button() != Qt.LeftButton or axis is not None:
            super().mouseDragEvent(ev, axis)
            return
        ev.accept()
        if ev.isStart():
            index = self._point_at(ev.buttonDownPos()) if self.editing else None
            self._holding = index is not None
            if self._holding:
                self.grabbed.emit(index)
        if self._holding:
            (self.dropped if ev.isFinish() else self.dragged).emit(self._in_view(ev.pos()))
            return
        self.updateScaleBox(ev.buttonDownPos(), ev.pos())
        if ev.isFinish():
            self.rbScaleBox.hide()
            self._select(QRectF(ev.buttonDownPos(), ev.pos()))

    def mouseClickEvent(self, ev: Any) -> None:
        if ev.button() != Qt.LeftButton:
            return
        ev.accept()
        if self.editing and self._point_at(ev.pos()) is None:
            self.added.emit(self._in_view(ev.pos()))
        else:
            self._select(
                QRectF(ev.pos().x() - RADIUS, ev.pos().y() - RADIUS, 2 * RADIUS, 2 * RADIUS)
            )

    def _point_at(self, pixel: QPointF) -> int | None:
        place = self.mapToView(pixel)
        pixel_size = np.ptp(self.viewRange(), axis=1) / (self.width(), self.height())
        gaps = np.linalg.norm((self.points - (place.x(), place.y())) / pixel_size, axis=1)
        return int(gaps.argmin()) if len(gaps) and gaps.min() <= RADIUS else None

    def _in_view(self, pixel: QPointF) -> QPointF:
        """A point that is dragged past the edge stays in sight."""
        place = self.mapToView(pixel)
        return QPointF(*np.clip((place.x(), place.y()), *np.transpose(self.viewRange())))

    def _select(self, pixels: QRectF) -> None:
        self.selected.emit(self.childGroup.mapRectFromParent(pixels.normalized()))
