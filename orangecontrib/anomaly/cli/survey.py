"""Reading ahead in a file, to settle what no single partition can.

Whether 1,234 is above a thousand shows in the column's other cells, as does a second currency.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..columns.parsing import amounts
from ..columns.parsing.dates import Dates
from ..columns.parsing.number_grammar import DECIMAL_MARK, DECIMAL_MARKS
from ..columns.parsing.placeholders import are_placeholders
from ..estimators.checks import DataError
from .cells import CellReader, cell_error
from .column_specs import ColumnSpec, Content
from .inputs import Input
from .text import Dialect

# Numbers have far fewer shapes, so a column with more holds text, and will be refused.
MOST_SHAPES = 100_000


def with_times_settled(
    source: Input, columns: dict[str, ColumnSpec], dialect: Dialect
) -> dict[str, ColumnSpec]:
    """The same columns, with what the file shows about those that may hold times.

    A column that may hold either times or numbers holds what its first value is.
    Where the model knows no order of day and month, the file must show one.
    """
    reader = CellReader(dialect.decimal, source.blanks)

    def content(name: str) -> Content:
        for rows, _ in source.partitions():
            filled = rows[name].filter(reader.text(rows[name]).is_valid())
            if len(filled):
                return (
                    Content.TIMES if reader.plain_numbers(filled[:1]) is None else Content.NUMBERS
                )
        return Content.TIMES

    def order(name: str) -> str | None:
        for rows, _ in source.partitions():
            dates = Dates.of_texts(name, reader.time_texts(rows[name]))
            if len(dates.texts) and len(dates.possible_orders()) < 2:
                return dates.evident_order()
        return None

    def settled(name: str, spec: ColumnSpec) -> ColumnSpec:
        if spec.content is Content.TIMES_OR_NUMBERS:
            spec = replace(spec, content=content(name))
        if spec.content is Content.TIMES and not (spec.times and spec.times.order):
            spec = replace(spec, order=order(name))
        return spec

    return {name: settled(name, spec) for name, spec in columns.items()}


def with_numbers_settled(
    source: Input, columns: dict[str, ColumnSpec], dialect: Dialect
) -> dict[str, ColumnSpec]:
    """The same columns, with a way to read each that holds more than plain numbers."""
    reader = CellReader(dialect.decimal, source.blanks)
    numeric = [n for n, w in columns.items() if w.content in (Content.NUMBERS, Content.CODES)]
    written = _not_plain(source, numeric, reader)
    codes = [name for name in written if columns[name].content is Content.CODES]
    settled = {name: replace(columns[name], content=Content.LABELS) for name in codes}
    for name, examples in _examples(source, [n for n in written if n not in codes], reader).items():
        mark = dialect.chosen_decimal or columns[name].trained_mark
        settled[name] = replace(columns[name], mark=_mark(source, name, examples, mark))
    return columns | settled


def _not_plain(source: Input, names: list[str], reader: CellReader) -> list[str]:
    plain = names
    for rows, _ in source.partitions():
        plain = [name for name in plain if reader.plain_numbers(rows[name]) is not None]
        if not plain:
            break
    return [name for name in names if name not in plain]


def _examples(source: Input, names: list[str], reader: CellReader) -> dict[str, pd.Series]:
    """For each column, the first cell of each shape, indexed by its row."""
    firsts: dict[str, dict[str, tuple[int, str]]] = {name: {} for name in names}
    rows_before = 0
    for rows, _ in source.partitions() if names else ():
        for name, by_shape in firsts.items():
            if len(by_shape) < MOST_SHAPES:
                text = reader.text(rows[name])
                for row, shape in _shapes(text).dropna().drop_duplicates().items():
                    by_shape.setdefault(shape, (rows_before + row, text[row].as_py()))
        rows_before += len(rows)
    return {name: pd.Series(dict(found.values()), dtype=object) for name, found in firsts.items()}


def _shapes(text: pa.Array) -> pd.Series:
    """$1,250.75 and $3,999.10 are read alike. Of the digits, only a leading zero matters."""
    return pc.replace_substring_regex(text, r"\B0|[2-9]", "1").to_pandas()


def _mark(source: Input, name: str, examples: pd.Series, known_mark: str | None) -> str:
    examples = examples[~are_placeholders(examples)]
    texts = examples.reset_index(drop=True)
    with suppress(DataError):
        amounts.parse_numbers(name, texts.to_numpy(), known_mark)
        return known_mark or (amounts.notations(texts) or ["."])[0]
    row, fault = _fault(examples, [known_mark] if known_mark else list(DECIMAL_MARKS))
    raise cell_error(source.path, row, name, examples[row], fault)


def _fault(examples: pd.Series, marks: list[str]) -> tuple[int, str]:
    """The row at which the column stops being readable, and why."""
    stops = {mark: min(amounts.unreadable(examples, mark).index, default=np.inf) for mark in marks}
    mark = max(marks, key=stops.__getitem__)
    if stops[mark] < np.inf:
        remedy = "Correct or empty the cell, or set --decimal"
        return int(stops[mark]), f"is not a number with the decimal mark '{mark}'. {remedy}"
    signs: set[str] = set()
    for row, cell in examples.items():
        signs.update(amounts.SIGN.findall(cell))
        if len(signs) > 1:
            listed = " and ".join(sorted(signs))
            return row, f"mixes the signs {listed} in one column. Convert them to one"
    row = examples.str.contains(DECIMAL_MARK).idxmax()
    return row, "has a mark that may be decimal or set off thousands. Set --decimal"
