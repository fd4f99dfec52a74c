"""The `PU set` column, which carries labels and settings from one PU widget to the next."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from Orange.data import DiscreteVariable, Table

from .columns import added
from .columns.reading import find
from .labels import KnownNormal, KnownRows, Source, known_rows

VALUES = ("Unlabeled", "Known normal")
# Settings only: a fitted prior would leak into the folds of Test & Score.
SETTINGS = ("prior", "basis", "loss", "reliable_share", "normal_value", "use_columns")


@dataclass(frozen=True)
class KnownValue:
    """Computes the column, and tells widgets downstream where its labels came from."""

    source: Source

    def __call__(self, table: Table) -> np.ndarray:
        try:
            return known_rows(self.source, table)[0].astype(float)
        except ValueError:
            return np.zeros(len(table))


@dataclass(frozen=True)
class Upstream:
    # For fitting to this very table, and for a learner that will meet other tables.
    source_here: Source
    source: Source
    settings: dict[str, Any] = field(default_factory=dict)


def with_pu_set(table: Table, known: np.ndarray, source: Source, settings: dict[str, Any]) -> Table:
    variable = DiscreteVariable(added.PU_SET, VALUES, compute_value=KnownValue(source))
    if isinstance(source, KnownNormal) and source.column != added.PU_SET:
        # In a saved copy, nothing else would keep the labels from becoming a feature.
        uses = {**(settings.get("use_columns") or {}), source.column: False}
        settings = {**settings, "use_columns": uses}
    added.marked(variable).attributes.update(
        (name, settings[name]) for name in SETTINGS if settings.get(name) is not None
    )
    return added.with_columns(table, [(variable, known)])


def upstream(table: Table) -> Upstream | None:
    variable = added.with_role(table.domain, added.PU_SET) or find(table.domain, added.PU_SET)
    if variable is None:
        return None
    column = KnownNormal(variable.name, VALUES[1:])
    # A saved and reloaded table has the column, but no longer its origin.
    value = variable.compute_value
    source = value.source if isinstance(value, KnownValue) else column
    keeps_source = isinstance(source, KnownRows) or (
        isinstance(source, KnownNormal) and find(table.domain, source.column) is not None
    )
    settings = {name: variable.attributes[name] for name in SETTINGS if name in variable.attributes}
    return Upstream(source if keeps_source else column, source, settings)
