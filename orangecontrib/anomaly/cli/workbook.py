"""An Excel workbook as a stream of partitions."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, is_zipfile

import openpyxl
import pyarrow as pa
from Orange.data.io import ExcelReader

from ..columns.parsing.placeholders import BLANKS
from ..estimators.checks import DataError
from .console import inform
from .headers import column_names

PARTITION_ROWS = 20_000
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm")


def is_lock_file(path: Path) -> bool:
    """Excel keeps one beside each open workbook, where a wildcard finds it."""
    is_named_so = path.name.startswith("~$") and path.suffix.lower() in WORKBOOK_SUFFIXES
    return is_named_so and path.is_file() and not is_zipfile(path)


class WorkbookInput:
    """The sheet that was open when the file was saved, as on the canvas, with cells as text."""

    blanks = (*BLANKS, *ExcelReader.ERRORS)

    def __init__(self, path: Path, decimal: str) -> None:
        self.path, self._decimal, self._rows_stated = path, decimal, 1
        with closing(self._records(announce=True)) as records:
            self.top = list(islice(records, 3))
        if not self.top:
            raise DataError(f"{path} is empty: it has not even a header.")
        self.header, self.header_rows = self.top[0], 1
        self.schema = pa.schema((name, pa.string()) for name in column_names(self.header))

    def partitions(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        with closing(self._records()) as records:
            rows, done = islice(records, self.header_rows, None), 0
            while batch := list(islice(rows, PARTITION_ROWS)):
                done += len(batch)
                columns = [pa.array(cells, pa.string()) for cells in zip(*batch, strict=True)]
                yield pa.record_batch(columns, self.schema), min(done / self._rows_stated, 1)

    def _records(self, announce: bool = False) -> Generator[list[str], None, None]:
        try:
            book = openpyxl.load_workbook(self.path, read_only=True, data_only=True)
        except (BadZipFile, KeyError, OSError) as error:
            raise DataError(f"{self.path} cannot be read as xlsx: {error}") from None
        with closing(book):
            sheet, width = self._sheet(book), 0
            if announce and len(book.sheetnames) > 1:
                inform(f"{self.path}: only the sheet '{sheet.title}' is read.")
            self._rows_stated, stated_width = sheet.max_row or 1, sheet.max_column or 0
            # Some programs state too small a size, which would cut rows off.
            sheet.reset_dimensions()
            for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                cells = [self._text(value) for value in values]
                if any(cells):
                    width = width or max(len(cells), stated_width)
                    if any(cells[width:]):
                        raise DataError(
                            f"{self.path}, row {number:,}: a value stands to the right of the "
                            "header. Give its column a name."
                        )
                    yield (cells + [""] * width)[:width]

    def _sheet(self, book: openpyxl.Workbook) -> Any:
        """If a chart was open, the first sheet of cells, and a hidden one only as a last resort."""
        if book.active in book.worksheets:
            return book.active
        if not book.worksheets:
            raise DataError(f"{self.path} holds only charts. Name the workbook with their data.")
        return min(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")

    def _text(self, value: Any) -> str:
        if isinstance(value, float):
            return repr(value).replace(".", self._decimal)
        return "" if value is None else str(value)
