"""The table in a file, as rows of text: without its title, its header and its empty rows."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from ..columns.formatting.wording import quoted, rows_text
from . import limits
from .layout import TOP_ROWS, Records, extent, filled, find_header, holds_data, layout_of
from .messages import SETTING, Note, Question, ReadError
from .settings import ReadSettings
from .text_files import TextFile
from .workbooks import WORKBOOK_SUFFIXES, Workbook, is_lock_file

# Few enough to stay in the processor's cache.
BATCH_CELLS = 10_000
# A closing row of totals is told from data only among some other rows.
SHORTEST_BATCH = 10
OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".zip", ".pkl", ".pkcls", ".parquet", ".pq", ".pdf")
EMPTY, REPEATED, BELOW = "with no values", "repeating the header", "of notes below the table"


@dataclass(frozen=True)
class Preview:
    """A file's first records as they are written, title and header included."""

    # Empty for a CSV file.
    sheets: tuple[str, ...] = ()
    records: tuple[tuple[str, ...], ...] = ()
    # Places among the records, counted from 0.
    header: int | None = None
    first_row: int = 0


class Sheet:
    """A CSV file, or a sheet of a workbook. Making one reads only its first rows."""

    def __init__(self, path: Path, settings: ReadSettings) -> None:
        settings.check()
        _check_file(path)
        self.path, self.chosen = path, settings
        self.file: TextFile | Workbook
        self.question: Question | None = None
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            self.file = Workbook(path, settings.sheet, "," if settings.decimal == "," else ".")
            self.preview, self.question = Preview(self.file.sheets), self.file.question
            in_effect = replace(settings, sheet=self.file.sheet, separator=None)
        else:
            self.file = TextFile(path, settings.separator, settings.encoding)
            self.preview = Preview()
            in_effect = replace(settings, sheet=None, separator=self.file.separator)
        # The records that the last pass left out, counted from 0, by the reason.
        self.skipped: dict[str, list[int]] = {}
        try:
            self._read_top()
        except ReadError as error:
            error.preview = self.preview
            raise
        header = self.layout.header
        self.settings = replace(in_effect, header_row=0 if header is None else header + 1)

    def _read_top(self) -> None:
        row = self.chosen.header_row
        with closing(self.file.records()) as records:
            top = list(islice(records, TOP_ROWS + (row or 0)))
        self.preview = replace(self.preview, records=tuple(map(tuple, top)))
        self._first = int(isinstance(self.file, TextFile) and self.file.states_separator)
        top[: self._first] = [[]] * self._first
        if not any(map(filled, top)):
            raise ReadError(f"{self.path} is empty: it has not even a header.")
        header = find_header(top) if row is None else row - 1 if row else None
        place = f"{self.path}, row {(header or 0) + 1:,}"
        if header is not None and not (header < len(top) and filled(top[header])):
            raise ReadError(f"{place}: there are no names here. Change {SETTING}.", "header_row")
        if row is None and header is not None and holds_data(top, header):
            raise ReadError(
                f"{place}: this looks like values, not the columns' names. Set {SETTING} to the "
                "row with the names, or to 0 if there is none.",
                "header_row",
            )
        if isinstance(self.file, Workbook) or header is None:
            width = max(map(extent, top[header or 0 :]))
        else:
            width = len(top[header])
        limits.check_shape(self.path, 1, width)
        layout = layout_of(top, header, width)
        self.layout = replace(layout, start=max(layout.start, self._first))
        self._titles = [cells for cells in top[: header or 0] if filled(cells)]
        self._header = [] if header is None else top[header]
        self.preview = replace(self.preview, header=header, first_row=self.layout.start)
        below = [cells for cells in top[self.layout.start :] if filled(cells) > (width > 2)]
        # The first rows of data, by column.
        self.sample = _as_array([(cells + [""] * width)[:width] for cells in below], width).T

    @property
    def names(self) -> list[str]:
        return [heading.name for heading in self.layout.headings]

    def batches(self, cells: int = BATCH_CELLS) -> Iterator[np.ndarray]:
        """The rows of data, some at a time, as arrays of strings with a column for each name."""
        width = len(self.layout.headings)
        rows, size = self._rows(width), max(cells // width, SHORTEST_BATCH)
        batch = list(islice(rows, size + SHORTEST_BATCH))
        while len(batch) == size + SHORTEST_BATCH:
            yield _as_array(batch[:size], width)
            batch = [*batch[size:], *islice(rows, size)]
        if batch:
            yield _as_array(batch, width)

    def _rows(self, width: int) -> Iterator[list[str]]:
        self.skipped = {EMPTY: [], REPEATED: [], BELOW: []}
        start, header, empty = self.layout.start, self._header, self.skipped[EMPTY]
        # Single cells after an empty row are notes, unless more of the table follows.
        held: list[tuple[int, int, list[str]]] = []
        after_gap = False
        with closing(self.file.records()) as records:
            for number, cells in enumerate(islice(records, start, None), start):
                if not (cells and (cells[0].strip() or "".join(cells).strip())):
                    empty.append(number)
                    after_gap = True
                elif cells == header:
                    self.skipped[REPEATED].append(number)
                elif after_gap and width > 2 and extent(cells) == 1 and len(held) < TOP_ROWS:
                    held.append((number, self.file.line, cells))
                else:
                    if after_gap:
                        yield from (self._fitted(row, width, line) for _, line, row in held)
                        held, after_gap = [], False
                    yield (
                        cells if len(cells) == width else self._fitted(cells, width, self.file.line)
                    )
        self.skipped[BELOW] = [number for number, _, _ in held]

    def _fitted(self, cells: list[str], width: int, line: int) -> list[str]:
        """Only empty cells may be too many, and only those of unnamed columns may be missing."""
        where = f"{self.path}, {self.file.place} {line:,}"
        if isinstance(self.file, Workbook):
            if extent(cells) > width:
                raise ReadError(
                    f"{where}: a value stands to the right of the header. Give its column a name."
                )
        elif extent(cells) > width or len(cells) < (extent(self._header) or width):
            raise ReadError(
                f"{where}: the header has {width} cells and this line has {len(cells)}. Correct "
                f"the line, export the file again if it is cut off, or check {SETTING}.",
                "separator",
            )
        return (cells + [""] * width)[:width]

    def notes(self) -> list[Note]:
        """All that is left out. What lies among the rows is known once they have been read."""
        notes = []
        if len(sheets := self.preview.sheets) > 1 and self.chosen.sheet is None:
            others = quoted(name for name in sheets if name != self.settings.sheet)
            notes.append(Note(f"Only the sheet '{self.settings.sheet}' is read, not {others}."))
        if self._titles:
            count, row = rows_text(len(self._titles)), self.settings.header_row
            notes.append(Note(f"Skipped {count} above the header, which is row {row}."))
        if self.layout.has_units:
            notes.append(Note(f"Row {self.layout.start} is read as units, not as data."))
        for reason, numbers in self.skipped.items():
            if numbers:
                listed = ", ".join(str(n + 1) for n in numbers[:5]) + ", …" * (len(numbers) > 5)
                text = f"Skipped {rows_text(len(numbers))} {reason} (row {listed})."
                notes.append(Note(text, is_warning=reason == BELOW))
        return notes


def _as_array(rows: Records, width: int) -> np.ndarray:
    return np.array(rows, object).reshape(len(rows), width)


def _check_file(path: Path) -> None:
    if path.is_dir():
        raise ReadError(f"{path} is a folder. Name a file in it.")
    if not path.is_file():
        raise ReadError(f"{path}: there is no such file. Check its name, or where it has moved.")
    if path.suffix.lower() in OTHER_FORMATS:
        raise ReadError(f"{path} is not CSV or xlsx. Save the table in one of those.")
    try:
        path.open("rb").close()
    except OSError as error:
        raise ReadError(
            f"{path} cannot be opened: {error.strerror}. Close it if it is open in another "
            "program, or read a copy."
        ) from None
    if is_lock_file(path):
        raise ReadError(f"{path} is Excel's lock on an open workbook. Name the workbook.")
