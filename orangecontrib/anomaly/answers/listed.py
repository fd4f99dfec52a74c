"""The rows that answers have added to the flagged ones, which stay so until they are judged.

The first ranking's flags can be worked out again, but these could go with the next answer. So that
answer notes them, as the `row_keys` of their values in the columns that teach the model.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pandas.util import hash_array

from ..columns.digests import text_keys
from .finder import RowFinder
from .records import Answer

KEY = np.dtype("<u8")


@dataclass(frozen=True)
class ListedRows:
    """Writes and reads the `listed` entry of answers, for the rows of one table."""

    finder: RowFinder
    columns: Collection[str]
    salt: str
    # Names the threshold's setting. With another, the analyst has asked for another list.
    rule: str = ""

    @cached_property
    def keys(self) -> np.ndarray:
        keys = self.finder.row_keys(self.columns, self.salt)
        return hash_array(keys ^ text_keys(self.salt, [self.rule]))

    def rows(self, answers: Iterable[Answer]) -> np.ndarray:
        """A mask of the rows that these answers noted."""
        if not (noted := "".join(answer.get("listed", "") for answer in answers)):
            return np.zeros(len(self.finder.table), bool)
        return np.isin(self.keys, np.frombuffer(bytes.fromhex(noted), KEY))

    def note(self, rows: np.ndarray) -> str:
        """The `listed` entry for a mask of rows."""
        return np.unique(self.keys[rows]).astype(KEY).tobytes().hex() if rows.any() else ""
