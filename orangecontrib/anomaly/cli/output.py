"""Writing the scored rows."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..estimators.checks import DataError
from ..files.writing import appearing_at, check_new
from .inputs import PARQUET_SUFFIXES
from .text import Dialect, csv_lines

CSV_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")


def is_csv(path: Path) -> bool:
    return path.suffix.lower() in CSV_SUFFIXES


def check_output(path: Path) -> None:
    if path.suffix.lower() not in CSV_SUFFIXES + PARQUET_SUFFIXES:
        raise DataError(f"{path}: the output's name must end in .csv or .parquet.")
    check_new(path)


@contextmanager
def writing(path: Path, schema: pa.Schema, dialect: Dialect) -> Iterator[Callable[[Any], object]]:
    """Gives a function that appends a partition's content."""
    with appearing_at(path) as partial:
        if not is_csv(path):
            with pq.ParquetWriter(partial, schema) as writer:
                yield lambda rows: len(rows) and writer.write_batch(rows)
            return
        try:
            with partial.open("w", encoding=dialect.encoding, newline="") as file:
                file.write(csv_lines([pa.array([name]) for name in schema.names], dialect))
                yield file.write
        except UnicodeEncodeError as error:
            raise DataError(
                f"{path}: {dialect.encoding} has no {error.object[error.start]!r}. "
                "Write Parquet, or use --encoding utf-8."
            ) from None
