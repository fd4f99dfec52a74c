"""How large a file may be. A small packed file can unpack to more than any memory holds."""

from pathlib import Path

from .messages import ReadError

MOST_BYTES = 2**30
MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 5_000_000, 16_384, 50_000_000
# Real tables shrink far less in packing. Below `HARMLESS_BYTES`, it does not matter.
MOST_SHRINKING, HARMLESS_BYTES = 200, 2**27
# In characters.
LONGEST_LINE = 2**22


def check_unpacked(path: Path, size: int) -> None:
    most = min(max(MOST_SHRINKING * path.stat().st_size, HARMLESS_BYTES), MOST_BYTES)
    if size > most:
        raise too_large(path, f"{most // 2**20:,} MB, unpacked")


def check_shape(path: Path, rows: int, columns: int) -> None:
    for count, most, what in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise too_large(path, f"{most:,} {what}")


def too_large(path: Path, limit: str) -> ReadError:
    return ReadError(
        f"{path} is too large: it has more than {limit}. Split it into smaller files. "
        "The orange-anomaly command scores CSV files with any number of rows."
    )
