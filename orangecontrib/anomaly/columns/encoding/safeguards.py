"""Checks that give no feature, but notice a row that breaks what held in all training rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..derived import revealed
from ..reading import canonical, fetch, find, sources
from .categories import Categories, hidden_label, level_codes
from .encoder import Encoder
from .numbers import Numbers

# In SD. A copy in other units differs by rounding.
ROUNDING = 1e-5
# In a handful of rows, two columns can agree by chance.
FEWEST_ROWS = 10
# Stands for a blank in a fingerprint, being no code and hardly any number.
BLANK_CELL, PROBE_ROWS = np.pi, 1024


@dataclass(frozen=True)
class Twin:
    """A column that said the same as an earlier one, perhaps in other units or words."""

    encoder: Numbers | Categories
    original: Numbers | Categories
    # For categories: the original's code for each of the twin's, and for a new value.
    matches: np.ndarray | None = None

    @classmethod
    def of(
        cls, encoder: Numbers | Categories, original: Numbers | Categories, tables: list[Table]
    ) -> Self:
        if isinstance(encoder, Numbers):
            return cls(encoder, original)
        copy, other = np.hstack([cls(encoder, original).both_cells(table) for table in tables])
        matches = np.full(len(encoder.levels) + 1, float(len(encoder.levels)))
        matches[copy[~np.isnan(copy)].astype(int)] = other[~np.isnan(copy)]
        return cls(encoder, original, matches)

    @property
    def variable(self) -> Variable:
        return self.encoder.variable

    def both_cells(self, table: Table) -> list[np.ndarray]:
        encoders = self.encoder, self.original
        columns = fetch(table, [encoder.variable for encoder in encoders])
        return [e.encode(column).cells for e, column in zip(encoders, columns, strict=True)]

    def novelty(self, table: Table) -> np.ndarray:
        copy, other = self.both_cells(table)
        if self.matches is not None:
            expected = np.where(
                np.isnan(copy), np.nan, self.matches[np.nan_to_num(copy).astype(int)]
            )
            return (np.abs(expected - other) > 0).astype(float)
        gap = np.nan_to_num(np.abs(copy - other))
        return (gap > ROUNDING) * (1 + gap)


def fingerprint(encoder: Numbers | Categories, cells: np.ndarray) -> bytes | None:
    """Equal for columns that say the same; None for one that says too little to tell."""
    filled = cells[~np.isnan(cells)]
    if len(filled) < FEWEST_ROWS or not np.ptp(filled):
        return None
    if isinstance(encoder, Categories):
        # Two columns that are all but constant may have their exceptions in the same rows.
        if len(filled) - encoder.counts[0] < FEWEST_ROWS:
            return None
        cells = np.where(np.isnan(cells), np.nan, pd.factorize(cells)[0])
    # A row's random weight is a product of two, so that a million rows need few draws.
    tamed = np.nan_to_num(np.clip(cells, -1e6, 1e6), nan=BLANK_CELL)
    folded = np.pad(tamed, (0, -len(tamed) % PROBE_ROWS)).reshape(-1, PROBE_ROWS)
    rng = np.random.default_rng(0)
    summed = rng.normal(size=len(folded)) @ folded @ rng.normal(size=(PROBE_ROWS, 2))
    return type(encoder).__name__.encode() + summed.astype(np.float32).tobytes()


@dataclass(frozen=True)
class Origin:
    """A column of categories that features are derived from. Orange blanks its new values."""

    variable: Variable
    levels: tuple[str, ...]
    unseen_novelty: float
    # With a salt, the levels are digests.
    salt: str = ""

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


def named_by(
    table: Table, encoders: tuple[Encoder, ...], safeguards: tuple[Twin | Origin, ...]
) -> tuple[tuple[Encoder, ...], tuple[Twin | Origin, ...]]:
    """A saved model conceals names such as "Vendor=Acme". These have those that the table has."""
    twins = [guard for guard in safeguards if isinstance(guard, Twin)]
    every = [*encoders, *(e for twin in twins for e in (twin.encoder, twin.original))]
    variables = revealed([encoder.variable for encoder in every], table, to_show=True)
    shown = dict(zip(map(id, every), variables, strict=True))

    def named(encoder: Any) -> Any:
        variable = shown[id(encoder)]
        is_same = variable.name == encoder.variable.name
        return encoder if is_same else replace(encoder, variable=variable)

    return tuple(map(named, encoders)), tuple(
        replace(g, encoder=named(g.encoder), original=named(g.original))
        if isinstance(g, Twin)
        else g
        for g in safeguards
    )
