"""The outputs Corrected Data and Changes."""

import re
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
    Variable,
)

from ...columns.added import added_columns
from ...columns.formatting.all_digits import with_all_digits
from ...columns.formatting.wording import never_a_formula
from ...columns.lookup import all_variables
from ...columns.parsing.number_grammar import NOT_A_CODE, SIGN
from ...columns.parsing.placeholders import BLANKS
from ...estimators.progress import checkpoint
from .decisions import ACCEPT, DONE
from .effects import each_distinct
from .resolution import Resolution
from .values import BLANK, as_text, values_at

# A code with a leading zero, or with more digits than a number keeps, stays text.
PLAIN_NUMBER = re.compile(rf"{SIGN}?{NOT_A_CODE}(?=\.?\d)\d*\.?\d*", re.ASCII)
TEXTS = "Column", "Old value", "New value", "Reason"


def corrections(resolution: Resolution) -> dict[str, pd.DataFrame]:
    """The settled cells whose value changes, with their `old` values, in the table's order."""
    table, found = resolution.suggestions.table, {}
    for name in (var.name for var in all_variables(table.domain) if var.name in resolution.settled):
        cells = resolution.settled[name].sort_index()
        cells["old"] = pd.Series(values_at(table, name, cells.index), cells.index, object)
        differs = cells["new"].notna() & (cells["new"].to_numpy() != cells["old"].to_numpy())
        if differs.any():
            found[name] = cells[differs]
    return found


def corrected_table(table: Table, changes: dict[str, pd.DataFrame], to_numbers: bool) -> Table:
    """With `to_numbers`, a corrected column of texts that are all numbers becomes numeric."""
    ours, domain = added_columns(table[:100]), table.domain
    parts, arrays = [], []
    for variables, values in (
        (domain.attributes, table.X),
        (domain.class_vars, table.Y.reshape(len(table), -1)),
        (domain.metas, table.metas),
    ):
        places = [at for at, var in enumerate(variables) if var.name not in ours]
        kept = [variables[at] for at in places]
        if len(kept) == len(variables) and not any(var.name in changes for var in kept):
            array = values
        else:
            array = values.tocsc()[:, places].tolil() if sp.issparse(values) else values[:, places]
        for at, variable in enumerate(kept):
            if variable.name in changes:
                checkpoint()
                may_be_numeric = to_numbers and variable not in domain.class_vars
                kept[at], column = _column(table, variable, changes[variable.name], may_be_numeric)
                array[:, [at]] = column[:, None]
        parts.append(kept)
        arrays.append(array.tocsr() if sp.issparse(array) else array)
    # Made from arrays, a table would lose its infinite values.
    corrected = table.from_table_rows(table, slice(None))
    with corrected.unlocked_reference():
        corrected.domain = Domain(*parts)
        corrected.X, corrected.Y, corrected.metas = arrays
    return with_all_digits(corrected)


def _column(
    table: Table, variable: Variable, cells: pd.DataFrame, may_be_numeric: bool
) -> tuple[Variable, np.ndarray]:
    values = values_at(table, variable.name, slice(None))
    values[cells.index] = cells["new"].to_numpy()
    if variable.is_continuous:
        numbers = np.where(values == BLANK, np.nan, values).astype(float)
        return _uncomputed(variable), numbers
    places, texts = pd.factorize(values)
    filled = [text.strip() for text in map(str, texts) if text.strip() not in BLANKS]
    # A typed NA is a text, which a column of numbers would lose.
    may_be_numeric &= not set(cells["new"]).intersection(BLANKS) - {BLANK}
    if may_be_numeric and filled and all(map(PLAIN_NUMBER.fullmatch, filled)):
        decimals = max(len(text.partition(".")[2]) for text in filled)
        numbers = np.array([np.nan if t.strip() in BLANKS else float(t) for t in map(str, texts)])
        return _like(variable, _numeric(variable.name, decimals)), numbers[places]
    if variable.is_string:
        return _like(variable, StringVariable(variable.name)), values
    emptied = set(cells["old"]).difference(texts)
    names = dict.fromkeys([*variable.values, *texts])
    categories = [name for name in names if name != BLANK and name not in emptied]
    codes = pd.Index(categories, dtype=object).get_indexer(texts)
    changed = _like(variable, DiscreteVariable(variable.name, categories))
    return changed, np.where(codes < 0, np.nan, codes)[places]


def _uncomputed(variable: Variable) -> Variable:
    """A corrected column no longer follows from the columns that it was computed from."""
    if variable.is_time:
        time = TimeVariable(
            variable.name, have_date=variable.have_date, have_time=variable.have_time
        )
        time.timezone = variable.timezone
        return _like(variable, time)
    return variable.copy(compute_value=None) if variable.compute_value else variable


def _numeric(name: str, decimals: int) -> Variable:
    variable = ContinuousVariable(name, number_of_decimals=decimals)
    variable.format_str = f"%.{decimals}f"
    return variable


def _like(original: Variable, variable: Variable) -> Variable:
    variable.attributes = dict(original.attributes)
    return variable


def changes_table(resolution: Resolution, changes: dict[str, pd.DataFrame]) -> Table:
    """A row for each changed cell, in the order of the table."""
    domain = resolution.suggestions.table.domain
    dates = np.array([_seconds(decision["date"]) for decision in resolution.decisions])
    numbers, texts = [np.empty((0, 2))], [np.empty((0, len(TEXTS)), object)]
    for name, cells in changes.items():
        checkpoint()
        numbers.append(np.c_[cells.index + 1, dates[cells["decision"]]])
        written = partial(_written, domain[name])
        values = [each_distinct(written, cells[side].to_numpy()) for side in ("old", "new")]
        names = np.full(len(cells), never_a_formula(name), object)
        texts.append(np.column_stack([names, *values, _reasons(resolution, name, cells)]))
    rows, seconds = np.concatenate(numbers).T
    order = np.argsort(rows, kind="stable")
    date = TimeVariable("Date", have_date=True, have_time=True)
    table = Table.from_numpy(
        Domain([_numeric("Row", 0)], metas=[*map(StringVariable, TEXTS), date]),
        rows[order, None],
        metas=np.column_stack([np.concatenate(texts), seconds])[order],
    )
    table.name = "Changes"
    return table


def _written(variable: Variable, value: Any) -> str:
    return never_a_formula(as_text(variable, value))


def _seconds(date: str) -> float:
    """The date read as UTC, so that Orange shows the analyst's own clock time."""
    return datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp()


def _reasons(resolution: Resolution, name: str, cells: pd.DataFrame) -> np.ndarray:
    """Evidence cites other columns, so it is never stored: it is what the table gives today."""
    actions = np.array([decision["action"] for decision in resolution.decisions], object)
    titles = np.array([effect.title for effect in resolution.effects], object)
    places, by_rule = cells["decision"].to_numpy(), cells["by_rule"].to_numpy()
    details = titles[places]
    if (odd := resolution.suggestions.cells.get(name)) is not None:
        odd = odd.reindex(cells.index)
        agrees = odd["suggested"].to_numpy() == cells["new"].to_numpy()
        is_cited = odd["evidence"].notna().to_numpy() & (agrees | (actions[places] != ACCEPT))
        details = np.where(is_cited & ~by_rule, odd["evidence"].to_numpy(), details)
    words = np.array([f"{DONE[action]}: " for action in actions], object)[places]
    return np.where(by_rule, "Rule: ", words) + details
