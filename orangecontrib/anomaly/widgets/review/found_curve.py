"""Anomalies found against answers given."""

import numpy as np
import pyqtgraph as pg

from ..plots.frame import VERMILION, Plot


class FoundCurve(Plot):
    """The plot of the anomalies found against the answers given."""

    def __init__(self) -> None:
        super().__init__("Answers", "Anomalies found")

    def show_found(self, found: np.ndarray | None) -> None:
        """`found` is True for each answer that was an anomaly."""
        self.clear()
        if found is None:
            return
        totals = np.r_[0, np.cumsum(found)]
        self.plot(np.arange(len(totals)), totals, pen=pg.mkPen(VERMILION, width=2), antialias=True)
        self.setRange(xRange=(0, max(len(found), 10)), yRange=(0, max(totals[-1], 5)), padding=0.04)
