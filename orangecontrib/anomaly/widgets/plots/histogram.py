"""A histogram of scores, with the threshold."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal

from .frame import BLUE, GREEN, GREY, VERMILION, Plot, swatch, translucent

BINS = 50
COLOURS = {"Not flagged": BLUE, "Flagged": VERMILION, "Unlabeled": GREY, "Known normal": GREEN}


def bin_edges(scores: np.ndarray, threshold: float) -> np.ndarray:
    """The edges of the bins, one of them at the threshold. A few huge scores do not widen them."""
    low, bulk_low, bulk_high, high = np.quantile(scores, [0, 0.02, 0.98, 1], method="nearest")
    margin = 3 * (bulk_high - bulk_low) or np.inf
    low, high = max(low, bulk_low - margin), min(high, bulk_high + margin)
    low, high = min(low, threshold), max(high, threshold)
    width = (high - low) / BINS
    if width <= 1e-9 * max(abs(threshold), 1e-3):
        width = max(abs(threshold), 1) / BINS
        low, high = threshold - 10 * width, threshold + 10 * width
    below, above = np.floor((threshold - low) / width) + 1, np.ceil((high - threshold) / width)
    return threshold + width * np.arange(-below, max(above, 1) + 1)


class ScoreHistogram(Plot):
    """A histogram of scores. Its counts are on a log scale, or the few anomalies would not show."""

    moved = Signal(float)
    dropped = Signal(float)

    def __init__(self, movable: bool = False) -> None:
        super().__init__("Outlier score", "Rows")
        self.line = pg.InfiniteLine(movable=movable, hoverPen=pg.mkPen(VERMILION, width=4))
        self.line.sigDragged.connect(lambda line: self.moved.emit(float(line.value())))
        self.line.sigPositionChangeFinished.connect(lambda at: self.dropped.emit(float(at.value())))
        self._threshold_name = "Threshold (drag it)" if movable else "Threshold"
        if movable:
            self.line.setCursor(Qt.SizeHorCursor)
        self._entries: dict[str, object] = {}

    def clear_scores(self) -> None:
        self.clear()
        self.show_key({})

    def show_flags(self, scores: np.ndarray, threshold: float) -> None:
        groups = {"Not flagged": scores[scores <= threshold], "Flagged": scores[scores > threshold]}
        self.show_groups(groups, threshold)

    def show_groups(self, groups: Mapping[str, np.ndarray], threshold: float) -> None:
        self.clear_scores()
        groups = {name: scores[~np.isnan(scores)] for name, scores in groups.items()}
        scores = np.concatenate(list(groups.values()))
        # Qt cannot draw near the largest floats.
        if not len(scores) or max(abs(threshold), abs(np.median(scores))) > 1e100:
            return
        edges = bin_edges(np.clip(scores, -1e100, 1e100), threshold)
        self._entries, tallest = {}, 1
        for name, members in groups.items():
            counts = np.bincount(np.searchsorted(edges[1:-1], members), minlength=len(edges) - 1)
            brush, tallest = translucent(COLOURS[name], 190), max(tallest, counts.max())
            heights = np.log1p(counts)
            self.addItem(
                pg.BarGraphItem(x0=edges[:-1], x1=edges[1:], height=heights, brush=brush, pen=None)
            )
            self._entries[name] = swatch(brush)
        marks = [0, *(m * 10**power for power in range(8) for m in (1, 3))]
        self.getAxis("left").setTicks([[(np.log1p(mark), f"{mark:,}") for mark in marks]])
        beyond = " (the end bars hold all beyond)"
        is_cut = scores.max() > edges[-1] or scores.min() < edges[0]
        self.name_axes(f"Outlier score{beyond * int(is_cut)}", "Rows (log scale)")
        self.setRange(xRange=edges[[0, -1]], yRange=(0, 1.04 * np.log1p(tallest)), padding=0.01)
        self.line.setBounds(edges[[0, -1]])
        self._add_line(self.line, threshold, self._threshold_name, Qt.SolidLine)

    def mark(self, name: str, score: float) -> None:
        if self.line.scene() is not None:
            self._add_line(pg.InfiniteLine(), score, name, Qt.DashLine)

    def _add_line(self, line: pg.InfiniteLine, score: float, name: str, style: object) -> None:
        pen = pg.mkPen(self.ink, width=2, style=style)
        line.setPen(pen)
        line.setValue(score)
        self.addItem(line)
        self._entries[name] = pg.PlotDataItem(pen=pen)
        self.show_key(self._entries)
