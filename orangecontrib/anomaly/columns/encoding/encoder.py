"""The interface of the encoders, through which all other code learns what a column is."""

from dataclasses import dataclass, field
from enum import Enum
from typing import ClassVar, Self

import numpy as np
from Orange.data import ContinuousVariable, Table, Variable

from ..parsing.texts import Column
from .comparison import CellComparison, CellValue


@dataclass(frozen=True)
class EncodedColumn:
    """What an encoder makes of a column. Each array has a row for each row of the table."""

    matrix: np.ndarray
    # 0 for a value within what training saw; from 1 up, the row outranks all ordinary rows.
    novelty: np.ndarray
    blank: np.ndarray
    # One number a row, unknown for a blank: a standardised number, a category's code or a time.
    cells: np.ndarray


@dataclass(frozen=True)
class ValueSummary:
    """What shows whether a column has drifted: counts of rows, and its quantities."""

    blank: int
    zero: int = 0
    new: int = 0
    quantities: np.ndarray = field(default_factory=lambda: np.empty(0))


class Aspect(Enum):
    """A property of a value that gets a column of its own, with its number of categories."""

    HOUR = 24
    WEEKDAY = 7
    HOUR_OF_WEEK = 168
    DAY_OF_MONTH = 31
    SIGN = 2
    DELAY = 0


class Encoder:
    """Turns one column into numbers, and compares its values with what is expected of them.

    The defaults are those of a column with no scale, categories, currency or aspects.
    """

    # What it is.

    role: ClassVar[str]
    variable: Variable
    is_money: bool = False
    # For amounts: the name of the column that has their currencies.
    currency: str = ""
    # For numbers that came as text: the decimal mark.
    mark: str | None = None
    # The values that stand for "unknown".
    fillers: tuple[float, ...] = ()

    @property
    def width(self) -> int:
        """The number of columns that it adds to the matrix."""
        raise NotImplementedError

    @property
    def is_mostly_blank(self) -> bool:
        """Whether a blank is the ordinary case, and so no gap to fill."""
        return False

    @property
    def is_measured(self) -> bool:
        """Whether the first column of its matrix is a standardised measurement."""
        return False

    @property
    def compares_by_ratio(self) -> bool:
        return False

    @property
    def categories(self) -> tuple[str, ...]:
        """What its codes stand for, if its cells are codes."""
        return ()

    @property
    def mixed_units(self) -> tuple[float, ...]:
        """Each currency's typical size, if training had amounts in several."""
        return ()

    @property
    def follows(self) -> str:
        """The name of the column whose dates usually come shortly before its own, if any."""
        return ""

    def remarks(self, why: str) -> list[str]:
        """For the Columns tab: `why` the column is used, and what fitting found out about it."""
        return [why, "mostly blank, so a value is unusual"] if self.is_mostly_blank else [why]

    # Reading and encoding.

    def read(self, column: Column) -> np.ndarray:
        """Numbers in the user's units, seconds, or the codes of categories."""
        raise NotImplementedError

    def encode(self, column: Column) -> EncodedColumn:
        raise NotImplementedError

    def units_for(self, currencies: np.ndarray | None) -> np.ndarray | float:
        """What each row's value is measured against, given the code of its currency."""
        return 1.0

    def encode_in(self, column: Column, currencies: np.ndarray | None) -> EncodedColumn:
        """As `encode`, given the code of each row's currency."""
        return self.encode(column)

    def standard(self, values: np.ndarray) -> np.ndarray:
        """From what `read` gives to the scale on which values are compared."""
        return values

    def restored(self, standard: np.ndarray) -> np.ndarray:
        """The inverse of `standard`."""
        return standard

    @property
    def middle(self) -> float:
        """The training rows' median in the user's units; unknown unless they are quantities."""
        return np.nan

    @property
    def matrix_variable(self) -> Variable:
        """The column as a feature of an Orange domain, which cannot be a text."""
        variable = self.variable
        return variable if variable.is_continuous else ContinuousVariable(variable.name)

    def matrix_values(self, column: Column) -> np.ndarray:
        """The column as values of `matrix_variable`."""
        return self.read(column)

    def summary(
        self, column: Column, in_training: bool, currencies: np.ndarray | None
    ) -> ValueSummary:
        values = self.read(column)
        return ValueSummary(int(np.isnan(values).sum()), int((values == 0).sum()))

    def pattern(self, cells: np.ndarray, fewest: int) -> np.ndarray | None:
        """The cells in a form that a copy in other units or words shares.

        None if that would rest on less than the `fewest` rows, and so might agree by chance.
        """
        filled = cells[~np.isnan(cells)]
        return cells if len(filled) >= fewest and np.ptp(filled) else None

    def with_typical(self, standard: np.ndarray) -> Self:
        """With these two ends, from the first column of its matrix, as its typical range."""
        return self

    def revealed_by(self, table: Table) -> Self:
        """With the spellings of those concealed values that the table has."""
        return self

    # For the model that predicts each cell from the rest of its row.

    @property
    def aspects(self) -> tuple[Aspect, ...]:
        """Those that get a column beside the value's. Saved models rely on their order."""
        return ()

    def aspect_cells(
        self, aspect: Aspect | None, cells: np.ndarray, starts: np.ndarray
    ) -> np.ndarray:
        """The column of an aspect or, for None, of the value.

        `starts` are the cells of the column that it `follows`.
        """
        return cells

    def group_name(
        self, aspect: Aspect | None, code: int, bounds: np.ndarray | None, unit: float
    ) -> str:
        """Names the rows that share a category's `code`, or lie between two standard `bounds`."""
        raise NotImplementedError

    # For reasons.

    def shown(self, column: Column, row: int, number: float) -> float | str | None:
        """A filled cell as a reason shows it. `number` is what `read` gives for it."""
        raise NotImplementedError

    def beside_typical(self, cell: CellValue) -> CellComparison:
        """Compares a value with the normal rows as a whole."""
        return CellComparison(cell.shown)

    def beside_guess(
        self, cell: CellValue, aspect: Aspect | None, guess: float, margin: float
    ) -> CellComparison:
        """Compares a value, or an aspect of it, with a guess from the rest of its row."""
        return CellComparison(cell.shown)

    def beside_peers(
        self, cell: CellValue, usual: np.ndarray, guess: float | None
    ) -> CellComparison:
        """Compares a value with what a `Grouping` holds as `usual` for the row's group."""
        return CellComparison(cell.shown)

    def peer_values(self, cells: np.ndarray, value: float | str | None, unit: float) -> np.ndarray:
        """Other rows' cells, in the form in which they are plotted beside a row's `value`."""
        return cells
