"""The curve behind an estimate."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt

from ..plots.frame import BLUE, Plot


class CurvePlot(Plot):
    """The curve behind a prior estimate, with a dashed line at the estimate."""

    def clear_curve(self) -> None:
        self.clear()
        self.show_key({})
        self.name_axes("", "")

    def show_curve(self, x: np.ndarray, y: np.ndarray, names: tuple[str, str], at: float) -> None:
        self.clear()
        self.name_axes(*names)
        self.plot(x, y, pen=pg.mkPen(BLUE, width=2), antialias=True)
        pen = pg.mkPen(self.ink, width=2, style=Qt.DashLine)
        self.addItem(pg.InfiniteLine(at, pen=pen))
        self.show_key({"The estimate": pg.PlotDataItem(pen=pen)})
