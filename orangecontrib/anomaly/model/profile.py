"""A summary of a table's columns, small enough to keep with a model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from Orange.data import Table

from ..columns.encoding.categories import Categories
from ..columns.encoding.encoder import Encoder
from ..columns.encoding.preparation import Preparation
from ..columns.encoding.times import Times
from ..columns.reading import Column, fetch
from ..estimators.progress import checkpoint

SAMPLE_ROWS = 20_000
LEVELS = (np.arange(100) + 0.5) / 100


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    rows: int
    # Counts of rows. New values are those that training saw once, or for new data never.
    blank: int
    zero: int
    new: int
    # Quantiles of the numbers other than 0, which a change of units leaves as it is.
    knots: np.ndarray

    @classmethod
    def of(
        cls,
        encoder: Encoder,
        column: Column,
        in_training: bool,
        currencies: np.ndarray | None = None,
    ) -> Self:
        name, rows = column[0].name, len(column[1])
        if isinstance(encoder, Categories):
            codes = encoder.read(column)
            new = codes == len(encoder.levels)
            if in_training:
                new |= np.isin(codes, np.flatnonzero(encoder.counts == 1))
            return cls(name, rows, int(np.isnan(codes).sum()), 0, int(new.sum()), np.empty(0))
        values = np.clip(encoder.read(column), -1e150, 1e150)
        # Another mix of currencies is no change in the amounts.
        sizes = values / encoder.units_for(currencies)
        others = np.sort(sizes[np.abs(sizes) > 0])
        knots = others[(LEVELS * len(others)).astype(int)] if len(others) else others
        blank, zero = int(np.isnan(values).sum()), int((values == 0).sum())
        return cls(name, rows, blank, zero, 0, knots[:0] if isinstance(encoder, Times) else knots)

    @property
    def filled(self) -> int:
        return self.rows - self.blank

    @property
    def numbers(self) -> int:
        """How many the knots stand for."""
        return self.filled - self.zero if len(self.knots) else 0

    def __add__(self, other: Self) -> "ColumnProfile":
        knots = np.r_[self.knots, other.knots]
        if len(knots) > len(LEVELS):
            order = np.argsort(knots)
            below = np.cumsum(np.repeat([self.numbers, other.numbers], len(LEVELS))[order])
            knots = knots[order][np.searchsorted(below, LEVELS * below[-1])]
        counts = (getattr(self, n) + getattr(other, n) for n in ("rows", "blank", "zero", "new"))
        return ColumnProfile(self.name, *counts, knots=knots)  # type: ignore[misc]


@dataclass(frozen=True)
class Profile:
    columns: tuple[ColumnProfile, ...]
    # For a training table: quantiles of its scores.
    scores: np.ndarray | None = None
    # False if the counts of blanks and zeros are not known.
    counts_gaps: bool = True
    # For a training table: the columns that the model could not use, each with the cause.
    lost: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, preparation: Preparation, table: Table, in_training: bool = False) -> Self:
        if len(table) > SAMPLE_ROWS:
            table = table[np.random.default_rng(0).choice(len(table), SAMPLE_ROWS, replace=False)]
        encoders, columns = preparation.readers, []
        currencies = preparation.currency_codes(table)
        for encoder, column in zip(
            encoders, fetch(table, [e.variable for e in encoders]), strict=True
        ):
            checkpoint()
            columns.append(ColumnProfile.of(encoder, column, in_training, currencies))
        return cls(tuple(columns))

    def with_scores(self, scores: np.ndarray) -> Self:
        return replace(self, scores=np.nanquantile(scores, LEVELS, method="nearest"))

    def __add__(self, other: Self) -> "Profile":
        return Profile(tuple(a + b for a, b in zip(self.columns, other.columns, strict=True)))
