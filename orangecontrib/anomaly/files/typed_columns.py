"""A column of cells to an Orange variable and its values."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable, Variable
from Orange.misc.collections import natural_sorted

from ..columns.parsing import number_grammar as grammar
from ..columns.parsing.dates import Dates
from ..columns.parsing.texts import MOST_UNREADABLE
from ..columns.roles import read_as
from ..columns.roles.guesses import is_named_code
from .layout import UNIT, Heading
from .messages import SETTING, Note, Question, ReadError
from .number_columns import (
    INFINITY,
    MISSING,
    NumberShapes,
    mark_note,
    mark_question,
    marks_despite_strays,
    possible_marks,
    read_numbers,
    shapes_of,
    stray_rows,
)
from .sheet import Sheet
from .time_columns import (
    SERIAL,
    TIME_TYPES,
    holds_times,
    order_question,
    serial_question,
    time_column,
    time_texts,
    time_type,
)

SAMPLE = 1_000
# Orange's lists and legends suit no more. A column with more is text among the metas.
MOST_CATEGORIES, MOST_CODES = 100, 1_000
# Shapes that a number would change: a leading zero, too many digits, a telephone number.
CODE_SHAPE = re.compile(rf"{grammar.CODE}|\+\d{{9,}}")
# Between a separator and an opening quotation mark, a space keeps the parser from seeing it.
SPACED_QUOTES = re.compile(r' +"(.*)" *', re.DOTALL)


@dataclass(frozen=True)
class TypedColumn:
    """A column as it is read. While it has a question, it is read in the first way."""

    type: str
    variable: Variable
    values: np.ndarray
    decimal: str | None = None
    date_order: str | None = None
    question: Question | None = None
    note: Note | None = None


def _unquoted(cell: str) -> str:
    return (quoted[1] if (quoted := SPACED_QUOTES.fullmatch(cell)) else cell).strip()


def spread_sample(cells: np.ndarray) -> np.ndarray:
    """Filled cells from all over the column."""
    for part in (cells[:: len(cells) // SAMPLE + 1], cells):
        filled = part[~pd.Series(part, dtype=object).isin(MISSING).to_numpy()]
        if 10 * len(filled) > SAMPLE:
            break
    return filled[:: len(filled) // SAMPLE + 1]


class ColumnTyper:
    """Reads the columns of one sheet. `row_of` gives the number in the file of a row of data."""

    def __init__(
        self, sheet: Sheet, shapes: Mapping[str, NumberShapes], row_of: Callable[[int], int]
    ) -> None:
        self.sheet, self.shapes, self.row_of = sheet, shapes, row_of

    def read(self, heading: Heading, cells: np.ndarray) -> TypedColumn:
        chosen = self.sheet.chosen.types.get(heading.name)
        column = self._typed(heading, cells, chosen)
        attributes = column.variable.attributes
        attributes.update({**heading.attributes, read_as.READ_AS: column.type})
        if chosen:
            attributes[read_as.READ_AS_BY] = read_as.USER
        return column

    def _typed(self, heading: Heading, cells: np.ndarray, chosen: str | None) -> TypedColumn:
        name, kind, sample = heading.name, chosen or heading.type, spread_sample(cells)
        if kind in (read_as.CODE, read_as.CATEGORY, read_as.TEXT):
            return _labels(heading, cells, kind)
        if kind in (read_as.NUMBER, read_as.MONEY):
            return self._numbers(heading, cells, kind)
        if kind in TIME_TYPES:
            return self._times(heading, cells, chosen, is_stated=True)
        if (is_time := holds_times(name, sample)) is None:
            column = self._numbers(heading, cells, None)
            return replace(column, question=serial_question(name, sample))
        if is_time:
            return self._times(heading, cells, None, is_stated=False)
        if _are_codes(name, self.shapes[name]):
            return _labels(heading, cells, read_as.CODE)
        return self._numbers(heading, cells, None)

    def _numbers(self, heading: Heading, cells: np.ndarray, kind: str | None) -> TypedColumn:
        name, shapes = heading.name, self.shapes[heading.name]
        marks = possible_marks(self.sheet, name, self.shapes)
        if not marks:
            return self._not_all_numbers(heading, cells, kind)
        if kind is None and set(shapes.texts) == {"0", "1"} and set(cells) <= {"0", "1", *MISSING}:
            return _labels(heading, cells, read_as.CATEGORY)
        column = _number_column(name, shapes.read(cells, marks[0]), shapes, marks[0], kind)
        if len(marks) > 1:
            return replace(column, question=mark_question(name, cells))
        return replace(column, note=mark_note(self.sheet, name, self.shapes, cells, marks[0]))

    def _not_all_numbers(
        self, heading: Heading, cells: np.ndarray, kind: str | None
    ) -> TypedColumn:
        name, shapes = heading.name, self.shapes[heading.name]
        chosen_mark = self.sheet.chosen.for_column("decimal", name)
        if chosen_mark and shapes.marks:
            strays = stray_rows(cells, read_numbers(cells, chosen_mark))
            if len(strays):
                rule = f"the decimal mark '{chosen_mark}'"
                raise self._contradicted(name, cells, strays, rule, "decimal")
        sample = spread_sample(cells)
        readable = (np.isfinite(read_numbers(sample, mark)) for mark in grammar.DECIMAL_MARKS)
        if kind is None and 2 * max(map(np.sum, readable)) <= len(sample):
            return _labels(heading, cells, None)
        if len(shapes.signs) > 1:
            signs = " and ".join(shapes.signs[:3])
            if kind:
                raise ReadError(
                    f"{self.sheet.path}: column '{name}' mixes the signs {signs}. Convert them to "
                    f"one, or read it as text with {SETTING}.",
                    "types",
                )
            note = Note(f"'{name}' is read as text, since it mixes the signs {signs}.", True)
            return replace(_labels(heading, cells, read_as.TEXT), note=note)
        marks = marks_despite_strays(self.sheet, name, self.shapes, sample)
        numbers = read_numbers(cells, mark := chosen_mark or marks[0])
        if not len(strays := stray_rows(cells, numbers)):
            return _labels(heading, cells, None)
        if kind is None and not _is_totals_label(cells, strays):
            are_many = len(strays) > max(MOST_UNREADABLE * len(cells), 1)
            if are_many and not (np.modf(numbers)[0] > 0).any():
                return _labels(heading, cells, None)  # Such as grades 1, 2, 3 and A.
            return self._left_as_text(heading, cells, strays, "number")
        kept = cells[~np.isnan(numbers)]
        return replace(
            _number_column(name, numbers, NumberShapes.of(set(shapes_of(kept))), mark, kind),
            question=mark_question(name, kept) if len(marks) > 1 else None,
            note=self._blanked(name, cells, strays, "numbers"),
        )

    def _times(
        self, heading: Heading, cells: np.ndarray, kind: str | None, is_stated: bool
    ) -> TypedColumn:
        name = heading.name
        dates = Dates.of_texts(name, time_texts(cells))
        chosen_order = self.sheet.chosen.for_column("date_order", name)
        order = chosen_order or dates.likeliest_order()
        strays = np.flatnonzero(dates.by_row(dates.unreadable(order), False))
        note = None
        if len(strays):
            misfits = strays[~np.isnan(dates.parsed.days[dates.places[strays], :2]).all(axis=1)]
            if chosen_order and len(misfits) and chosen_order not in dates.possible_orders():
                raise self._contradicted(name, cells, misfits, f"the {order}", "date_order")
            if heading.type and not kind and len(strays) > MOST_UNREADABLE * len(cells):
                # Orange saves a time that has neither date nor clock as a number.
                return self._numbers(heading, cells, None)
            if not is_stated and not _is_totals_label(cells, strays):
                return self._left_as_text(heading, cells, strays, time_type(dates))
            note = self._blanked(name, cells, strays, "dates")
        elif len(cells) and SERIAL.fullmatch(first := cells[np.argmax(dates.places >= 0)].strip()):
            read = dates.texts[0].replace("T", " ")
            note = Note(f"'{name}' holds Excel's numbers for dates: {first} is read as {read}.")
        kind = kind or time_type(dates)
        question = None if chosen_order else order_question(dates)
        return TypedColumn(kind, *time_column(dates, order, kind), None, order, question, note)

    def _cell(self, cells: np.ndarray, strays: np.ndarray) -> str:
        return f"row {self.row_of(strays[0]):,} has '{cells[strays[0]].strip()[:40]}'"

    def _contradicted(
        self, name: str, cells: np.ndarray, strays: np.ndarray, rule: str, setting: str
    ) -> ReadError:
        return ReadError(
            f"{self.sheet.path}: column '{name}' is set to have {rule}, but "
            f"{self._cell(cells, strays)}. Change {SETTING}.",
            setting,
        )

    def _blanked(self, name: str, cells: np.ndarray, strays: np.ndarray, what: str) -> Note:
        return Note(
            f"Cells of '{name}' that are not {what}, and are read as blank: {len(strays):,} "
            f"({self._cell(cells, strays)}).",
            is_warning=True,
        )

    def _left_as_text(
        self, heading: Heading, cells: np.ndarray, strays: np.ndarray, what: str
    ) -> TypedColumn:
        """Nothing is lost this way, and Unexpected Values can show the cells."""
        more = f", with {len(strays) - 1:,} more such cells" * (len(strays) > 1)
        text = (
            f"'{heading.name}' is read as text, since {self._cell(cells, strays)}{more}. Correct "
            f"the file, or set the column's type to {what} to read such cells as blank."
        )
        return replace(_labels(heading, cells, read_as.TEXT), note=Note(text, is_warning=True))


def _is_totals_label(cells: np.ndarray, strays: np.ndarray) -> bool:
    """One word in the last row, such as Total, does not make a column text."""
    is_last = len(cells) > 3 and strays.tolist() == [len(cells) - 1]
    return is_last and not re.search(r"\d", cells[-1])


def _are_codes(name: str, shapes: NumberShapes) -> bool:
    texts = shapes.texts
    if not len(texts) or not texts.str.contains(r"\d").any():
        return False
    is_named = is_named_code(StringVariable(name))
    # Some programs write every whole number as 2007.0.
    has_fraction = texts.str.contains(grammar.FRACTION) & ~(texts.str.endswith(".0") & is_named)
    if shapes.marks and (shapes.signs or has_fraction.any()):
        return False
    # 12E345 may pass for a number, but quantities are written with a signed exponent or none.
    is_lossy = texts.str.fullmatch(CODE_SHAPE).any() or texts.str.fullmatch(r"\d\d+E\d+").any()
    return bool(is_named or (is_lossy and has_fraction.mean() <= 0.5))


def _number_column(
    name: str, numbers: np.ndarray, shapes: NumberShapes, mark: str, kind: str | None
) -> TypedColumn:
    # Orange shows, and Save Data writes, as many decimals as the variable has.
    fractions = [re.search(rf"[{mark}](\d*)", text) for text in shapes.texts]
    decimals = max((len(found[1]) for found in fractions if found), default=0)
    has_exponent = any(re.search(grammar.EXPONENT, text) for text in shapes.texts)
    variable = ContinuousVariable(name, None if has_exponent else decimals)
    if shapes.signs:
        variable.attributes[UNIT] = shapes.signs[0]
    is_money = bool(shapes.signs) and shapes.signs != ("%",)
    kind = kind or (read_as.MONEY if is_money else read_as.NUMBER)
    return TypedColumn(kind, variable, numbers.clip(-INFINITY, INFINITY), mark)


def _labels(heading: Heading, cells: np.ndarray, kind: str | None) -> TypedColumn:
    places, distinct = pd.factorize(cells)
    texts = [_unquoted(cell) if cell[:1] == " " else cell.strip() for cell in distinct]
    # Among abbreviations such as EU and APAC, NA is one too.
    others = set(texts) - set(MISSING)
    keeps_na = others and all(re.fullmatch("[A-Z]{2,5}", text) for text in others)
    blanks = set(MISSING) - ({"NA"} if keeps_na else set())
    labels = np.array(["" if text in blanks else text for text in texts], object)
    values, count = set(labels) - {""}, np.count_nonzero((labels != "")[places])
    if kind is None:
        is_few = len(values) <= min(round(count**0.7), MOST_CATEGORIES)
        kind = read_as.CATEGORY if is_few else read_as.TEXT
    repeats = kind == read_as.CODE and len(values) <= min(count / 2, MOST_CODES)
    if kind != read_as.CATEGORY and not repeats:
        return TypedColumn(kind, StringVariable(heading.name), labels[places])
    listed = [*heading.categories, *natural_sorted(sorted(values - set(heading.categories)))]
    indices = pd.Index(listed, dtype=object).get_indexer(labels).astype(float)
    indices[indices < 0] = np.nan
    return TypedColumn(kind, DiscreteVariable(heading.name, listed), indices[places])
