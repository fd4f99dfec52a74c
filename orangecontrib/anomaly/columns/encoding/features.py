"""The chosen columns on their way into a preparation, and what it has to say of them."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from Orange.data import Domain, StringVariable, Table, Variable

from ...estimators.checks import DataError
from ..formatting.wording import quoted
from ..roles.choice import AMOUNT, MONEY, ColumnUse, natural_role
from .preparation import Preparation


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
    """How each column is used, with what only fitting found out."""
    encoders = {encoder.variable.name: encoder for encoder in preparation.encoders}
    originals = _originals(preparation)

    def remarks(use: ColumnUse) -> list[str]:
        if use.name in originals:
            return [use.why, f"a copy of '{originals[use.name]}', so a difference is unusual"]
        return encoders[use.name].remarks(use.why) if use.name in encoders else [use.why]

    return [replace(use, why="; ".join(remarks(use))) for use in uses]


def preparation_notes(preparation: Preparation) -> list[str]:
    copies = list(_originals(preparation))
    notes = [f"Copies of another column, which count only where they differ: {quoted(copies)}."]
    return [*(notes if copies else []), *_filler_notes(preparation)]


def _originals(preparation: Preparation) -> dict[str, str]:
    """By the name of each column that copies another: the name of that other."""
    return {guard.variable.name: guard.copy_of for guard in preparation.safeguards if guard.copy_of}


def _filler_notes(preparation: Preparation) -> list[str]:
    named = [
        f"{filler:.15g} in '{encoder.variable.name}'"
        for encoder in preparation.encoders
        for filler in encoder.fillers
    ]
    more = f" and {len(named) - 5:,} more" * (len(named) > 5)
    return [f"Taken as fillers for a missing value: {', '.join(named[:5])}{more}."] if named else []
