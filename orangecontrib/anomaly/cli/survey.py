"""Reading ahead in a file, to settle what no single partition can.

Whether 1,234 is above a thousand shows in the file's other cells, as does a second currency.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..columns.parsing.dates import Dates
from ..files.number_columns import (
    NumberShapes,
    ShapeSurvey,
    mark_note,
    mark_question,
    marks_despite_strays,
    shapes_of,
)
from ..files.time_columns import is_serial, joins_of
from .cells import CellReader, cell_error
from .column_specs import ColumnSpec, Content
from .inputs import Input, tell

Specs = dict[str, ColumnSpec]


def with_times_settled(
    source: Input, columns: Specs, reader: CellReader, chosen_order: str | None
) -> Specs:
    """The same columns, with what the file shows about those that may hold times.

    A column that may hold either times or numbers holds what its first value is.
    Where neither the user nor the model knows the order of day and month, the file must show it.
    """
    # A model that was fitted on the separate parts gets them so.
    joins = {
        join.name: join
        for join in (joins_of(source.sheet) if source.sheet else ())
        if [name for name in join.parts if name in columns] == [join.name]
    }

    def content(name: str, spec: ColumnSpec) -> Content:
        for rows, _ in source.partitions():
            if len(first := reader.text(rows[name]).drop_null()[:1]):
                is_date = spec.variable.have_date and is_serial(first[0].as_py())
                is_number = reader.plain_numbers(first) is not None
                return Content.NUMBERS if is_number and not is_date else Content.TIMES
        return Content.TIMES

    def order(name: str, spec: ColumnSpec) -> str | None:
        for rows, _ in source.partitions():
            dates = Dates.of_texts(name, reader.time_texts(rows, name, spec))
            if len(dates.texts) and len(dates.possible_orders()) < 2:
                return dates.evident_order()
        return None

    def settled(name: str, spec: ColumnSpec) -> ColumnSpec:
        if name in joins and spec.content in (Content.TIMES, Content.TIMES_OR_NUMBERS):
            spec = replace(spec, content=Content.TIMES, join=joins[name])
        if spec.content is Content.TIMES_OR_NUMBERS:
            spec = replace(spec, content=content(name, spec))
        if spec.content is Content.TIMES and (
            chosen_order or not (spec.times and spec.times.order)
        ):
            spec = replace(spec, order=chosen_order or order(name, spec))
        return spec

    return {name: settled(name, spec) for name, spec in columns.items()}


def with_numbers_settled(source: Input, columns: Specs, reader: CellReader) -> Specs:
    """The same columns, with the decimal mark of each that holds numbers."""
    numeric = [n for n, spec in columns.items() if spec.content in (Content.NUMBERS, Content.CODES)]
    # In a sheet, any column may show the decimal mark of another.
    names = source.schema.names if source.sheet else numeric
    survey, plain, samples = ShapeSurvey(names), numeric, dict[str, np.ndarray]()
    for rows, _ in source.partitions():
        plain = [name for name in plain if reader.plain_numbers(rows[name]) is not None]
        for name in names:
            survey.add(name, cells := reader.cells(rows[name]))
            if name in numeric and not any(samples.get(name, ())):
                samples[name] = cells
    sheet, shapes, settled = source.sheet, survey.shapes(), dict(columns)
    for name, sample in samples.items():
        spec = columns[name]
        if spec.content is Content.CODES:
            settled[name] = spec if name in plain else replace(spec, content=Content.LABELS)
        elif sheet or name not in plain:
            if len(shapes[name].signs) > 1:
                _refuse_signs(source, name, reader)
            marks = list(reader.chosen_decimal or marks_despite_strays(sheet, name, shapes, sample))
            if len(marks) > 1 and not spec.trained_mark:
                raise mark_question(name, _cells(source, name, reader)).error(source.path)
            if len(marks) > 1 and spec.trained_mark:
                marks = [spec.trained_mark]
            elif sheet and (note := mark_note(sheet, name, shapes, sample, marks[0])):
                tell(source.path, note)
            is_plain = name in plain and marks == [reader.decimal]
            settled[name] = replace(spec, mark=marks[0], is_plain=is_plain)
    return settled


def _cells(source: Input, name: str, reader: CellReader) -> Iterator[str]:
    for rows, _ in source.partitions():
        yield from reader.cells(rows[name])


def _refuse_signs(source: Input, name: str, reader: CellReader) -> None:
    shapes = set[str]()
    for row, cell in enumerate(_cells(source, name, reader)):
        if (shape := shapes_of([cell])[0]) not in shapes:
            shapes.add(shape)
            if len(signs := NumberShapes.of(shapes).signs) > 1:
                fault = f"mixes the signs {' and '.join(signs)} in one column. Convert them to one"
                raise cell_error(source.path, row, name, cell, fault)
