"""What an encoder makes of one column."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from Orange.data import ContinuousVariable, Variable

from ..reading import Column


@dataclass(frozen=True)
class Encoded:
    matrix: np.ndarray
    # 0 for a value within what training saw; from 1 up, the row outranks all ordinary rows.
    novelty: np.ndarray
    blank: np.ndarray
    # One number a row, unknown for a blank: a standardised number, a category's code or a time.
    cells: np.ndarray


class Encoder:
    """Turns one column into numbers, and says what kind of column it is."""

    role: ClassVar[str]
    variable: Variable
    is_money: bool = False
    # For amounts: the name of the column that has their currencies.
    currency: str = ""

    @property
    def width(self) -> int:
        raise NotImplementedError

    @property
    def is_mostly_blank(self) -> bool:
        """Then a blank is the ordinary case, and no gap to fill."""
        return False

    @property
    def is_measured(self) -> bool:
        """Whether the first column of its matrix is a standardised measurement."""
        return False

    @property
    def matrix_variable(self) -> Variable:
        """The column as a feature, which can be no text."""
        variable = self.variable
        return variable if variable.is_continuous else ContinuousVariable(variable.name)

    def read(self, column: Column) -> np.ndarray:
        """Numbers in the user's units, seconds, or the codes of categories."""
        raise NotImplementedError

    def encode(self, column: Column) -> Encoded:
        raise NotImplementedError

    def units_for(self, currencies: np.ndarray | None) -> np.ndarray | float:
        """What each row's value is measured against, given the code of its currency."""
        return 1.0

    def encode_in(self, column: Column, currencies: np.ndarray | None) -> Encoded:
        return self.encode(column)
