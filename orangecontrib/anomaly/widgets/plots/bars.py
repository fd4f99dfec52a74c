"""Named horizontal bars."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt

from .frame import BLUE, Plot

MOST_BARS = 15


class Bars(Plot):
    """A plot of horizontal bars. Each name stands above its bar, where a long one has room."""

    def __init__(self, label: str, colour: str = BLUE, slots: int = 5) -> None:
        super().__init__(label)
        self.hideAxis("left")
        self.invertY()
        self._colour, self._slots = colour, slots
        self.names: list[str] = []
        self.getViewBox().sigResized.connect(self._wrap_names)

    def _wrap_names(self) -> None:
        for item in self.plotItem.items:
            if isinstance(item, pg.TextItem):
                item.setTextWidth(self.getViewBox().width())

    def show_bars(self, bars: Mapping[str, float], otherwise: str = "") -> None:
        self.clear()
        self.names = list(bars)[:MOST_BARS]
        values = np.nan_to_num([bars[name] for name in self.names])
        self.showAxis("bottom", bool(bars))
        places = np.arange(len(values))
        if len(values):
            self.addItem(
                pg.BarGraphItem(
                    x0=0, x1=values, y0=places + 0.6, height=0.3, brush=self._colour, pen=None
                )
            )
        for place, name in enumerate(self.names or [otherwise]):
            label = pg.TextItem(color=self.ink, anchor=(0, 1))
            label.textItem.document().setDocumentMargin(1)
            label.setPlainText(self.fontMetrics().elidedText(name, Qt.ElideMiddle, 600))
            label.setPos(0, place + 0.6)
            self.addItem(label)
        self._wrap_names()
        top = 1.03 * values.max(initial=0) or 1
        self.setRange(xRange=(0, top), yRange=(-0.1, max(len(values), self._slots)), padding=0.01)
