"""Writing Excel sheets. Text is always written as text, so none becomes a formula."""

from collections.abc import Sequence
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from ..files.writing import replace_file
from .sheet_cells import DATE, Cell

MOST_CELLS = 5_000_000
# These lines of a summary get room to sign on.
SIGNATURES = {"Prepared by, date": "", "Reviewed by, date": ""}


class Book:
    """An Excel workbook, which is built in memory so that a failure leaves no file behind."""

    def __init__(self) -> None:
        self._content = BytesIO()
        self.file = Workbook(self._content, {"in_memory": True})
        self._formats: dict[tuple[Any, ...], Any] = {}

    def save(self, path: Path) -> None:
        self.file.close()
        replace_file(path, self._content.getvalue())

    def style(self, **properties: Any) -> Any:
        key = tuple(properties.items())
        if key not in self._formats:
            self._formats[key] = self.file.add_format({"valign": "top"} | properties)
        return self._formats[key]

    def add_summary(self, account: dict[str, str]) -> None:
        sheet = self.file.add_worksheet("Summary")
        sheet.set_column(0, 0, 26, self.style(bold=True))
        sheet.set_column(1, 1, 100, self.style(text_wrap=True))
        for row, texts in enumerate(account.items()):
            for column, text in enumerate(texts):
                sheet.write_string(row, column, text)
            if texts[0] in SIGNATURES:
                sheet.set_row(row, 36)
                sheet.write_blank(row, 1, None, self.style(bottom=1))
        sheet.write_string(len(account), 0, "Saved")
        moment = self.style(num_format=f"{DATE} hh:mm", align="left")
        sheet.write_datetime(len(account), 1, datetime.now().replace(microsecond=0), moment)

    def add_list(self, name: str, widths: Sequence[tuple[str, int]], rows: int) -> Any:
        sheet = self.file.add_worksheet(name)
        for column, (title, width) in enumerate(widths):
            sheet.set_column(column, column, min(max(width, len(title) + 4), 70))
            self._write_text(sheet, 0, column, title, self.style(bold=True, bottom=1))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, rows, len(widths) - 1)
        return sheet

    def write(
        self, sheet: Any, row: int, cells: Sequence[Cell], shaded: Sequence[int] = ()
    ) -> None:
        for column, (value, form) in enumerate(cells):
            shade = {"bg_color": "#F8CBAD"} if column in shaded else {}
            if isinstance(value, str) and value:
                self._write_text(sheet, row, column, value, self.style(text_wrap=True, **shade))
            elif isinstance(value, str) or np.isnan(value):
                sheet.write_blank(row, column, None, self.style(**shade))
            elif np.isinf(value):
                sheet.write_string(row, column, str(value), self.style(**shade))
            else:
                sheet.write_number(row, column, value, self.style(num_format=form, **shade))

    def _write_text(self, sheet: Any, row: int, column: int, text: str, style: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take it for markup of its own, unless it comes in parts.
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
        else:
            sheet.write_string(row, column, text, style)
