"""Input files as streams of partitions."""

import csv
import glob
import io
import lzma
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from ..columns.parsing.placeholders import BLANKS
from ..estimators.checks import DataError
from .headers import column_names
from .text import TAB_SUFFIXES, Dialect, may_hold
from .workbook import WORKBOOK_SUFFIXES, WorkbookInput, is_lock_file

PARTITION_BYTES = 2**22
PARTITION_CELLS = 500_000
PARQUET_SUFFIXES = (".parquet", ".pq")
OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".zip", ".pkl", ".pkcls")

# Rows, and the share of their file that has been read with them.
Partitions = Iterator[tuple[pa.RecordBatch, float]]


def _plain(kind: pa.DataType) -> pa.DataType:
    """Many of Arrow's kernels do not take views."""
    return {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}.get(kind, kind)


class WholeLineEnds(io.RawIOBase):
    """Text as UTF-8, in blocks that never end in CR. Arrow would drop the LF after one."""

    def __init__(self, text: io.TextIOBase) -> None:
        self._text, self._held = text, b""

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        held = self._held + self._text.read(max(size - len(self._held), 1)).encode()
        block = held[:size]
        block = block[:-1] if len(block) == size and block.endswith(b"\r") else block
        self._held = held[len(block) :]
        return block


class ParquetInput:
    """A Parquet file, whose columns keep their types."""

    blanks = tuple(BLANKS)

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            stored = pq.read_schema(path)
        except (pa.ArrowException, OSError) as error:
            raise self._unreadable(error) from None
        self.header = stored.names
        self.schema = pa.schema(
            zip(column_names(self.header), map(_plain, stored.types), strict=True)
        )
        self.top, self.header_rows = [self.header], 1

    def partitions(self) -> Partitions:
        done = 0
        try:
            # Buffered reads keep a huge row group out of memory.
            with pq.ParquetFile(self.path, buffer_size=2**16, pre_buffer=False) as file:
                for rows in file.iter_batches(max(PARTITION_CELLS // len(self.schema), 1)):
                    done += len(rows)
                    yield (
                        rows.rename_columns(self.schema.names).cast(self.schema),
                        done / file.metadata.num_rows,
                    )
        except (pa.ArrowException, OSError) as error:
            raise self._unreadable(error) from None

    def _unreadable(self, error: Exception) -> DataError:
        return DataError(f"{self.path} cannot be read as Parquet: {error}")


class CsvInput:
    """A CSV file. Cells are read as text, so that codes such as 007 come out as they went in."""

    blanks = tuple(BLANKS)

    def __init__(self, path: Path, dialect: Dialect) -> None:
        self.path, self.dialect = path, dialect
        with closing(self._records(strict=False)) as records:
            self.top = [cells for _, cells in islice(records, 3)]
        if not self.top:
            raise DataError(f"{path} is empty: it has not even a header.")
        self.header, self.header_rows = self.top[0], 1
        self.schema = pa.schema((name, pa.string()) for name in column_names(self.header))

    def partitions(self) -> Partitions:
        size, skip, checked = self.path.stat().st_size, self.header_rows, False
        try:
            with self._text() as text, self._reader(text) as reader:
                for number, rows in enumerate(reader, 1):
                    # Arrow lets a stray quote swallow the rows after it, without complaint.
                    if not checked and any(may_hold(column, "\r\n") for column in rows.columns):
                        self._check_lines()
                        checked = True
                    yield rows[skip:], min(number * PARTITION_BYTES / size, 1)
                    skip = max(skip - len(rows), 0)
        except (pa.ArrowException, UnicodeError, EOFError, lzma.LZMAError) as error:
            self._check_lines()
            raise DataError(f"{self.path} cannot be read as CSV: {error}") from None

    def _text(self) -> io.TextIOWrapper:
        codec = "utf-8-sig" if self.dialect.encoding == "utf-8" else self.dialect.encoding
        stream = lzma.open(self.path) if self.path.suffix == ".xz" else pa.input_stream(self.path)  # noqa: SIM115
        return io.TextIOWrapper(stream, codec, newline="")

    def _reader(self, text: io.TextIOWrapper) -> pa.RecordBatchReader:
        return pyarrow.csv.open_csv(
            WholeLineEnds(text),
            pyarrow.csv.ReadOptions(
                column_names=self.schema.names,
                block_size=PARTITION_BYTES,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.separator,
                newlines_in_values=True,
                invalid_row_handler=lambda row: "error" if row.text.strip(" ") else "skip",
            ),
            pyarrow.csv.ConvertOptions(column_types=self.schema),
        )

    def _check_lines(self) -> None:
        """A slower and stricter reading, which can name the line at fault."""
        for line, cells in self._records(strict=True):
            if len(cells) != len(self.header):
                raise DataError(
                    f"{self.path}, line {line:,}: the header has {len(self.header)} cells and this "
                    f"line has {len(cells)}. Correct the line, or check --separator."
                )

    def _records(self, strict: bool) -> Generator[tuple[int, list[str]], None, None]:
        encoding = self.dialect.encoding
        csv.field_size_limit(max(csv.field_size_limit(), PARTITION_BYTES))
        with self._text() as file:
            reader, line = csv.reader(file, delimiter=self.dialect.separator, strict=strict), 1
            try:
                for cells in reader:
                    if len(cells) > 1 or "".join(cells).strip(" "):
                        yield line, cells
                    line = reader.line_num + 1
            except UnicodeError:
                raise DataError(
                    f"{self.path} is not {encoding} text. Name its encoding with --encoding, "
                    "such as cp1252 or utf-16."
                ) from None
            except csv.Error as error:
                raise DataError(
                    f"{self.path}, line {line:,}: a quotation mark is not closed properly "
                    f"({error}). Correct the line."
                ) from None
            except (OSError, EOFError, lzma.LZMAError) as error:
                raise DataError(f"{self.path} cannot be read: {error}") from None


Input = CsvInput | ParquetInput | WorkbookInput


def open_inputs(names: list[str], dialect: Dialect) -> list[Input]:
    # Windows shells leave wildcards to the program.
    found = [[name] if Path(name).exists() else sorted(glob.glob(name)) or [name] for name in names]
    paths = [Path(name) for matches in found for name in matches]
    tables = [path for path in paths if not is_lock_file(path)]
    if not tables:
        raise DataError(f"{paths[0]} is Excel's lock on an open workbook. Name the workbook.")
    return [_open(path, dialect) for path in tables]


def _open(path: Path, dialect: Dialect) -> Input:
    if path.is_dir():
        raise DataError(f"{path} is a folder. Name its files, as in {path / '*.parquet'}.")
    if not path.is_file():
        raise DataError(f"{path}: there is no such file.")
    if path.suffix.lower() in OTHER_FORMATS:
        raise DataError(f"{path} is not CSV, xlsx or Parquet. Save the table in one of those.")
    suffix = path.suffix.lower()
    if suffix in PARQUET_SUFFIXES:
        return ParquetInput(path)
    if suffix in WORKBOOK_SUFFIXES:
        return WorkbookInput(path, dialect.decimal)
    source = CsvInput(path, dialect)
    if dialect.chosen_separator:
        return source
    first = source.header[0]
    if suffix in TAB_SUFFIXES and "\t" in first:
        return CsvInput(path, dialect.with_tabs())
    # A header with no commas shows its separator.
    separator = max("\t;|", key=first.count)
    if len(source.header) == 1 and separator in first:
        return CsvInput(path, replace(dialect, chosen_separator=separator))
    return source
