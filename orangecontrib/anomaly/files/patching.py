"""A copy of a table's source file, in which only some cells differ."""

import bz2
import gzip
import hashlib
import lzma
import os
import re
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..columns.added import users_variables
from ..columns.formatting.wording import quoted
from ..estimators.checks import DataError
from .patching_cells import NewCell, OldValue, new_cells
from .patching_csv import patched_csv
from .patching_xlsx import CellEdit, patched_xlsx
from .reading import read_file
from .settings import ReadSettings
from .sheet import Sheet
from .source import Source
from .text_files import UNPACKERS
from .workbooks import WORKBOOK_SUFFIXES
from .writing import replace_file

# So many of a column's cells show how it is written.
SAMPLE = 2_000
# Excel runs a CSV field that starts so. A signed number, with or without a unit, is harmless.
FORMULA_START = re.compile(r"[-+=@]|\{=")
HARMLESS = re.compile(r"[-+]+|[-+]\W?\d[\d\s.,'’()/-]*[\w%. ]*")
DIRECTLY = "Connect Import Spreadsheet directly, or with widgets that only pick or sort between."
RELOAD = "Reload it in Import Spreadsheet: your decisions find their rows again."


def _zstandard(content: bytes) -> bytes:
    import pyarrow  # It has unpacked the source, so it is there.

    return pyarrow.compress(content, "zstd", asbytes=True)


PACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": _zstandard,
}


@dataclass(frozen=True)
class SavedCopy:
    """What a saved copy has, and what it lacks."""

    changed_cells: int
    # Texts that got a space before them, so that Excel does not run them.
    spaced_cells: int
    # The columns that a widget has added or changed. The copy has them as the source does.
    altered_columns: list[str]


@dataclass(frozen=True)
class FieldEdit:
    """A new text for one field of the file."""

    # The CSV line on which its record starts, or the sheet's row, from 1; and the field, from 0.
    place: tuple[int, int]
    old: str
    new: NewCell


def source_of(table: Table) -> Source:
    if (source := Source.of(table)) is None:
        raise DataError(
            "Only a file that Import Spreadsheet has read can be copied exactly, and this table "
            f"came another way. {DIRECTLY} Or connect Corrected Data to Save Data."
        )
    return source


def copy_path(source: Source) -> Path:
    """The name to suggest: sales.csv.gz gives sales corrected.csv.gz."""
    path = Path(source.path)
    suffix = "".join(path.suffixes[-2 if path.suffix.lower() in PACKERS else -1 :])
    return path.with_name(f"{path.name.removesuffix(suffix)} corrected{suffix}")


def save_copy(table: Table, changes: Mapping[str, pd.Series], path: Path) -> SavedCopy:
    """`changes` has new values by column, indexed by the table's rows. A blank is "".

    The table may have any of the source's rows and columns, in any order.
    """
    source = source_of(table)
    _check_target(Path(source.path), path)
    content, settings = _content(source), ReadSettings.of(source.settings)
    original, rows = read_file(source.path, settings).table, table.ids - source.first_id
    assert original is not None, "These very bytes and settings gave a table before."
    if (source.records(table.ids) < 0).any():
        raise DataError(f"Some of the rows are not from '{source.path}'. {DIRECTLY}")
    altered = [v.name for v in users_variables(table) if not _is_as_read(table, v, original, rows)]
    if wanted := [name for name in changes if name in altered]:
        raise DataError(
            f"A widget before this one has made or changed {quoted(wanted)}, so the corrections "
            f"there do not fit the file. {DIRECTLY}"
        )
    by_row = {name: _by_file_row(name, news, rows) for name, news in changes.items()}
    sheet = Sheet(Path(source.path), settings)
    edits, spaced = _edits(source, sheet, original, by_row), 0
    # It has been read several times, and must have been the same each time.
    _content(source)
    if edits and sheet.settings.sheet is not None:
        cells = {edit.place: CellEdit(edit.old, *edit.new) for edit in edits}
        content = patched_xlsx(content, sheet.settings.sheet, cells)
    elif edits:
        is_text = {
            field: not original.domain[name].is_continuous
            for name in changes
            for field in source.columns[name].fields
        }
        risky = {e.place for e in edits if is_text[e.place[1]] and _is_formula(e.new.text)}
        texts = {edit.place: " " * (edit.place in risky) + edit.new.text for edit in edits}
        content, spaced = _patched_text(sheet, content, texts), len(risky)
    replace_file(path, content)
    return SavedCopy(sum(map(len, by_row.values())), spaced, altered)


def _check_target(source: Path, target: Path) -> None:
    # It sees through links, relative paths, and a drive that ignores case.
    with suppress(OSError):
        if os.path.samefile(source, target):
            raise DataError(
                f"'{target}' is the source file, which is never overwritten. Pick another name."
            )
    suffixes = {source.suffix.lower(), target.suffix.lower()}
    if len(suffixes) > 1 and suffixes & {*WORKBOOK_SUFFIXES, *PACKERS}:
        raise DataError(
            f"The copy has the format of '{source.name}'. End its name in the same way."
        )


def _content(source: Source) -> bytes:
    try:
        content = Path(source.path).read_bytes()
    except OSError as error:
        raise DataError(
            f"The source file '{source.path}' cannot be read: {error.strerror}. Put it back, or "
            "close it in other programs."
        ) from None
    if hashlib.sha256(content).hexdigest() != source.sha256:
        raise DataError(f"'{source.path}' has changed since it was read. {RELOAD}")
    return content


def _literals(table: Table, variable: Variable, rows: np.ndarray | slice) -> np.ndarray:
    """Numbers and texts, with "" for a blank."""
    values = table.get_column(variable)[rows]
    missing = pd.isna(values)
    if variable.is_discrete:
        return np.array([*variable.values, ""], object)[np.where(missing, -1, values).astype(int)]
    return np.where(missing, "", values.astype(object))


def _is_as_read(table: Table, variable: Variable, original: Table, rows: np.ndarray) -> bool:
    if variable.name not in original.domain:
        return False
    read = original.domain[variable.name]
    return read.is_time == variable.is_time and np.array_equal(
        _literals(table, variable, slice(None)), _literals(original, read, rows)
    )


def _by_file_row(name: str, news: pd.Series, rows: np.ndarray) -> pd.Series:
    """A sample with replacement has some of the file's rows more than once."""
    pairs = pd.DataFrame({"row": rows[news.index], "new": news.to_numpy()}).drop_duplicates()
    if pairs["row"].duplicated().any():
        raise DataError(
            f"Copies of one row have different new values in '{name}'. Give them the same one."
        )
    return pairs.set_index("row")["new"]


def _edits(
    source: Source, sheet: Sheet, original: Table, changes: Mapping[str, pd.Series]
) -> list[FieldEdit]:
    if not changes:
        return []
    numbers = {name: source.rows.records(news.index.to_numpy()) for name, news in changes.items()}
    spread = np.arange(0, len(original), len(original) // SAMPLE + 1)
    sampled = source.rows.records(spread).tolist()
    wanted = {*sampled, *np.concatenate(list(numbers.values())).tolist()}
    width = len(sheet.names)
    with closing(sheet.file.records()) as all_records:
        records = {
            number: (sheet.file.line, cells + [""] * (width - len(cells)))
            for number, cells in enumerate(all_records)
            if number in wanted
        }
    edits = []
    for name, news in changes.items():
        variable, notation = original.domain[name], source.columns[name]
        filled = np.array(sampled)[_literals(original, variable, spread) != ""].tolist()
        samples = [[records[number][1][field] for number in filled] for field in notation.fields]
        if variable.is_continuous and _shows_no_mark(original.get_column(name), samples[0]):
            has_commas = any(other.decimal == "," for other in source.columns.values())
            notation = replace(notation, decimal="," if has_commas else notation.decimal)
        found = [records[number] for number in numbers[name].tolist()]
        values = _literals(original, variable, news.index.to_numpy())
        olds = [
            OldValue(value, [cells[field] for field in notation.fields])
            for value, (_, cells) in zip(values, found, strict=True)
        ]
        written = new_cells(variable, notation, samples, olds, news.tolist())
        edits += [
            FieldEdit((line, field), cells[field], new)
            for (line, cells), parts in zip(found, written, strict=True)
            for field, new in zip(notation.fields, parts, strict=True)
            if new.text != cells[field]
        ]
    return edits


def _shows_no_mark(values: np.ndarray, texts: list[str]) -> bool:
    """Plain whole numbers leave the decimal mark to the file's other columns."""
    return not (np.nan_to_num(values.astype(float)) % 1).any() and not set("".join(texts)) & {*".,"}


def _is_formula(text: str) -> bool:
    return bool(FORMULA_START.match(text)) and not HARMLESS.fullmatch(text)


def _patched_text(sheet: Sheet, content: bytes, texts: Mapping[tuple[int, int], str]) -> bytes:
    suffix, settings = sheet.path.suffix.lower(), sheet.settings
    if suffix in PACKERS:
        with UNPACKERS[suffix](BytesIO(content)) as stream:
            content = stream.read()
    content = patched_csv(content, settings.encoding, str(settings.separator), texts)
    return PACKERS[suffix](content) if suffix in PACKERS else content
