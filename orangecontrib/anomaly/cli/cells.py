"""From a partition's cells to the Orange table that the File widget would make of them."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
    Variable,
)
from Orange.data.variable import MISSING_VALUES

from .text import as_text

BLANKS = pa.array([value for value in MISSING_VALUES if isinstance(value, str)])
TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# Table.from_numpy would blank inf, and so hide the row. Encoders score both alike.
INFINITY = 1e300


class UnreadableCell(Exception):
    """Its arguments are the row within the partition, and what is wrong with it."""


def orange_table(rows: pa.RecordBatch, columns: dict[str, Variable], decimal: str) -> Table:
    """A table of `columns`, under the model's names for them."""
    attributes: dict[Variable, np.ndarray] = {}
    metas: dict[Variable, np.ndarray] = {}
    for name, wanted in columns.items():
        column = rows[name]
        if wanted.is_time:
            variable = TimeVariable(
                wanted.name, have_date=wanted.have_date, have_time=wanted.have_time
            )
            attributes[variable] = _times(name, column)
        elif wanted.is_continuous:
            attributes[ContinuousVariable(wanted.name)] = numbers(name, column, decimal)
        elif wanted.is_discrete:
            labels = _labels(column).dictionary_encode()
            variable = DiscreteVariable(wanted.name, labels.dictionary.to_pylist())
            attributes[variable] = _floats(labels.indices)
        else:
            texts = _labels(column).fill_null("")
            metas[StringVariable(wanted.name)] = texts.to_numpy(zero_copy_only=False)
    nothing = np.empty((len(rows), 0))
    return Table.from_numpy(
        Domain(list(attributes), metas=list(metas)),
        np.column_stack([nothing, *attributes.values()]).clip(-INFINITY, INFINITY),
        metas=np.column_stack([nothing, *metas.values()]),
    )


def numbers(name: str, column: pa.Array, decimal: str) -> np.ndarray:
    if _is_numeric(column.type) or pa.types.is_boolean(column.type):
        return _floats(column)
    text = _filled(as_text(column, decimal))
    # Beside decimal commas, 1.234 may mean a thousand and more.
    if decimal == "." or not pc.match_substring(text, ".").true_count:
        with suppress(pa.ArrowInvalid):
            return _floats(text if decimal == "." else pc.replace_substring(text, decimal, "."))

    def number(cell: str) -> float:
        if decimal != "." and "." in cell:
            raise ValueError
        return float(cell.replace(decimal, "."))

    expected = (
        f"a number with the decimal mark '{decimal}' and no units or thousands separators. "
        "Correct the value, or set --decimal"
    )
    return _parsed(name, text, number, expected)


def _times(name: str, column: pa.Array) -> np.ndarray:
    if pa.types.is_timestamp(column.type):
        # Whole seconds apart, since a count of nanoseconds has more digits than a float.
        ticks, unit = column.cast(pa.int64()), TICKS_A_SECOND[column.type.unit]
        seconds, rest = np.divmod(ticks.fill_null(0).to_numpy(), unit)
        return np.where(np.isnan(_floats(ticks)), np.nan, seconds + rest / unit)
    if _is_numeric(column.type):
        return _floats(column)
    expected = "a time in ISO form, such as 2025-03-01 14:30:00. Correct the value"
    return _parsed(name, _filled(as_text(column)), TimeVariable("time").parse, expected)


def _labels(column: pa.Array) -> pa.Array:
    # Orange's reader allows spaces between a separator and an opening quote; Arrow's does not.
    return _filled(pc.replace_substring_regex(as_text(column), r'^ +"(.*)" *$', r"\1"))


def _parsed(name: str, text: pa.Array, parse: Callable[[str], float], expected: str) -> np.ndarray:
    """Parse each distinct cell in Python, which is slow but can name the first bad one."""
    distinct = text.dictionary_encode()
    values = []
    for cell in distinct.dictionary.to_pylist():
        try:
            values.append(parse(cell))
        except ValueError:
            problem = f"column '{name}': {cell[:60]!r} is not {expected}."
            raise UnreadableCell(text.index(cell).as_py(), problem) from None
    return _floats(pa.array(values, pa.float64()).take(distinct.indices))


def _filled(text: pa.Array) -> pa.Array:
    """Trimmed, with null for what Orange takes as missing."""
    text = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.is_in(text, BLANKS), None, text)


def _floats(column: pa.Array) -> np.ndarray:
    return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_floating(kind) or pa.types.is_integer(kind)
