"""Input files as streams of partitions.

Arrow cuts the partitions. Dask's CSV reader cuts at any line break, even one inside quotes.
"""

import csv
import glob
import io
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import count, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from Orange.data.io import CSVReader
from Orange.data.util import get_unique_names_duplicates

from ..estimators.checks import DataError
from .text import Dialect, may_hold

PARTITION_BYTES = 2**22
PARTITION_CELLS = 500_000
PARQUET_SUFFIXES = (".parquet", ".pq")
OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".zip", ".pkl", ".pkcls")

# Rows, and the share of their file that has been read with them.
Partitions = Iterator[tuple[pa.RecordBatch, float]]


def column_names(header: list[str]) -> list[str]:
    """Blank and repeated names become what the canvas calls them."""
    numbers = count(1)
    return get_unique_names_duplicates([n.strip() or f"Feature {next(numbers)}" for n in header])


class ParquetInput:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            stored = pq.read_schema(path)
        except (pa.ArrowException, OSError) as error:
            raise self._unreadable(error) from None
        self.header = stored.names
        self.schema = pa.schema(zip(column_names(self.header), stored.types, strict=True))

    def partitions(self) -> Partitions:
        done = 0
        try:
            # Buffered reads keep a huge row group out of memory.
            with pq.ParquetFile(self.path, buffer_size=2**16, pre_buffer=False) as file:
                for rows in file.iter_batches(max(PARTITION_CELLS // len(self.schema), 1)):
                    done += len(rows)
                    yield rows.rename_columns(self.schema.names), done / file.metadata.num_rows
        except (pa.ArrowException, OSError) as error:
            raise self._unreadable(error) from None

    def _unreadable(self, error: Exception) -> DataError:
        return DataError(f"{self.path} cannot be read as Parquet: {error}")


class CsvInput:
    """Every cell is read as text, so that codes such as 007 come out as they went in."""

    def __init__(self, path: Path, dialect: Dialect) -> None:
        self.path, self.dialect = path, dialect
        with closing(self._records(strict=False)) as records:
            top = [cells for _, cells in islice(records, 3)]
        if not top:
            raise DataError(f"{path} is empty: it has not even a header.")
        self.header = top[0]
        # Orange's Save Data writes types and roles below the names.
        self._header_rows = max(len(CSVReader.parse_headers(top)[0]), 1)
        self.schema = pa.schema((name, pa.string()) for name in column_names(self.header))

    def partitions(self) -> Partitions:
        size, skip, checked = self.path.stat().st_size, self._header_rows, False
        try:
            with self._reader() as reader:
                for number, rows in enumerate(reader, 1):
                    # Arrow lets a stray quote swallow the rows after it, without complaint.
                    if not checked and any(may_hold(column, "\r\n") for column in rows.columns):
                        self._check_lines()
                        checked = True
                    yield rows[skip:], min(number * PARTITION_BYTES / size, 1)
                    skip = max(skip - len(rows), 0)
        except (pa.ArrowException, UnicodeError) as error:
            self._check_lines()
            raise DataError(f"{self.path} cannot be read as CSV: {error}") from None

    def _reader(self) -> pa.RecordBatchReader:
        return pyarrow.csv.open_csv(
            self.path,
            pyarrow.csv.ReadOptions(
                column_names=self.schema.names,
                block_size=PARTITION_BYTES,
                encoding=self.dialect.encoding,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(delimiter=self.dialect.separator, newlines_in_values=True),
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
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        csv.field_size_limit(max(csv.field_size_limit(), PARTITION_BYTES))
        with io.TextIOWrapper(pa.input_stream(self.path), codec, newline="") as file:
            reader, line = csv.reader(file, delimiter=self.dialect.separator, strict=strict), 1
            try:
                for cells in reader:
                    if cells:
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
            except OSError as error:
                raise DataError(f"{self.path} cannot be read: {error}") from None


Input = CsvInput | ParquetInput


def open_inputs(names: list[str], dialect: Dialect) -> list[Input]:
    # Windows shells leave wildcards to the program.
    found = [[name] if Path(name).exists() else sorted(glob.glob(name)) or [name] for name in names]
    return [_open(Path(name), dialect) for matches in found for name in matches]


def _open(path: Path, dialect: Dialect) -> Input:
    if path.is_dir():
        raise DataError(f"{path} is a folder. Name its files, as in {path / '*.parquet'}.")
    if not path.is_file():
        raise DataError(f"{path}: there is no such file.")
    if path.suffix.lower() in OTHER_FORMATS:
        raise DataError(f"{path} is neither CSV nor Parquet. Save the table in one of those.")
    is_parquet = path.suffix.lower() in PARQUET_SUFFIXES
    return ParquetInput(path) if is_parquet else CsvInput(path, dialect)
