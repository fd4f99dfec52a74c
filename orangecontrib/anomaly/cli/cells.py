"""From a partition's cells to an Orange table, by the parsers that the canvas uses."""

from contextlib import suppress
from dataclasses import dataclass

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

from ..columns.encoding.times import Times
from ..columns.parsing.amounts import parse_numbers
from ..columns.parsing.dates import Dates
from ..columns.parsing.texts import Column
from ..columns.roles.totals import totals_rows
from ..estimators.checks import DataError
from .column_specs import ColumnSpec, Content
from .text import as_strings

# Table.from_numpy would blank inf, and so hide the row. Encoders score both alike.
INFINITY = 1e300
TEXT = StringVariable("text")


class UnreadableCell(Exception):
    """A cell that cannot be read. Arguments: its row in the partition, column, text and fault."""


class NotPlain(Exception):
    """A column holds more than plain numbers, so only the whole of it can say how to read it."""


def cell_error(path: object, row: int, name: str, cell: str, fault: str) -> DataError:
    return DataError(f"{path}, row {row + 1:,}, column '{name}': {cell[:60]!r} {fault}.")


@dataclass(frozen=True)
class CellReader:
    """Reads the cells of one input as numbers, labels or times."""

    decimal: str
    # The texts that Orange's reader of this kind of file takes as missing.
    blanks: tuple[str, ...]

    def table(self, rows: pa.RecordBatch, columns: dict[str, ColumnSpec]) -> Table:
        """A table of `columns`, under the model's names for them."""
        read: dict[Variable, np.ndarray] = {}
        for name, spec in columns.items():
            column, trained = rows[name], spec.variable
            if spec.content is Content.TIMES:
                variable, values = self._times(name, column, spec)
                read[variable] = values
            elif spec.content is not Content.LABELS:
                read[ContinuousVariable(trained.name)] = self.numbers(column, spec.mark)
            elif trained.is_discrete:
                labels = self._labels(column).dictionary_encode()
                variable = DiscreteVariable(trained.name, labels.dictionary.to_pylist())
                read[variable] = _floats(labels.indices)
            else:
                read[StringVariable(trained.name)] = _objects(self._labels(column).fill_null(""))
        return _table(read, len(rows))

    def totals(self, rows: pa.RecordBatch, is_part: bool) -> np.ndarray:
        """A mask of the rows that add up others. Columns that no model reads show them too."""
        # Reading every column would slow a large file by a fifth.
        if is_part and not any(map(_has_empty_cell, rows.columns)):
            return np.zeros(len(rows), bool)
        columns: dict[Variable, np.ndarray] = {}
        for name, column in zip(rows.schema.names, rows.columns, strict=True):
            if (numbers := self.plain_numbers(column)) is not None:
                columns[ContinuousVariable(name)] = numbers
            else:
                columns[StringVariable(name)] = _objects(self.text(column).fill_null(""))
        return totals_rows(_table(columns, len(rows)), is_part)

    def numbers(self, column: pa.Array, mark: str | None) -> np.ndarray:
        """Without the `mark` that the whole column has shown, only plain numbers are read."""
        if mark is not None:
            return parse_numbers(TEXT.name, _objects(self.text(column).fill_null("")), mark)
        if (values := self.plain_numbers(column)) is None:
            raise NotPlain
        return values

    def plain_numbers(self, column: pa.Array) -> np.ndarray | None:
        """A quick reading by Arrow. None if a cell has a sign, a thousands separator or text."""
        kind = column.type
        if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
            return _floats(column)
        text = self.text(column)
        if self.decimal != ".":
            if pc.match_substring(text, ".").true_count:
                return None
            text = pc.replace_substring(text, self.decimal, ".")
        with suppress(pa.ArrowInvalid):
            return _floats(text)
        return None

    def text(self, column: pa.Array) -> pa.Array:
        """Trimmed, with null for what is missing."""
        text = pc.utf8_trim_whitespace(as_strings(column, self.decimal))
        return pc.if_else(pc.is_in(text, pa.array(self.blanks)), None, text)

    def _labels(self, column: pa.Array) -> pa.Array:
        # Orange's reader allows spaces between a separator and an opening quote; Arrow's does not.
        return self.text(pc.replace_substring_regex(as_strings(column), r'^ +"(.*)" *$', r"\1"))

    def time_texts(self, column: pa.Array) -> np.ndarray:
        """The cells as texts for `Dates`, with a point in numbers such as 1740787200,5."""
        text = self.text(column).fill_null("")
        if self.decimal != ".":
            text = pc.replace_substring_regex(text, rf"^(\d+)[{self.decimal}](\d+)$", r"\1.\2")
        return _objects(text)

    def _times(self, name: str, column: pa.Array, spec: ColumnSpec) -> Column:
        """The model parses the text itself, unless it needs Orange's type or an order."""
        texts, times = self.time_texts(column), spec.times or Times(spec.variable)
        dates, order = Dates.of_texts(name, texts), times.order or spec.order
        if (refused := dates.by_row(times.refused(dates, order), False)).any():
            row = int(refused.argmax())
            raise UnreadableCell(row, name, texts[row], dates.fault(dates.places[row], order))
        if spec.times and not spec.order:
            return StringVariable(spec.variable.name), texts
        seconds = dates.clock(order) if times.is_local else dates.instants(order)
        return time_variable(spec.variable), seconds


def time_variable(trained: Variable) -> TimeVariable:
    have_date, have_time = (trained.have_date, trained.have_time) if trained.is_time else (1, 1)
    return TimeVariable(trained.name, have_date=have_date, have_time=have_time)


def _table(columns: dict[Variable, np.ndarray], count: int) -> Table:
    attributes = {var: values for var, values in columns.items() if not var.is_string}
    metas = {var: values for var, values in columns.items() if var.is_string}
    nothing = np.empty((count, 0))
    return Table.from_numpy(
        Domain(list(attributes), metas=list(metas)),
        np.column_stack([nothing, *attributes.values()]).clip(-INFINITY, INFINITY),
        metas=np.column_stack([nothing, *metas.values()]),
    )


def _has_empty_cell(column: pa.Array) -> bool:
    return bool(column.null_count or (column.type == "string" and pc.equal(column, "").true_count))


def _floats(column: pa.Array) -> np.ndarray:
    return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _objects(text: pa.Array) -> np.ndarray:
    return text.to_numpy(zero_copy_only=False)
