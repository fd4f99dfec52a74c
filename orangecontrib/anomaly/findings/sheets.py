"""The sorts of sheet that a source of findings can add to the workbook."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .book import Book
from .flagged import Findings
from .sheet_cells import Cell, cells_of


@dataclass(frozen=True)
class TotalsSheet:
    """A sheet of sums, whose last line is the total."""

    name: str
    titles: list[str]
    lines: list[list[Cell]]
    # Of each column. Without them, the first is for names and the others are for sums.
    widths: Sequence[int] = ()

    def write(self, book: Book, findings: Findings) -> None:
        usual = [30, *[18] * (len(self.titles) - 1)]
        widths = list(zip(self.titles, self.widths or usual, strict=True))
        *lines, total = self.lines
        # The filter stops above the total.
        sheet = book.add_list(self.name, widths, len(lines))
        for at, cells in enumerate(lines, 1):
            book.write(sheet, at, cells)
        for column, (value, form) in enumerate(total):
            style = book.style(bold=True, top=1, num_format=form)
            sheet.write(len(lines) + 1, column, value, style)


@dataclass(frozen=True)
class RowsSheet:
    """A sheet of the table's rows, each led by some cells that are about it."""

    name: str
    # The title and the width of each leading column.
    leading: list[tuple[str, int]]
    rows: np.ndarray
    # The leading cells of each row. They are not read if the workbook would be too large.
    lines: Iterable[list[Cell]]
    # The user's columns that are left out.
    omitted: Collection[str] = ()
    shades_odd_cells: bool = False

    def write(self, book: Book, findings: Findings) -> None:
        variables = [var for var in findings.user_variables if var.name not in self.omitted]
        columns = {var.name: cells_of(findings, var, self.rows) for var in variables}
        widths = [(name, _width(cells)) for name, cells in columns.items()]
        sheet = book.add_list(self.name, [*self.leading, *widths], len(self.rows))
        places = {name: place for place, name in enumerate(columns, len(self.leading))}
        for at, (row, cells) in enumerate(zip(self.rows.tolist(), self.lines, strict=True)):
            odd = findings.odd_columns(row) if self.shades_odd_cells else ()
            shaded = [places[name] for name in odd if name in places]
            book.write(sheet, at + 1, [*cells, *(own[at] for own in columns.values())], shaded)


Sheet = TotalsSheet | RowsSheet


def _width(cells: list[Cell]) -> int:
    """In too narrow a column, Excel shows a number as ####."""
    lengths = (
        min(len(value), 30) if isinstance(value, str) else len(f"{value:,.0f}{form}") - 4
        for value, form in cells
    )
    return int(np.clip(max(lengths, default=0) + 2, 12, 40))
