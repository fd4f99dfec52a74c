"""Finding a model's columns in any table, by name, and computing those that are derived."""

from collections.abc import Iterator, Sequence

import numpy as np
from Orange.data import Domain, Table, Variable

from ..estimators.checks import DataError
from .derived import is_same_name, revealed
from .formatting.wording import quoted
from .parsing.amounts import as_numbers
from .parsing.canonical import canonical
from .parsing.texts import Column, distinct_texts


def all_variables(domain: Domain) -> tuple[Variable, ...]:
    return domain.variables + domain.metas


def find(domain: Domain, name: str) -> Variable | None:
    """The column of that name, or else the only one that spells it differently."""
    if name in domain:
        return domain[name]
    alike = [var for var in all_variables(domain) if canonical(var.name) == canonical(name)]
    alike = alike or [var for var in all_variables(domain) if is_same_name(var.name, name)]
    return alike[0] if len(alike) == 1 else None


def sources(variable: Variable, domain: Domain | None = None) -> list[Variable]:
    """The columns that a derived column is computed from, stopping at those in `domain`."""
    found: dict[int, Variable] = {}
    seen: set[int] = set()

    def visit(item: object) -> None:
        if id(item) in seen or isinstance(item, Table):
            return
        seen.add(id(item))
        if isinstance(item, Variable):
            if item.compute_value is None or (domain is not None and item in domain):
                found[id(item)] = item
            else:
                visit(item.compute_value)
        elif isinstance(item, Domain):
            visit(item.attributes)
        elif isinstance(item, list | tuple):
            for part in item:
                visit(part)
        elif not isinstance(item, type):
            # Orange has no way to ask a transformation for its inputs.
            for part in getattr(item, "__dict__", {}).values():
                visit(part)

    visit(variable)
    return list(dict.fromkeys(found.values()))


def fetch(table: Table, variables: Sequence[Variable]) -> Iterator[Column]:
    """Each variable as the table has it, with its values. Refuses a table that lacks some."""
    variables = revealed(variables, table)
    derived, inputs = _needed(table.domain, variables)
    computed = _conformed(table, inputs).transform(Domain([], metas=derived)) if derived else None
    for variable in variables:
        if computed is not None and variable in computed.domain:
            yield variable, computed.get_column(variable)
        else:
            found = find(table.domain, variable.name)
            yield found, table.get_column(found)


def require(domain: Domain, variables: Sequence[Variable]) -> tuple[list[Variable], list[Variable]]:
    """Return the variables to compute and their inputs, or refuse a domain that lacks some."""
    return _needed(domain, revealed(variables, domain))


def _needed(domain: Domain, variables: Sequence[Variable]) -> tuple[list[Variable], list[Variable]]:
    derived, inputs, missing = [], [], []
    for variable in variables:
        needed = sources(variable, domain)
        absent = [var.name for var in needed if find(domain, var.name) is None]
        if not absent and needed != [variable] and not _comes_edited(variable, needed, domain):
            derived.append(variable)
            inputs += needed
        elif find(domain, variable.name) is None:
            missing += absent
    if missing:
        raise DataError(
            f"The data lacks columns that the model needs: {quoted(dict.fromkeys(missing))}. "
            "Add or rename them, or fit the model without them."
        )
    return derived, list(dict.fromkeys(inputs))


def _comes_edited(variable: Variable, needed: list[Variable], domain: Domain) -> bool:
    """Whether the table has this categorical column already, from its own Edit Domain or Impute."""
    if not (variable.is_discrete and variable.name in domain):
        return False
    own = domain[variable.name]
    return own.compute_value is not None and own not in needed and own.is_discrete


def _conformed(table: Table, variables: list[Variable]) -> Table:
    """A table with exactly these variables, so that Orange's transformations recognise them."""
    if all(variable in table.domain and not variable.is_discrete for variable in variables):
        return table
    values = np.empty((len(table), len(variables)), dtype=object)
    for index, (wanted, column) in enumerate(zip(variables, fetch(table, variables), strict=True)):
        if wanted.is_discrete:
            places, texts = distinct_texts(*column)
            # Orange's transformations tell spellings apart, so the exact one comes first.
            position = {canonical(value): code for code, value in enumerate(wanted.values)}
            exact = {value.strip(): code for code, value in enumerate(wanted.values)}
            codes = [exact.get(text, position.get(canonical(text), np.nan)) for text in texts]
            same = column[0].is_discrete and column[0].values == wanted.values
            values[:, index] = column[1] if same else np.append(codes, np.nan)[places]
        else:
            values[:, index] = as_numbers(*column) if wanted.is_continuous else column[1]
    return Table.from_numpy(Domain([], metas=variables), np.empty((len(table), 0)), metas=values)
