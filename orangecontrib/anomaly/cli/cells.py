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
from ..columns.parsing.dates import Dates
from ..columns.parsing.texts import Column
from ..columns.roles.totals import totals_rows
from ..estimators.checks import DataError
from ..files.number_columns import INFINITY, MISSING, read_numbers, stray_rows
from ..files.time_columns import time_texts
from ..files.typed_columns import SPACED_QUOTES
from .column_specs import ColumnSpec, Content
from .text import as_strings, may_hold

# A column of nothing but such as 850 and 1.626 does not show what its points are.
NO_SURE_POINT = r"^[-+]?([1-9]\d{0,2}\.\d{3}|\d+)$"


class UnreadableCell(Exception):
    """A cell that cannot be read. Arguments: its row in the partition, column, text and fault."""


class NotPlain(Exception):
    """A column holds more than plain numbers, so only the whole of it can say how to read it."""


def cell_error(path: object, row: int, name: str, cell: str, fault: str) -> DataError:
    return DataError(f"{path}, row {row + 1:,}, column '{name}': {cell[:60]!r} {fault}.")


@dataclass(frozen=True)
class CellReader:
    """Reads the cells of one input as numbers, labels or times."""

    chosen_decimal: str | None
    # False for Parquet, which no spreadsheet has written.
    doubts_points: bool

    @property
    def decimal(self) -> str:
        return self.chosen_decimal or "."

    def table(self, rows: pa.RecordBatch, columns: dict[str, ColumnSpec]) -> Table:
        """A table of `columns`, under the model's names for them."""
        read: dict[Variable, np.ndarray] = {}
        for name, spec in columns.items():
            column, trained = rows[name], spec.variable
            if spec.content is Content.TIMES:
                variable, values = self._times(name, self.time_texts(rows, name, spec), spec)
                read[variable] = values
            elif spec.content is not Content.LABELS:
                variable, values = self._numbers(name, column, spec)
                read[variable] = values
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
                columns[StringVariable(name)] = self.cells(column)
        return totals_rows(_table(columns, len(rows)), is_part)

    def _numbers(self, name: str, column: pa.Array, spec: ColumnSpec) -> Column:
        """Without the mark that the whole file has shown, only plain numbers are read."""
        if spec.is_plain:
            numbers = self.plain_numbers(column)
            is_unsettled = spec.content is Content.NUMBERS and not spec.mark
            if numbers is None or (is_unsettled and self._has_doubtful_points(column)):
                raise NotPlain
            return ContinuousVariable(spec.variable.name), numbers
        numbers = read_numbers(cells := self.cells(column), spec.mark or self.decimal)
        if len(strays := stray_rows(cells, numbers)):
            return self._with_strays(name, cells, numbers, strays, spec)
        return ContinuousVariable(spec.variable.name), numbers

    def _with_strays(
        self, name: str, cells: np.ndarray, numbers: np.ndarray, rows: np.ndarray, spec: ColumnSpec
    ) -> Column:
        remedy = "Correct or empty the cell, or set --decimal"
        fault = f"is not a number with the decimal mark '{spec.mark}'. {remedy}"
        raise UnreadableCell(int(rows[0]), name, cells[rows[0]], fault)

    def _has_doubtful_points(self, column: pa.Array) -> bool:
        if self.chosen_decimal or not self.doubts_points or not may_hold(column, "."):
            return False
        parts = (self.text(column[:100]), self.text(column))
        return all(not pc.match_substring_regex(part, NO_SURE_POINT).false_count for part in parts)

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
        return pc.if_else(pc.is_in(text, pa.array(MISSING)), None, text)

    def cells(self, column: pa.Array) -> np.ndarray:
        """As strings for the readers in `files`, with "" for what is missing."""
        return _objects(self.text(column).fill_null(""))

    def _labels(self, column: pa.Array) -> pa.Array:
        unquoted = pc.replace_substring_regex(
            as_strings(column), f"^{SPACED_QUOTES.pattern}$", r"\1"
        )
        return self.text(unquoted)

    def time_texts(self, rows: pa.RecordBatch, name: str, spec: ColumnSpec) -> np.ndarray:
        if spec.join:
            return spec.join.texts({part: self.cells(rows[part]) for part in spec.join.parts})
        return time_texts(self.cells(rows[name]))

    def _times(self, name: str, texts: np.ndarray, spec: ColumnSpec) -> Column:
        """The model parses the text itself, unless it needs Orange's type or an order."""
        times = spec.times or Times(spec.variable)
        dates, order = Dates.of_texts(name, texts), spec.order or times.order
        if (refused := dates.by_row(times.refused(dates, order), False)).any():
            row = int(refused.argmax())
            fault = dates.fault(place := dates.places[row], order)
            if not np.isnan(dates.parsed.days[place]).all():
                fault += ". Or set --date-order"
            raise UnreadableCell(row, name, texts[row], fault)
        if spec.times and not spec.order:
            return StringVariable(spec.variable.name), texts
        seconds = dates.clock(order) if times.is_local else dates.instants(order)
        return _time_variable(spec.variable), seconds


def _time_variable(trained: Variable) -> TimeVariable:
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
