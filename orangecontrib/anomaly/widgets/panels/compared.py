"""The rows of one finding, with the cells marked that differ from the first row's."""

from ...findings.comparison import Comparison
from ..plots.frame import VERMILION, translucent
from .texts import TextTable


class ComparedRows(TextTable):
    """A table that shows a `Comparison`."""

    def __init__(self) -> None:
        super().__init__(selectable=False)
        self.differences: set[tuple[int, int]] = set()

    def show_compared(self, compared: Comparison | None) -> None:
        titles, lines, self.differences = compared or Comparison([], [], set())
        self.show_texts(titles, lines)
        for line, column in self.differences:
            self.model().item(line, column).setBackground(translucent(VERMILION, 80))
