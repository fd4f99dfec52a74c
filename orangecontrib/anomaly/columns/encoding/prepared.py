"""A table's rows as numbers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse as sp
from Orange.data import Table

from .encoder import Encoder


@dataclass(frozen=True)
class PreparedRows:
    """A table's rows as a preparation encodes them, with all that scorers read."""

    encoders: tuple[Encoder, ...]
    X: np.ndarray
    # One column for each of the preparation's names.
    novelty: sp.csr_matrix
    # The share of each row's values that are missing, in the columns that are usually filled.
    blanks: np.ndarray
    empty: np.ndarray
    # One column an encoder, or none unless asked for.
    cells: np.ndarray
    # Where these rows came from, for scorers that read text or a row's neighbours.
    table: Table
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.X)

    def where(self, chosen: np.ndarray) -> Self:
        """The rows that a mask marks."""
        if chosen.all():
            return self
        names = "X", "novelty", "blanks", "empty", "cells", "rows"
        return replace(self, **{name: vars(self)[name][chosen] for name in names})

    def notes(self) -> list[str]:
        notes = []
        if empty := np.count_nonzero(self.empty):
            notes.append(f"Rows with no values, and so with an unknown score: {empty:,}.")
        if gappy := np.count_nonzero((self.blanks > 0) & ~self.empty):
            notes.append(
                f"Rows with missing values, which are estimated from their other values: "
                f"{gappy:,}. (Orange reads 'inf' in a file as missing.)"
            )
        if thin := np.count_nonzero((self.blanks > 0.5) & ~self.empty):
            notes.append(
                f"Rows with most of their values blank, whose scores say little: {thin:,}."
            )
        return notes
