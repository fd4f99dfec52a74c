"""The first digits against their expected shares, and one party's payments over time."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal

from ..plots.date_axis import DateAxis
from ..plots.frame import BLUE, VERMILION, Plot, swatch, translucent

MOST_DRAWN = 5_000


class DigitsPlot(Plot):
    """Bars for the first two digits of the amounts, under the curve of Benford's law."""

    # The digits of the bar, or 0 beside the bars.
    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__("First two digits", "Share of the amounts (%)")
        self._digits = np.empty(0, int)
        self.scene().sigMouseClicked.connect(self._clicked)

    def _clicked(self, event: Any) -> None:
        if event.button() == Qt.LeftButton:
            digits = round(self.getViewBox().mapSceneToView(event.scenePos()).x())
            self.clicked.emit(digits if digits in self._digits else 0)

    def show_nothing(self) -> None:
        self.clear()
        self.show_key({})
        self._digits = np.empty(0, int)

    def show_shares(
        self, digits: np.ndarray, shares: np.ndarray, expected: np.ndarray, chosen: int
    ) -> None:
        self.clear()
        self._digits = digits
        brushes = [VERMILION if pair == chosen else BLUE for pair in digits]
        bars = pg.BarGraphItem(x=digits, height=100 * shares, width=0.8, brushes=brushes, pen=None)
        law = pg.PlotDataItem(digits, 100 * expected, pen=pg.mkPen(self.ink, width=2))
        self.addItem(bars)
        self.addItem(law)
        self.show_key({"Found": swatch(BLUE), "Selected": swatch(VERMILION), "Benford's law": law})
        top = 105 * max(shares.max(), expected.max())
        self.setRange(xRange=(digits[0] - 1, digits[-1] + 1), yRange=(0, top), padding=0)


class PaymentsPlot(Plot):
    """One party's payments over time, with those in a finding marked."""

    def __init__(self) -> None:
        super().__init__()
        self.setAxisItems({"bottom": DateAxis("bottom", utcOffset=0)})

    def show_nothing(self) -> None:
        self.clear()
        self.show_key({})

    def show_payments(
        self, seconds: np.ndarray, amounts: np.ndarray, is_found: np.ndarray, name: str
    ) -> None:
        self.clear()
        key = {}
        for label, mask, style in (
            ("Payment", ~is_found, {"size": 6, "brush": translucent(BLUE, 150)}),
            ("In a finding", is_found, {"size": 10, "brush": VERMILION, "symbol": "d"}),
        ):
            # From the largest down, so that thinning keeps that one.
            drawn = np.flatnonzero(mask)[np.argsort(-amounts[mask])]
            drawn = drawn[:: len(drawn) // MOST_DRAWN + 1]
            key[label] = pg.ScatterPlotItem(seconds[drawn], amounts[drawn], pen=None, **style)
            self.addItem(key[label])
        self.show_key(key)
        self.name_axes("", name)
        margin = max(np.ptp(seconds) / 30, 86_400)
        self.setXRange(seconds.min() - margin, seconds.max() + margin, padding=0)
        self.setYRange(min(amounts.min(), 0), max(amounts.max(), 0), padding=0.06)
