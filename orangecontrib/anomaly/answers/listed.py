"""The rows that answers have added to the flagged ones, which stay so until they are judged.

The first ranking's flags can be worked out again, but these could go with the next answer. So that
answer notes them, as one salted hash for each row's values in the teaching columns.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import Table

from ..columns.digests import digest
from ..columns.reading import all_variables, as_labels
from .records import Answer

KEY = np.dtype("<u8")


@dataclass(frozen=True)
class Listed:
    table: Table
    columns: Collection[str]
    salt: str
    # Names the threshold's setting. With another, the analyst has asked for another list.
    rule: str = ""

    @cached_property
    def keys(self) -> np.ndarray:
        table, seed = self.table, np.uint64(int(digest(self.salt, self.rule), 16))
        keys, variables = np.full(len(table), seed), all_variables(table.domain)
        if sp.issparse(table.X):
            variables, sums = table.domain.metas, table.X @ np.cos(np.arange(table.X.shape[1]))
            keys += _mixed(pd.util.hash_array(sums) ^ seed)
        for variable in (var for var in variables if var.name in self.columns):
            values = table.get_column(variable)
            if variable.is_continuous:
                cells = np.nan_to_num(values.astype(float) + 0.0, nan=np.pi)
            else:
                labels = as_labels(variable, values)
                cells = np.append(pd.util.hash_array(labels.categories.to_numpy()), np.uint64(0))
                cells = cells[labels.codes]
            name = np.uint64(int(digest(self.salt, variable.name), 16))
            keys += _mixed(_mixed(cells) ^ name ^ seed)
        return keys

    def rows(self, answers: Iterable[Answer]) -> np.ndarray:
        """A mask of the rows that these answers noted."""
        if not (noted := "".join(answer.get("listed", "") for answer in answers)):
            return np.zeros(len(self.table), bool)
        return np.isin(self.keys, np.frombuffer(bytes.fromhex(noted), KEY))

    def note(self, rows: np.ndarray) -> str:
        """For a mask of rows."""
        return np.unique(self.keys[rows]).astype(KEY).tobytes().hex() if rows.any() else ""


def _mixed(numbers: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(numbers)
