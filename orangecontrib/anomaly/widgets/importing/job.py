"""The background work of Import Spreadsheet, and its result in words."""

from collections.abc import Mapping
from pathlib import Path

from ...columns.formatting.wording import quoted, rows_text
from ...columns.parsing.date_spellings import DAY_FIRST, MONTH_FIRST
from ...columns.roles.read_as import TIME_OF_DAY
from ...files import ColumnReading, Reading, ReadSettings, read_file
from ..base.background import Outcome


def read(file: Path, settings: ReadSettings, earlier: Mapping[str, str]) -> Outcome:
    """`earlier` has the `column_types` of the file that was read before."""
    reading = read_file(file, settings)
    cautions = [note.text for note in reading.notes if note.is_warning]
    notes = [note.text for note in reading.notes if not note.is_warning]
    if reading.table is None:
        waiting = "No data is sent until you choose how to read the file."
        return Outcome({}, [waiting], [f"{waiting} {reading.questions[0].text}"], notes, reading)
    count = len(reading.table.domain.variables) + len(reading.table.domain.metas)
    size = f"{rows_text(len(reading.table))} and {count:,} column{'s' * (count != 1)}."
    cautions = changes(earlier, column_types(reading), settings) + cautions
    return Outcome({"Data": reading.table}, [size], cautions, notes, reading)


def column_types(reading: Reading) -> dict[str, str]:
    return {column.name: column.type for column in reading.columns}


def changes(earlier: Mapping[str, str], now: Mapping[str, str], chosen: ReadSettings) -> list[str]:
    """How a file's columns differ from those of the one before it."""
    if not earlier:
        return []
    found = {
        "New columns": [name for name in now if name not in earlier],
        "Columns that are gone": [name for name in earlier if name not in now],
    }
    lines = [f"{what}: {quoted(names, most=20)}." for what, names in found.items() if names]
    retyped = [
        f"'{name}' as {kind}, not {earlier[name]}"
        for name, kind in now.items()
        if earlier.get(name, kind) != kind and name not in chosen.types
    ]
    if retyped:
        lines.append(f"Read differently than before: {'; '.join(retyped)}.")
    return lines


def read_as_text(column: ColumnReading) -> str:
    """What a column is read as, in a few words."""
    if column.joined_to:
        return f"Part of {column.joined_to}"
    details = ["decimal comma"] * (column.decimal == ",")
    if column.date_order in (DAY_FIRST, MONTH_FIRST) and column.type != TIME_OF_DAY:
        details.append(column.date_order)
    return ", ".join([column.type.capitalize(), *details])
