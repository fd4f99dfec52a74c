"""One value among those of its peers."""

import numpy as np
import pyqtgraph as pg

from ..plots.bars import Bars
from ..plots.frame import BLUE, GREEN, VERMILION, swatch, translucent

MOST_DRAWN = 2_000


class PeersPlot(Bars):
    """Dots for numbers, and bars for categories."""

    def __init__(self) -> None:
        super().__init__("")

    def show_nothing(self, text: str = "") -> None:
        self.show_counts({}, "", text)

    def show_counts(self, counts: dict[str, float], name: str, otherwise: str = "") -> None:
        self.getAxis("bottom").setTicks(None)
        self.name_axes(name, "")
        self.show_key({})
        self.show_bars(counts, otherwise)

    def show_numbers(
        self,
        peers: np.ndarray,
        value: float,
        expected: tuple[float, float],
        name: str,
        by_ratio: bool,
    ) -> None:
        self.clear()
        peers = np.delete(peers, np.flatnonzero(np.isclose(peers, value))[:1])
        peers = peers[np.abs(peers) < 1e30][:: len(peers) // MOST_DRAWN + 1]
        by_ratio = by_ratio and min(value, *expected) > 0
        place = np.log10 if by_ratio else np.asarray
        x, (mark, low, high) = (
            place(peers[(peers > 0) | (not by_ratio)]),
            place(np.clip([value, *expected], -1e30, 1e30)),
        )
        band = translucent(GREEN, 60)
        self.addItem(
            pg.BarGraphItem(x0=[low], x1=[high], y0=[-1.3], height=2.6, brush=band, pen=None)
        )
        jitter = np.random.default_rng(0).uniform(-1, 1, len(x))
        dots = pg.ScatterPlotItem(x, jitter, size=6, pen=None, brush=translucent(BLUE, 150))
        chosen = pg.ScatterPlotItem([mark], [0], size=14, symbol="d", pen=self.ink, brush=VERMILION)
        self.addItem(dots)
        self.addItem(chosen)
        self.show_key({"Peers": dots, "This cell": chosen, "Expected": swatch(band)})
        self.name_axes(name + " (log scale)" * by_ratio, "")
        ends = np.r_[x, mark, low, high]
        steps = (1, 2, 5) if np.ptp(ends) < 3 else (1,)
        marks = [step * 10.0**power for power in range(-9, 15) for step in steps]
        self.getAxis("bottom").setTicks(
            [[(np.log10(m), f"{m:,.10g}") for m in marks]] if by_ratio else None
        )
        self.setRange(xRange=(ends.min(), ends.max()), yRange=(-1.3, 1.3), padding=0.04)
