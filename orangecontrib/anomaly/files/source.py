"""The file that a table came from, and the way from the table's cells back to the file's."""

import hashlib
import json
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from Orange.data import Table

from ..estimators.progress import checkpoint
from .notation import Notation

# The key in `table.attributes`. It holds JSON: for anything but text, Save Data writes a pickle.
SOURCE = "Source file"
# Row ids mean nothing in another run of Orange, where File may bring a saved record back.
THIS_RUN = uuid.uuid4().hex


def checksum(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**22):
            checkpoint()
            digest.update(block)
    return digest.hexdigest()


@dataclass(frozen=True)
class RowPlaces:
    """Which records of a file are rows of its table.

    Records count from 0 at the top of the file: each row of a sheet, or each result of a
    `csv.reader`, be it a title, a `sep=` line or empty.
    """

    start: int
    count: int
    # The runs of records after `start` that were left out: the row that follows, and the length.
    gaps: list[list[int]]

    @classmethod
    def of(cls, start: int, count: int, skipped: list[int]) -> Self:
        rows_before = np.sort(np.array(skipped, int)) - start - np.arange(len(skipped))
        return cls(start, count, np.transpose(np.unique(rows_before, return_counts=True)).tolist())

    def records(self, rows: np.ndarray) -> np.ndarray:
        following, lengths = np.array(self.gaps, int).reshape(-1, 2).T
        passed = np.append(0, np.cumsum(lengths))[np.searchsorted(following, rows, "right")]
        return np.where((rows >= 0) & (rows < self.count), self.start + rows + passed, -1)


@dataclass(frozen=True)
class Source:
    """A record of how a file was read. It holds names and places, and no values of rows."""

    path: str
    sha256: str
    # The literals of the `ReadSettings` in effect, with the sheet, header row and separator found.
    settings: dict[str, Any]
    # By the variables' names, in the file's order.
    columns: dict[str, Notation]
    rows: RowPlaces
    first_id: int
    run: str = THIS_RUN

    @classmethod
    def of(cls, table: Table) -> Self | None:
        """None if the table came another way."""
        try:
            stored = json.loads(table.attributes[SOURCE])
            stored["columns"] = {name: Notation(**n) for name, n in stored["columns"].items()}
            source = cls(**stored | {"rows": RowPlaces(**stored["rows"])})
        except (KeyError, TypeError, ValueError, AttributeError):
            return None
        is_of_its_rows = not len(table) or (source.records(table.ids) >= 0).any()
        return source if source.run == THIS_RUN and is_of_its_rows else None

    def attach(self, table: Table) -> None:
        table.attributes[SOURCE] = json.dumps(asdict(self))

    def records(self, ids: np.ndarray) -> np.ndarray:
        """The record of each of these row ids, or −1 for a row that is not from the file."""
        return self.rows.records(np.asarray(ids, int) - self.first_id)

    def is_unchanged(self) -> bool:
        try:
            return checksum(Path(self.path)) == self.sha256
        except OSError:
            return False
