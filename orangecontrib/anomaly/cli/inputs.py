"""Input files as streams of partitions."""

import glob
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..estimators.checks import DataError
from ..files import Note, ReadSettings
from ..files.layout import column_names
from ..files.sheet import Sheet
from ..files.workbooks import is_lock_file
from .console import inform, warn

PARTITION_CELLS = 500_000
PARQUET_SUFFIXES = (".parquet", ".pq")

# Rows, and the share of their file that has been read with them.
Partitions = Iterator[tuple[pa.RecordBatch, float]]


def _plain(kind: pa.DataType) -> pa.DataType:
    """Many of Arrow's kernels do not take views."""
    return {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}.get(kind, kind)


class ParquetInput:
    """A Parquet file, whose columns keep their types."""

    sheet = None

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


class SheetInput:
    """A CSV file or a workbook, with the rows and cells that Import Spreadsheet finds in it."""

    def __init__(self, path: Path, settings: ReadSettings) -> None:
        self.path, self.sheet = path, Sheet(path, settings)
        if self.sheet.question:
            raise self.sheet.question.error(path)
        self.header = [heading.written for heading in self.sheet.layout.headings]
        self.schema = pa.schema((name, pa.string()) for name in self.sheet.names)

    def partitions(self) -> Partitions:
        for batch in self.sheet.batches(PARTITION_CELLS):
            columns = [pa.array(cells, pa.string()) for cells in batch.T]
            yield pa.record_batch(columns, self.schema), self.sheet.file.share_read()


Input = SheetInput | ParquetInput


def tell(path: Path, note: Note) -> None:
    (warn if note.is_warning else inform)(f"{path}: {note.text}")


def open_inputs(names: list[str], settings: ReadSettings) -> list[Input]:
    # Windows shells leave wildcards to the program.
    found = [[name] if Path(name).exists() else sorted(glob.glob(name)) or [name] for name in names]
    paths = [Path(name) for matches in found for name in matches]
    return [
        ParquetInput(path)
        if path.suffix.lower() in PARQUET_SUFFIXES and path.is_file()
        else SheetInput(path, settings)
        for path in [path for path in paths if not is_lock_file(path)] or paths
    ]
