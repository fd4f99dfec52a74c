"""Writing the output so that it appears whole or not at all, and replaces nothing."""

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..estimators.base import DataError
from .inputs import PARQUET_SUFFIXES
from .text import Dialect, csv_lines

CSV_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")


def is_csv(path: Path) -> bool:
    return path.suffix.lower() in CSV_SUFFIXES


def check_output(path: Path) -> None:
    if path.suffix.lower() not in CSV_SUFFIXES + PARQUET_SUFFIXES:
        raise DataError(f"{path}: the output's name must end in .csv or .parquet.")
    if os.path.lexists(path):
        raise DataError(f"{path} exists already. Remove it, or choose another name.")
    if not path.parent.is_dir():
        raise DataError(f"{path}: there is no folder {path.parent}.")


@contextmanager
def writing(path: Path, schema: pa.Schema, dialect: Dialect) -> Iterator[Callable[[Any], object]]:
    """Gives a function that appends a partition's content."""
    with _appearing_at(path) as partial:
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


@contextmanager
def _appearing_at(path: Path) -> Iterator[Path]:
    partial = path.with_name(f".orange-anomaly-{uuid.uuid4().hex}.partial")
    try:
        partial.touch(exist_ok=False)
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror}.") from None
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        try:
            # Unlike a rename, a link fails if another run has taken the name meanwhile.
            os.link(partial, path)
        except OSError:
            # It also fails on file systems without links.
            check_output(path)
            partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)
