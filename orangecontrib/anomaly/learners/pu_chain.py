"""What travels down the PU chain in the `PU set` column, and whose setting wins."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from Orange.data import DiscreteVariable, Table

from ..columns import added
from ..columns.lookup import find
from ..columns.roles.labels import ComputeKnown, KnownNormal, KnownRows, Source

VALUES = ("Unlabeled", "Known normal")
PRETRAINING = ("basis", "loss", "reliable_share")
PUBLISHED = {"prior": "penalised-l1", "seeding": "convex", "basis": "raw", "questions": "random"}


@dataclass(frozen=True)
class Chain:
    """The labels and settings that reach a PU widget. A fitted prior would leak into folds.

    From the strongest: the Known Normal input; a share set by hand upstream; "As published";
    the other settings from upstream; the widget's own controls. The widget's own choice of the
    normal class value replaces that from upstream.
    """

    # For a learner that will meet other tables, and for fitting to this very table.
    source: Source | None = None
    source_here: Source | None = None
    from_input: bool = False
    prior: str | float | None = None
    # PU Pretraining's settings, if it is upstream.
    pretraining: Mapping[str, Any] = field(default_factory=dict)
    normal_value: str | None = None

    @classmethod
    def reaching(cls, table: Table | None, known: KnownRows | None) -> Self:
        chain = cls._carried_by(table) if table else cls()
        if known is None:
            return chain
        return replace(chain, source=known, source_here=known, from_input=True)

    @classmethod
    def _carried_by(cls, table: Table) -> Self:
        variable = added.with_role(table.domain, added.PU_SET) or find(table.domain, added.PU_SET)
        if variable is None:
            return cls()
        column, carried = KnownNormal(variable.name, VALUES[1:]), variable.attributes
        # A saved and reloaded table has the column, but no longer its origin.
        value = variable.compute_value
        source = value.source if isinstance(value, ComputeKnown) else column
        keeps_source = isinstance(source, KnownRows) or (
            isinstance(source, KnownNormal) and find(table.domain, source.column) is not None
        )
        return cls(
            source,
            source if keeps_source else column,
            prior=carried.get("prior"),
            pretraining={name: carried[name] for name in PRETRAINING if name in carried},
            normal_value=carried.get("normal_value"),
        )

    def taken(self, names: Collection[str], published: bool = False) -> dict[str, Any]:
        """Those of the settings `names` that upstream decides."""
        offered = {"prior": self.prior, **self.pretraining}
        return {
            name: value
            for name, value in offered.items()
            if name in names and value is not None
            if not (published and name in PUBLISHED and isinstance(value, str))
        }

    def decided(self, names: Collection[str], published: bool = False) -> dict[str, Any]:
        """Those of the settings `names` in which the widget's own controls have no say."""
        implied = PUBLISHED if published else {"seeding": "convex"} if self.pretraining else {}
        return {name: implied[name] for name in names if name in implied} | self.taken(
            names, published
        )

    def settled(
        self, own: Mapping[str, Any], names: Collection[str], published: bool = False
    ) -> dict[str, Any]:
        """The learner's arguments, given the widget's own."""
        return {
            **own,
            **self.decided(names, published),
            "known_normal": self.source or own["known_normal"],
            "normal_value": own["normal_value"] or self.normal_value,
        }

    @staticmethod
    def sent_on(table: Table, known: np.ndarray, arguments: Mapping[str, Any]) -> Table:
        """The table with a `PU set` column that carries these settled arguments."""
        source, choices = arguments["known_normal"], dict(arguments["use_columns"] or {})
        if isinstance(source, KnownNormal) and source.column != added.PU_SET:
            # In a saved copy, nothing else would keep the labels from becoming a feature.
            choices[source.column] = False
        variable = DiscreteVariable(added.PU_SET, VALUES, compute_value=ComputeKnown(source))
        names = "prior", *PRETRAINING, "normal_value"
        added.marked(variable).attributes.update(
            (name, arguments[name]) for name in names if arguments.get(name) is not None
        )
        return added.with_choices(added.with_columns(table, [(variable, known)]), choices)
