"""An axis of dates and times."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from Orange.widgets.visualize.utils.plotutils import AxisItem


class DateAxis(AxisItem, pg.DateAxisItem):
    """pyqtgraph's axis of dates, in the theme's colours.

    Orange's own axis of time would put "Feb" on any day of that month.
    """

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[Any]:
        """Leaves out a tick whose label would run into a coarser one's, as "31" into "Feb"."""
        levels, taken = [], np.empty(0)
        for spacing, ticks in super().tickValues(minVal, maxVal, size):
            clear = [at for at in ticks if (np.abs(taken - at) > 0.7 * self.minSpacing).all()]
            levels.append((spacing, clear))
            taken = np.r_[taken, clear]
        return levels
