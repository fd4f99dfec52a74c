"""The colours, the legend and the frame that the plots share."""

from collections.abc import Mapping
from html import escape
from typing import Any

import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor
from Orange.widgets.visualize.utils.plotutils import PlotWidget

# From Okabe and Ito's palette, which people with any colour blindness can tell apart.
BLUE, VERMILION, GREEN, YELLOW, GREY = "#2B8FCB", "#D55E00", "#009E73", "#E6B800", "#909090"
MARGIN = 12


def translucent(colour: str, alpha: int) -> QColor:
    result = QColor(colour)
    result.setAlpha(alpha)
    return result


def swatch(colour: Any) -> pg.ScatterPlotItem:
    return pg.ScatterPlotItem(symbol="s", size=11, pen=None, brush=colour)


class Legend(pg.LegendItem):
    """A legend that stands outside the plotting area, so that it hides nothing."""

    def __init__(self, columns: int) -> None:
        super().__init__(colCount=columns, horSpacing=4, frame=False)

    def show_entries(self, entries: Mapping[str, Any], colour: QColor) -> None:
        self.clear()
        self.setLabelTextColor(colour)
        for name, item in entries.items():
            self.addItem(item, escape(name))
        for sample, _ in self.items:
            # A click would mark the entry as hidden, and hide nothing.
            sample.setAcceptedMouseButtons(Qt.NoButton)
            sample.mouseClickEvent = lambda event: None
        self.setMaximumHeight(26 * -(-len(entries) // self.columnCount))
        self.setMaximumWidth(sum(label.minimumWidth() + 36 for _, label in self.items))

    def mouseDragEvent(self, ev: Any) -> None:
        ev.ignore()


class Plot(PlotWidget):
    """A plot that cannot be panned out of sight."""

    def __init__(self, bottom: str = "", left: str = "") -> None:
        super().__init__(enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setMinimumHeight(130)
        self.plotItem.setContentsMargins(MARGIN / 2, MARGIN / 2, MARGIN, MARGIN / 2)
        self.key = Legend(4)
        self.plotItem.layout.addItem(self.key, 4, 0, 1, 3, Qt.AlignHCenter)
        self.name_axes(bottom, left)
        self.show_key({})

    @property
    def is_drawn(self) -> bool:
        return any(not isinstance(item, pg.TextItem) for item in self.plotItem.items)

    @property
    def ink(self) -> QColor:
        """The colour of text in the current theme."""
        return self.palette().text().color()

    def name_axes(self, bottom: str, left: str) -> None:
        for side, text in (("bottom", bottom), ("left", left)):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setLabel(escape(text))

    def show_key(self, entries: Mapping[str, Any]) -> None:
        self.key.show_entries(entries, self.ink)
        # In less room than its legend needs, the plot would run on out of sight.
        self.setMinimumWidth(max(220, int(self.key.maximumWidth()) + 2 * MARGIN))
