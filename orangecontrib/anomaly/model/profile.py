"""A summary of a table's columns, small enough to keep with a model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from Orange.data import Table

from ..columns.encoding.encoder import Encoder
from ..columns.encoding.preparation import Preparation
from ..columns.lookup import fetch
from ..columns.parsing.texts import Column
from ..estimators.progress import checkpoint

SAMPLE_ROWS = 20_000
LEVELS = (np.arange(100) + 0.5) / 100


@dataclass(frozen=True)
class ColumnProfile:
    """One column's counts and quantiles. Those of two parts of a table can be added."""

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
        summary = encoder.summary(column, in_training, currencies)
        others = np.sort(summary.quantities[np.abs(summary.quantities) > 0])
        knots = others[(LEVELS * len(others)).astype(int)] if len(others) else others
        return cls(column[0].name, len(column[1]), summary.blank, summary.zero, summary.new, knots)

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
    """The profiles of all the columns that a model reads, against which drift is measured."""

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
