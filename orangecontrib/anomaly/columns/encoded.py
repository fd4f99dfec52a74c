"""What an encoder makes of one column."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from Orange.data import Variable

from .reading import Column


@dataclass(frozen=True)
class Encoded:
    matrix: np.ndarray
    # 0 for a value within what training saw; from 1 up, the row outranks all ordinary rows.
    novelty: np.ndarray
    blank: np.ndarray
    # One number a row, unknown for a blank: a standardised number, a category's code or a time.
    cells: np.ndarray


class Encoder(Protocol):
    @property
    def variable(self) -> Variable: ...

    @property
    def width(self) -> int: ...

    def encode(self, column: Column) -> Encoded: ...

    def describe(self, column: Column) -> tuple[str | None, str]:
        """For a one-row column: a word for how it is unusual, if it is, and the comparison."""
