"""The encoders of release 0.1. Nothing fits them any more, but saved models keep their scores."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Variable

from .categories import described_category, level_codes
from .encoded import Encoded
from .numbers import described_number, standardised
from .reading import Column, as_numbers


@dataclass(frozen=True)
class NumberEncoder:
    """Standardises. A constant column (scale 0) gives no feature, but notices a new value."""

    variable: Variable
    centre: float
    scale: float
    median: float
    # In SD from the centre: where novelty begins.
    reach: float
    # Set once the fit has shown which rows are normal.
    typical: tuple[float, float]

    @property
    def width(self) -> int:
        return int(self.scale > 0)

    def encode(self, column: Column) -> Encoded:
        return standardised(self.read(column), self.centre, self.scale, self.median, self.reach)

    def read(self, column: Column) -> np.ndarray:
        return as_numbers(*column)

    def describe(self, column: Column) -> tuple[str | None, str]:
        return described_number(self.variable, self.read(column)[0], self.typical)


@dataclass(frozen=True)
class CategoryEncoder:
    """A column for each common value, and one for how rare the others are."""

    variable: Variable
    # Canonical spellings, the most frequent first.
    levels: tuple[str, ...]
    # A row for each level, and a last one for values that training did not see.
    vectors: np.ndarray
    unseen_novelty: float
    typical: tuple[str, ...]

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def encode(self, column: Column) -> Encoded:
        codes = level_codes(self.levels, column)
        # Blanks take the commonest value.
        rows = np.nan_to_num(codes).astype(int)
        novelty = (rows == len(self.levels)) * self.unseen_novelty
        return Encoded(self.vectors[rows], novelty, np.isnan(codes), codes)

    def describe(self, column: Column) -> tuple[str | None, str]:
        return described_category(column, self.levels, self.typical)
