"""What each step of self-learning did."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg

from ..plots.frame import Plot, swatch


class StepBars(Plot):
    """Bars side by side for each step, each with its value."""

    def __init__(self, label: str, number_format: str) -> None:
        super().__init__("", label)
        self._format = number_format

    def show_steps(self, series: Mapping[str, tuple[np.ndarray, str]]) -> None:
        """`series` gives the values and the colour under each name; unknown values get no bar."""
        self.clear()
        series = {name: pair for name, pair in series.items() if not np.isnan(pair[0]).all()}
        self.show_key({name: swatch(colour) for name, (_, colour) in series.items()})
        count, top = 0, 0.0
        for index, (values, colour) in enumerate(series.values()):
            width, count, top = 0.8 / len(series), len(values), max(top, np.nanmax(values))
            steps = np.flatnonzero(~np.isnan(values))
            x = steps - 0.4 + (index + 0.5) * width
            self.addItem(
                pg.BarGraphItem(x=x, height=values[steps], width=width, brush=colour, pen=None)
            )
            for place, value in zip(x, values[steps], strict=True):
                if count <= 8:
                    label = pg.TextItem(format(value, self._format), self.ink, anchor=(0.5, 0.9))
                    label.setPos(place, value)
                    self.addItem(label)
        names = [(step, f"Step {step}" if step else "Seeding") for step in range(count)]
        self.getAxis("bottom").setTicks([names[:: count // 8 + 1]])
        self.getAxis("left").setWidth(62)
        self.setRange(xRange=(-0.5, count - 0.49), yRange=(0, 1.25 * top or 1), padding=0)
