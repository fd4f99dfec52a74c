"""Checks that give no feature, but notice a row that breaks what held in all training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Protocol, Self

import numpy as np
from Orange.data import Table, Variable

from ..derived import revealed
from ..lookup import fetch, find, sources
from ..parsing.canonical import canonical
from .categories import hidden_label, level_codes, value_spelling
from .comparison import NEW, CellComparison
from .encoder import Encoder

# In SD. A copy in other units differs by rounding.
ROUNDING = 1e-5
# In a handful of rows, two columns can agree by chance.
FEWEST_ROWS = 10
# Stands for a blank in a fingerprint, being no code and hardly any number.
BLANK_CELL, PROBE_ROWS = np.pi, 1024


class Safeguard(Protocol):
    """A check of one column, which adds nothing to the matrix but can make a row novel."""

    @property
    def variable(self) -> Variable: ...

    @property
    def copy_of(self) -> str:
        """The name of the column that it must agree with, if there is one."""

    @property
    def encoders(self) -> tuple[Encoder, ...]:
        """Those that it reads a table with, its own column's first."""

    def with_encoders(self, changed: Callable[[Encoder], Encoder]) -> Self:
        """With a function applied to each of its `encoders`."""

    def novelty(self, table: Table) -> np.ndarray: ...

    def comparison(self, row: Table) -> CellComparison:
        """What is wrong with a one-row table that it finds novel."""


@dataclass(frozen=True)
class Twin:
    """A column that said the same as an earlier one, perhaps in other units or words."""

    encoder: Encoder
    original: Encoder
    # For categories: the original's code for each of the twin's, and for a new value.
    matches: np.ndarray | None = None

    @classmethod
    def of(cls, encoder: Encoder, original: Encoder, tables: list[Table]) -> Self:
        if not (count := len(encoder.categories)):
            return cls(encoder, original)
        copy, other = np.hstack([cls(encoder, original).both_cells(table) for table in tables])
        matches = np.full(count + 1, float(count))
        matches[copy[~np.isnan(copy)].astype(int)] = other[~np.isnan(copy)]
        return cls(encoder, original, matches)

    @property
    def variable(self) -> Variable:
        return self.encoder.variable

    @property
    def copy_of(self) -> str:
        return self.original.variable.name

    @property
    def encoders(self) -> tuple[Encoder, ...]:
        return self.encoder, self.original

    def with_encoders(self, changed: Callable[[Encoder], Encoder]) -> Self:
        return replace(self, encoder=changed(self.encoder), original=changed(self.original))

    def both_cells(self, table: Table) -> list[np.ndarray]:
        columns = fetch(table, [encoder.variable for encoder in self.encoders])
        return [e.encode(column).cells for e, column in zip(self.encoders, columns, strict=True)]

    def novelty(self, table: Table) -> np.ndarray:
        copy, other = self.both_cells(table)
        if self.matches is not None:
            expected = np.where(
                np.isnan(copy), np.nan, self.matches[np.nan_to_num(copy).astype(int)]
            )
            return (np.abs(expected - other) > 0).astype(float)
        gap = np.nan_to_num(np.abs(copy - other))
        return (gap > ROUNDING) * (1 + gap)

    def comparison(self, row: Table) -> CellComparison:
        columns = fetch(row, [encoder.variable for encoder in self.encoders])
        value, original = (value_spelling(variable, values[0]) for variable, values in columns)
        return CellComparison(value, original, word="Mismatched")


def fingerprint(encoder: Encoder, cells: np.ndarray) -> bytes | None:
    """Equal for columns that say the same; None for one that says too little to tell."""
    if (pattern := encoder.pattern(cells, FEWEST_ROWS)) is None:
        return None
    # A row's random weight is a product of two, so that a million rows need few draws.
    tamed = np.nan_to_num(np.clip(pattern, -1e6, 1e6), nan=BLANK_CELL)
    folded = np.pad(tamed, (0, -len(tamed) % PROBE_ROWS)).reshape(-1, PROBE_ROWS)
    rng = np.random.default_rng(0)
    summed = rng.normal(size=len(folded)) @ folded @ rng.normal(size=(PROBE_ROWS, 2))
    return encoder.role.encode() + summed.astype(np.float32).tobytes()


@dataclass(frozen=True)
class Origin:
    """A column of categories that features are derived from. Orange blanks its new values."""

    variable: Variable
    levels: tuple[str, ...]
    unseen_novelty: float
    # With a salt, the levels are digests.
    salt: str = ""
    copy_of: ClassVar[str] = ""
    encoders: ClassVar[tuple[Encoder, ...]] = ()

    @classmethod
    def behind(cls, features: list[Variable], rows: int) -> list[Self]:
        derived = [variable for variable in features if variable.compute_value is not None]
        # A table may also come with its values renamed already.
        renamed = {variable.name: variable.values for variable in derived if variable.is_discrete}
        origins = dict.fromkeys(origin for variable in derived for origin in sources(variable))
        return [
            cls(
                var,
                tuple(dict.fromkeys(map(canonical, (*var.values, *renamed.get(var.name, ()))))),
                min(1, rows / len(var.values) / 10),
            )
            for var in origins
            if var.is_discrete and var.values and var not in features
        ]

    def concealed(self, salt: str) -> Self:
        """For saving, with the salt of the steps, whose digests are then no new values."""
        if self.salt:
            return self
        return replace(self, salt=salt, levels=tuple(hidden_label(salt, v) for v in self.levels))

    def novelty(self, table: Table) -> np.ndarray:
        found = find(table.domain, self.variable.name)
        if found is None or (found.compute_value is not None and not found.is_discrete):
            return np.zeros(len(table))
        codes = level_codes(self.levels, (found, table.get_column(found)), self.salt)
        return (codes == len(self.levels)) * self.unseen_novelty

    def with_encoders(self, changed: Callable[[Encoder], Encoder]) -> Self:
        return self

    def comparison(self, row: Table) -> CellComparison:
        found = find(row.domain, self.variable.name)
        return CellComparison(found and value_spelling(found, row.get_column(found)[0]), word=NEW)


def named_by(
    table: Table, encoders: tuple[Encoder, ...], safeguards: tuple[Safeguard, ...]
) -> tuple[tuple[Encoder, ...], tuple[Safeguard, ...]]:
    """A saved model conceals names such as "Vendor=Acme". Restores those that the table has."""
    every = [*encoders, *(encoder for guard in safeguards for encoder in guard.encoders)]
    variables = revealed([encoder.variable for encoder in every], table, to_show=True)
    shown = dict(zip(map(id, every), variables, strict=True))

    def named(encoder: Encoder) -> Encoder:
        variable = shown[id(encoder)]
        is_same = variable.name == encoder.variable.name
        return encoder if is_same else replace(encoder, variable=variable)  # type: ignore[type-var]

    return tuple(map(named, encoders)), tuple(guard.with_encoders(named) for guard in safeguards)
