"""The chosen columns on their way into a preparation, and what it has to say of them."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from Orange.data import Domain, StringVariable, Table, Variable

from ...estimators.checks import DataError
from ..reading import quoted
from ..roles.choice import AMOUNT, MONEY, ColumnUse, natural_role
from .numbers import Numbers
from .preparation import Preparation
from .safeguards import Twin


def features(
    table: Table, uses: list[ColumnUse], preprocessors: Iterable[Callable[[Table], Table]]
) -> dict[Variable, str]:
    """The chosen columns' roles, as the user's preprocessors derive them without the class."""
    chosen = {as_feature(table, use): use.role for use in uses if use.used}
    preprocessors = list(preprocessors)
    if not preprocessors:
        return chosen
    # A preprocessor would take codes for quantities, and cannot read text. Money is a number to it.
    chosen = {var: AMOUNT if role == MONEY else role for var, role in chosen.items()}
    plain = [
        var for var, role in chosen.items() if var.is_primitive() and role == natural_role(var)
    ]
    table = table.transform(Domain(plain))
    for preprocessor in preprocessors:
        try:
            table = preprocessor(table)
        except Exception as error:
            raise DataError(
                f"The preprocessor failed ({error}). It is given the features but no class, so "
                "choose steps that need none."
            ) from error
    if not table.domain.attributes:
        raise DataError("The preprocessor left no columns. Change or disconnect it.")
    derived = {var: natural_role(var) for var in table.domain.attributes}
    return derived | {var: role for var, role in chosen.items() if var not in plain}


def as_feature(table: Table, use: ColumnUse) -> Variable:
    """A meta column's categories are read as text, or its variable would list them in a model."""
    variable = table.domain[use.name]
    is_listed = variable.is_discrete and variable.compute_value is None
    return StringVariable(use.name) if is_listed and variable in table.domain.metas else variable


def updated_uses(uses: list[ColumnUse], preparation: Preparation) -> list[ColumnUse]:
    """The verdicts, with what only fitting found out."""
    found = {encoder.variable.name: encoder for encoder in preparation.encoders}
    twins = {g.variable.name: g.original for g in preparation.safeguards if isinstance(g, Twin)}

    def updated(use: ColumnUse) -> ColumnUse:
        encoder, details = found.get(use.name), [use.why]
        if use.name in twins:
            details.append(
                f"a copy of '{twins[use.name].variable.name}', so a difference is unusual"
            )
        elif encoder and encoder.is_mostly_blank:
            details.append("mostly blank, so a value is unusual")
        elif isinstance(encoder, Numbers) and not encoder.scale:
            details = ["constant; a different value would be unusual"]
        if isinstance(encoder, Numbers) and encoder.floor:
            details.append("compared by ratio" + " within its sign" * encoder.is_signed)
        if encoder and encoder.currency:
            details.append(f"within each '{encoder.currency}'")
        return replace(use, why="; ".join(details))

    return [updated(use) for use in uses]


def preparation_notes(preparation: Preparation) -> list[str]:
    twins = [guard.variable.name for guard in preparation.safeguards if isinstance(guard, Twin)]
    notes = [f"Copies of another column, which count only where they differ: {quoted(twins)}."]
    return [*(notes if twins else []), *_filler_notes(preparation)]


def _filler_notes(preparation: Preparation) -> list[str]:
    named = [
        f"{filler:.15g} in '{encoder.variable.name}'"
        for encoder in preparation.encoders
        if isinstance(encoder, Numbers)
        for filler in encoder.fillers
    ]
    more = f" and {len(named) - 5:,} more" * (len(named) > 5)
    return [f"Taken as fillers for a missing value: {', '.join(named[:5])}{more}."] if named else []
