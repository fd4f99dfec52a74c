"""Reading a model's columns from any table, by name and whatever type Orange gave them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from Orange.data import Domain, Table, Variable
from Orange.data.variable import MISSING_VALUES

from ..estimators.checks import DataError
from .derived import is_same_name, revealed
from .formatting.cell_text import cell_text as exact_text
from .formatting.cell_text import label_text
from .parsing import amounts
from .parsing.canonical import canonical as canonical

Column = tuple[Variable, np.ndarray]
BLANKS = [value for value in MISSING_VALUES if isinstance(value, str)]
# What people and programs write for a blank, in lower case, and whether it can mean nothing else.
# The others may be a category or a zero, but are no date, code or invoice number.
PLACEHOLDERS = {
    **dict.fromkeys(("n/a", "n.a.", "#n/a", "<na>", "null", "(null)", "nan", "(blank)"), True),
    **dict.fromkeys(("na", "none", "nil", "unknown", "missing", "not available", "tbd"), False),
    **dict.fromkeys(("-", "--"), False),
}
NO_VALUE = {text for text, is_certain in PLACEHOLDERS.items() if is_certain}
_MARKS = re.compile(r"[\W_]+")
# Also zeros alone, and Excel's errors such as #REF!.
_NO_CODE = re.compile("|".join({_MARKS.sub("", text) for text in PLACEHOLDERS} | {"0+"}))
_EXCEL_ERROR = re.compile(r"#[a-z/]+0?[!?]")


def quoted(names: Iterable[str], most: int = 6) -> str:
    """Names for a message."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"'{name}'" for name in names[:most]) + rest


def all_variables(domain: Domain) -> tuple[Variable, ...]:
    return domain.variables + domain.metas


def find(domain: Domain, name: str) -> Variable | None:
    """The column of that name, or else the only one that spells it differently."""
    if name in domain:
        return domain[name]
    alike = [var for var in all_variables(domain) if canonical(var.name) == canonical(name)]
    alike = alike or [var for var in all_variables(domain) if is_same_name(var.name, name)]
    return alike[0] if len(alike) == 1 else None


def cell_text(table: Table, row: int, variable: Variable) -> str:
    return exact_text(variable, table[row : row + 1].get_column(variable)[0]) or "?"


def as_labels(variable: Variable, values: np.ndarray) -> pd.Categorical:
    """The values in their canonical spelling; blanks are missing."""
    codes, distinct = pd.factorize(values)
    texts = [
        label_text(variable, value) if variable.is_discrete or variable.is_time else value
        for value in distinct
    ]
    spellings = [None if str(text).strip() in MISSING_VALUES else canonical(text) for text in texts]
    merged, labels = pd.factorize(np.array(spellings, dtype=object), sort=True)
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], labels.astype(object))


def distinct_texts(variable: Variable, values: np.ndarray) -> tuple[np.ndarray, pd.Series]:
    """Each row's place among the texts, which is −1 for a blank; and the texts."""
    codes, distinct = pd.factorize(values)
    texts = pd.Series([label_text(variable, value).strip() for value in distinct], dtype=object)
    return _without(codes, texts, texts.isin(BLANKS))


def number_texts(variable: Variable, values: np.ndarray) -> tuple[np.ndarray, pd.Series]:
    """As `distinct_texts`, for a column of numbers, in which a placeholder is a blank."""
    places, texts = distinct_texts(variable, values)
    return _without(places, texts, are_placeholders(texts))


def are_placeholders(texts: pd.Series) -> pd.Series:
    return texts.str.casefold().isin(NO_VALUE)


def is_no_code(text: str) -> bool:
    """Whether a lower-case text is a placeholder, with whatever marks: "n.a", "[null]", "---"."""
    if "1" <= text[-1:] <= "9":  # Most codes are spared the patterns.
        return False
    return bool(_NO_CODE.fullmatch(_MARKS.sub("", text)) or _EXCEL_ERROR.fullmatch(text))


def _without(codes: np.ndarray, texts: pd.Series, blank: pd.Series) -> tuple[np.ndarray, pd.Series]:
    filled = ~blank.to_numpy()
    places = np.where(filled, np.cumsum(filled) - 1, -1)
    return np.append(places, -1)[codes], texts[filled].reset_index(drop=True)


def as_numbers(variable: Variable, values: np.ndarray, mark: str | None = None) -> np.ndarray:
    """Text is read with the decimal `mark` or, without one, in the only way that it can be."""
    if variable.is_continuous:
        return values.astype(float)
    codes, texts = number_texts(variable, values)
    if mark != ",":
        with suppress(ValueError):
            return np.append(texts.to_numpy().astype(float), np.nan)[codes]
    if not len(texts):
        return np.full(len(values), np.nan)
    marks = amounts.notations(texts) if mark is None else [mark]
    bad = amounts.unreadable(texts, marks[0] if marks else ".")
    if len(marks) == 1 and bad.empty and len(amounts.signs(texts)) < 2:
        return np.append(amounts.parsed(texts, marks[0]), np.nan)[codes]
    if not bad.empty:
        problem = f"'{bad.iloc[0]}'. Correct the value, or set the decimal mark in CSV File Import"
    elif len(marks) > 1:
        problem = "marks that may be decimal or set off thousands. Set them in CSV File Import"
    else:
        problem = f"the signs {quoted(amounts.signs(texts))}. Convert them to one"
    raise DataError(f"Column '{variable.name}' should hold numbers, but has {problem}.")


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
    """Name the columns that `domain` lacks; else return those to compute, and their inputs."""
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
    """Whether a column of categories has been through an Edit Domain or Impute of its own."""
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
