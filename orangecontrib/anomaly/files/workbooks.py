"""The records of a sheet in an Excel workbook, with every cell as text."""

import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import openpyxl

from ..columns.formatting.wording import quoted
from ..estimators.progress import checkpoint
from . import limits
from .layout import TOP_ROWS, filled
from .messages import SETTING, Choice, Question, ReadError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm")
# A sheet whose first rows hold less than this share of the fullest sheet's cells is one of notes.
LEAST_SHARE = 0.25


def is_lock_file(path: Path) -> bool:
    """Excel keeps one beside each open workbook, where a wildcard finds it."""
    is_named_so = path.name.startswith("~$") and path.suffix.lower() in WORKBOOK_SUFFIXES
    return is_named_so and path.is_file() and not is_zipfile(path)


class Workbook:
    """One sheet of a workbook. Every row is a record."""

    place = "row"

    def __init__(self, path: Path, sheet: str | None, decimal: str) -> None:
        self.path, self.decimal = path, decimal
        self.line, self._rows_stated = 1, 1
        # The fields in which Excel holds fractions as numbers, so that their mark is in no doubt.
        self.fraction_fields: set[int] = set()
        with self._faults(), ZipFile(path) as archive:
            limits.check_unpacked(path, sum(part.file_size for part in archive.infolist()))
        with self._book() as book:
            self.sheets = tuple(page.title for page in book.worksheets)
            if not self.sheets:
                raise ReadError(f"{path} holds only charts. Name the workbook with their data.")
            self.question: Question | None = None
            self.sheet = self._fullest(book) if sheet is None else sheet

    def share_read(self) -> float:
        return min(self.line / self._rows_stated, 1)

    def records(self) -> Generator[list[str], None, None]:
        if self.sheet not in self.sheets:
            raise ReadError(
                f"{self.path} has no sheet '{self.sheet}'. Set {SETTING} to one of "
                f"{quoted(self.sheets, most=20)}.",
                "sheet",
            )
        self.fraction_fields.clear()
        with self._book() as book:
            self._rows_stated = book[self.sheet].max_row or 1
            yield from self._rows(book[self.sheet])

    def _fullest(self, book: openpyxl.Workbook) -> str:
        """The sheet with the table. If several have one, the first, and a question."""
        shown = [page for page in book.worksheets if page.sheet_state == "visible"]
        tops = {
            page.title: [cells for cells in islice(self._rows(page), TOP_ROWS) if filled(cells)]
            for page in shown or book.worksheets
        }
        # Lines of prose have one cell each.
        sizes = {name: sum(filled(cells) - 1 for cells in top) for name, top in tops.items()}
        least = LEAST_SHARE * max(sizes.values())
        tables = [name for name, top in tops.items() if top and sizes[name] >= least]
        if len(tables) > 1:
            choices = (Choice(name, name, tuple(filter(None, tops[name][0]))) for name in tables)
            text = "Several sheets hold a table."
            self.question = Question("sheet", None, text, (), tuple(choices))
        return next(iter(tables or tops))

    def _rows(self, page: Any) -> Iterator[list[str]]:
        # Some programs state too small a size, which would cut rows off.
        page.reset_dimensions()
        rows, self.line = page.iter_rows(), 0
        while True:
            with self._faults():
                row = next(rows, None)
                cells = [self._text(cell, at) for at, cell in enumerate(row or ())]
            if row is None:
                return
            self.line += 1
            if not self.line % TOP_ROWS:
                checkpoint()
                limits.check_shape(self.path, self.line, 1)
            yield cells

    def _text(self, cell: Any, at: int) -> str:
        value = cell.value
        if value is None or isinstance(value, str):
            return value or ""
        if isinstance(value, datetime):
            return str(value.date() if value.time() == time.min else value)
        if isinstance(value, timedelta):
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        if isinstance(value, bool) or not isinstance(value, int | float):
            return str(value)
        if value % 1 or abs(value) >= 1e21:
            self.fraction_fields.add(at)
            return repr(value).replace(".", self.decimal)
        # A format such as 00000 is how Excel keeps the zeros of a postcode.
        form = cell.number_format
        return str(int(value)).zfill(0 if form.strip("0") else len(form))

    @contextmanager
    def _book(self) -> Iterator[openpyxl.Workbook]:
        with self.path.open("rb") as file:
            with self._faults(), warnings.catch_warnings():
                # They are about styles and extensions, which hold no cells.
                warnings.filterwarnings("ignore", module="openpyxl")
                book = openpyxl.load_workbook(
                    file, read_only=True, data_only=True, keep_links=False
                )
            with closing(book):
                yield book

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (ReadError, MemoryError):
            raise
        except Exception as error:  # A damaged part fails in whichever parser meets it.
            after = f" after row {self.line:,}" * (self.line > 1)
            raise ReadError(
                f"{self.path} cannot be read as xlsx{after} ({error}). It may be cut off, or have "
                "a password. Open it in Excel, and save it as a workbook without one."
            ) from None
