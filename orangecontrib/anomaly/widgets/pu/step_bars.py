"""What each step of self-learning did."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg

from ..plots.frame import Plot, swatch

# With more steps than this, there is no room for a name and a value at each.
MOST_NAMED = 8


class StepBars(Plot):
    """Bars side by side for each step, each with its value."""

    def __init__(self, label: str, number_format: str) -> None:
        super().__init__("", label)
        self._format, self._tallest = number_format, 0.0
        self.getViewBox().sigResized.connect(self._leave_room_for_values)

    def _leave_room_for_values(self) -> None:
        """A value above a bar needs a line of text, however low the plot is."""
        height = self.getViewBox().height()
        for_bars = max(1 - 1.6 * self.fontMetrics().height() / max(height, 1), 0.3)
        self.setYRange(0, self._tallest / for_bars or 1, padding=0)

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
                if count <= MOST_NAMED:
                    label = pg.TextItem(format(value, self._format), self.ink, anchor=(0.5, 0.9))
                    label.setPos(place, value)
                    self.addItem(label)
        if count <= MOST_NAMED:
            names = [(step, f"Step {step}" if step else "Seeding") for step in range(count)]
        else:
            names = [(step, str(step)) for step in range(0, count, count // MOST_NAMED)]
        self.getAxis("bottom").setTicks([names])
        self.getAxis("bottom").setLabel("Step (0 is the seeding)")
        self.getAxis("bottom").showLabel(count > MOST_NAMED)
        self.getAxis("left").setWidth(62)
        self.setXRange(-0.5, count - 0.49, padding=0)
        self._tallest = top
        self._leave_room_for_values()
