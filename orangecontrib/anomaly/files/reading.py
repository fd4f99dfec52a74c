"""A file to an Orange table, with all that there is to say or ask about it."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
from Orange.data import Domain, Table

from ..columns.formatting.wording import quoted
from ..columns.roles import read_as
from ..estimators.progress import checkpoint, progress_range
from . import limits
from .layout import Heading
from .messages import SETTING, Note, Question, ReadError
from .notation import Notation
from .number_columns import BETWEEN, ShapeSurvey
from .settings import ByColumn, ReadSettings
from .sheet import Preview, Sheet
from .source import RowPlaces, Source, checksum
from .text_files import TextFile
from .time_columns import joins_of
from .typed_columns import ColumnTyper, TypedColumn
from .workbooks import Workbook


@dataclass(frozen=True)
class ColumnReading:
    """What one of the file's columns is read as."""

    name: str
    # Its place in the records of the preview.
    field: int
    type: str
    # The types that the user may choose.
    choices: tuple[str, ...] = read_as.TYPES
    # The table's column that this one has become a part of, if it is another.
    joined_to: str | None = None
    decimal: str | None = None
    date_order: str | None = None


@dataclass(frozen=True)
class Reading:
    """The result of reading a file. It has no table while a question is open."""

    table: Table | None
    # With the sheet, header row and separator that were found.
    settings: ReadSettings
    preview: Preview
    columns: tuple[ColumnReading, ...] = ()
    questions: tuple[Question, ...] = ()
    notes: tuple[Note, ...] = ()


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    encoding: str = "utf-8",
    types: Mapping[str, str] | None = None,
    decimal: ByColumn = None,
    date_order: ByColumn = None,
) -> Table:
    """The table that Import Spreadsheet would send for a CSV or xlsx file.

    Where the file can be read in two ways, a `ValueError` names the argument that decides. What
    was skipped, joined or left as text is logged as a warning.

    Parameters
    ----------
    sheet
        The name of a workbook's sheet.
    header_row
        The row with the names, counted from 1; or 0 if there is none.
    separator, encoding
        Those of a CSV file.
    types
        By column: "number", "money", "code", "category", "text", "date", "time of day" or
        "date and time".
    decimal
        "." or ",", for all columns or in a dict by column.
    date_order
        "day first", "month first" or "year first", likewise.
    """
    settings = ReadSettings(
        sheet, header_row, separator, encoding, dict(types or {}), decimal, date_order
    )
    reading = read_file(path, settings)
    if reading.table is None:
        raise reading.questions[0].error(path)
    names = [column.name for column in reading.columns]
    for setting in ("types", "decimal", "date_order"):
        chosen = getattr(settings, setting)
        if isinstance(chosen, Mapping) and (absent := [n for n in chosen if n not in names]):
            message = f"{path} has no column {quoted(absent)}, which {SETTING} names."
            raise ReadError(f"{message} Its columns are {quoted(names, most=20)}.", setting)
    for note in reading.notes:
        logging.getLogger(__name__).warning("%s: %s", path, note.text)
    return reading.table


def read_file(path: str | os.PathLike[str], settings: ReadSettings | None = None) -> Reading:
    """Reports progress, and can be cancelled, through `checkpoint`. Raises `ReadError`.

    Settings for columns that the file lacks are passed over, so that they suit the next file.
    """
    sheet = Sheet(Path(path), settings or ReadSettings())
    if sheet.question:
        return Reading(None, sheet.settings, sheet.preview, questions=(sheet.question,))
    try:
        return _read(sheet)
    except ReadError as error:
        error.preview = sheet.preview
        raise


def _read(sheet: Sheet) -> Reading:
    if isinstance(sheet.file, TextFile):
        sheet.file.check_size()
    before, sha256 = sheet.path.stat(), checksum(sheet.path)
    with progress_range(0, 0.5):
        stored = _Columns(sheet)
    after = sheet.path.stat()
    if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise ReadError(f"{sheet.path} changed while it was read. Read it again, or read a copy.")
    count, notes = stored.count, sheet.notes()
    if not count:
        notes.append(Note("The file has a header, but no rows.", is_warning=True))
    places = RowPlaces.of(sheet.layout.start, count, list(chain(*sheet.skipped.values())))
    fields = {name: [at] for at, name in enumerate(sheet.names)}
    joined_to: dict[str, str] = {}
    for join in joins_of(sheet):
        stored.replace(join.name, join.texts({name: stored.cells(name) for name in join.parts}))
        fields[join.name] = [sheet.names.index(name) for name in join.parts]
        joined_to |= {name: join.name for name in join.parts if name != join.name}
        notes.append(join.note)
    headings = [
        heading
        for heading in sheet.layout.headings
        # A separator at the end of every line makes a column with no name and no values.
        if heading.name not in joined_to
        and (heading.written.strip() or any(stored.cells(heading.name)))
    ]
    if isinstance(sheet.file, Workbook) and count:
        notes += _notes_on_blank([h.name for h in headings if not any(stored.cells(h.name))])
    typer = ColumnTyper(
        sheet, stored.survey.shapes(), lambda row: int(places.records(np.array(row))) + 1
    )
    typed: dict[str, TypedColumn] = {}
    for done, heading in enumerate(headings):
        checkpoint(0.5 + 0.5 * done / len(headings))
        typed[heading.name] = typer.read(heading, stored.cells(heading.name))
    columns = tuple(
        ColumnReading(name, at, read.type, read_as.TYPES, host, read.decimal, read.date_order)
        for at, name in enumerate(sheet.names)
        if (read := typed.get((host := joined_to.get(name)) or name))
    )
    questions = tuple(column.question for column in typed.values() if column.question)
    notes += [column.note for column in typed.values() if column.note]
    reading = Reading(None, sheet.settings, sheet.preview, columns, questions, tuple(notes))
    if questions:
        return reading
    table = _table(headings, typed, count)
    table.name = sheet.path.name.partition(".")[0]
    notations = {
        name: Notation(fields[name], column.type, column.decimal, column.date_order)
        for name, column in typed.items()
    }
    first_id, path = int(table.ids[0]) if count else 0, os.path.abspath(sheet.path)
    Source(path, sha256, sheet.settings.literals(), notations, places, first_id).attach(table)
    return replace(reading, table=table)


def _notes_on_blank(names: list[str]) -> list[Note]:
    """Programs that write formulas do not work them out, so such cells arrive blank."""
    text = (
        f"There are no values in {quoted(names)}. If there are formulas, open the workbook in "
        "Excel and save it, so that it holds their results."
    )
    return [Note(text, is_warning=True)] if names else []


class _Columns:
    """All of a sheet's cells. Joined into long strings, they take a sixth of the memory."""

    def __init__(self, sheet: Sheet) -> None:
        self.count, self.survey = 0, ShapeSurvey(sheet.names)
        self._parts: dict[str, list[str]] = {name: [] for name in sheet.names}
        for batch in sheet.batches():
            checkpoint(sheet.file.share_read())
            self.count += len(batch)
            limits.check_shape(sheet.path, self.count, len(self._parts))
            for name, cells in zip(self._parts, batch.T.tolist(), strict=True):
                self._parts[name].append(text := BETWEEN.join(cells))
                self.survey.add(name, [text])

    def cells(self, name: str) -> np.ndarray:
        cells = BETWEEN.join(self._parts[name]).split(BETWEEN)
        return np.fromiter(cells, object, self.count)

    def replace(self, name: str, cells: np.ndarray) -> None:
        self._parts[name] = [BETWEEN.join(cells)]
        self.survey.add(name, self._parts[name])


def _table(headings: list[Heading], typed: dict[str, TypedColumn], count: int) -> Table:
    features, classes, metas = parts = list[TypedColumn](), list[TypedColumn](), list[TypedColumn]()
    for heading in headings:
        column = typed[heading.name]
        is_meta = heading.is_meta or column.variable.is_string
        (metas if is_meta else classes if heading.is_class else features).append(column)
    arrays = []
    for part, kind in zip(parts, (float, float, object), strict=True):
        arrays.append(np.empty((count, len(part)), kind))
        for at, column in enumerate(part):
            arrays[-1][:, at] = column.values
    domain = Domain(*([column.variable for column in part] for part in parts))
    return Table.from_numpy(domain, *arrays)
