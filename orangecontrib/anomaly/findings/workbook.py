"""Findings as an Excel workbook. Text is always written as text, so none becomes a formula."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import Variable
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from ..columns.numbers import Numbers
from ..columns.reading import as_numbers
from ..columns.times import utc_offset
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from .flagged import Findings

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 1_000_000, 16_000, 5_000_000
# Excel counts days from the end of 1899, and shows dates from March 1900 to 9999 correctly.
EPOCH, FIRST_DAY, LAST_DAY = 25_569, 61, 2_958_465
DATE, CLOCK, MONEY = "yyyy-mm-dd", "hh:mm:ss", "#,##0.00"
# A value, and its number format.
Cell = tuple[str | float, str]


def save_workbook(findings: Findings, path: Path) -> None:
    """Nothing is written to `path` until the whole workbook is ready."""
    rows, columns = len(findings.rows), len(findings.own_variables)
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise DataError(
            f"{rows:,} flagged rows of {columns:,} columns are too many for a workbook. Flag "
            "fewer rows, or connect Outliers to Save Data."
        )
    book = Book(path)
    book.add_summary(findings.account())
    if findings.kinds is not None:
        _add_kinds(book, findings)
    _add_rows(book, findings)
    try:
        book.file.close()
    except FileCreateError as error:
        raise DataError(
            f"'{path}' cannot be written. Close it if it is open in Excel, or pick another place."
        ) from error


class Book:
    def __init__(self, path: Path) -> None:
        self.file = Workbook(path, {"in_memory": True})
        self._formats: dict[tuple[Any, ...], Any] = {}

    def style(self, **properties: Any) -> Any:
        key = tuple(properties.items())
        if key not in self._formats:
            self._formats[key] = self.file.add_format({"valign": "top"} | properties)
        return self._formats[key]

    def add_summary(self, account: dict[str, str]) -> None:
        sheet = self.file.add_worksheet("Summary")
        sheet.set_column(0, 0, 26, self.style(bold=True))
        sheet.set_column(1, 1, 100, self.style(text_wrap=True))
        for row, texts in enumerate(
            [*account.items(), ("Saved", f"{datetime.now():%Y-%m-%d %H:%M}")]
        ):
            for column, text in enumerate(texts):
                sheet.write_string(row, column, text)

    def add_list(self, name: str, widths: Sequence[tuple[str, int]], rows: int) -> Any:
        sheet = self.file.add_worksheet(name)
        for column, (title, width) in enumerate(widths):
            sheet.set_column(column, column, min(max(width, len(title) + 4), 70))
            sheet.write_string(0, column, title, self.style(bold=True, bottom=1))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, rows, len(widths) - 1)
        return sheet

    def write(
        self, sheet: Any, row: int, cells: Sequence[Cell], shaded: Sequence[int] = ()
    ) -> None:
        for column, (value, form) in enumerate(cells):
            shade = {"bg_color": "#F8CBAD"} if column in shaded else {}
            if isinstance(value, str) and value:
                sheet.write_string(row, column, value, self.style(text_wrap=True, **shade))
            elif isinstance(value, str) or np.isnan(value):
                sheet.write_blank(row, column, None, self.style(**shade))
            elif np.isinf(value):
                sheet.write_string(row, column, str(value), self.style(**shade))
            else:
                sheet.write_number(row, column, value, self.style(num_format=form, **shade))


def _add_kinds(book: Book, findings: Findings) -> None:
    kinds = findings.kinds or []
    totals = [(f"Total {findings.amount[0]}", 16)] if findings.amount else []
    widths = [("Kind", 40), ("Rows", 8), *totals, ("Set aside", 10), ("Strongest example", 70)]
    sheet = book.add_list("Kinds", widths, len(kinds))
    for at, kind in enumerate(kinds, 1):
        cells: list[Cell] = [(kind.name, ""), (len(kind.rows), "#,##0")]
        cells += [(findings.total(kind.rows), MONEY) for _ in totals]
        aside = "Yes" if kind.name in findings.aside else "No"
        book.write(sheet, at, [*cells, (aside, ""), (findings.reason(int(kind.rows[0])), "")])


def _add_rows(book: Book, findings: Findings) -> None:
    rows, variables, ranking = findings.rows, findings.own_variables, findings.ranking
    leading = [("Rank", 7), ("Row", 8), ("Score", 9), ("Kind", 28), ("Reason", 70)]
    leading = leading[: 3 if findings.kinds is None else None]
    widths = [(var.name, 19 if var.is_time or var.is_string else 12) for var in variables]
    sheet = book.add_list("Ranked rows", [*leading, *widths], len(rows))
    places = {var.name: place for place, var in enumerate(variables, len(leading))}
    columns = [_cells(findings, variable) for variable in variables]
    for at, row in enumerate(rows.tolist()):
        checkpoint(at / len(rows))
        cells: list[Cell] = [
            (ranking.ranks[row], "0"),
            (row + 1, "0"),
            (ranking.scores[row], "0.000"),
        ]
        cells += [(findings.kind_name(row), ""), (findings.reason(row), "")]
        shaded = [places[name] for name in findings.odd_columns(row) if name in places]
        book.write(sheet, at + 1, [*cells[: len(leading)], *(own[at] for own in columns)], shaded)


def _cells(findings: Findings, variable: Variable) -> list[Cell]:
    values = findings.ranking.table.get_column(variable)[findings.rows]
    model = findings.ranking.model
    if variable.is_time:
        return [_moment(variable, float(value)) for value in values]
    if variable.is_continuous:
        return [(float(value), "General") for value in values]
    for encoder in model.pipeline.preparation.readers if model else ():
        if isinstance(encoder, Numbers) and encoder.variable.name == variable.name:
            return [(value, MONEY) for value in as_numbers(variable, values, encoder.mark).tolist()]
    texts = (variable.str_val(value) for value in values)
    return [("" if text == "?" else text, "") for text in texts]


def _moment(variable: Variable, seconds: float) -> Cell:
    days = (seconds + utc_offset(variable)) / 86_400
    if variable.have_time and not variable.have_date:
        return days % 1, CLOCK
    if np.isnan(days) or FIRST_DAY <= days + EPOCH <= LAST_DAY:
        return days + EPOCH, f"{DATE} {CLOCK}" if variable.have_time else DATE
    return variable.str_val(seconds), ""
