"""How a file writes its numbers.

$1,250.75 and $3,999.10 have one shape and are read alike, so a column of any length is judged by
its few shapes.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd
from Orange.data.io import ExcelReader

from ..columns.formatting.cell_text import exact_number
from ..columns.parsing import amounts
from ..columns.parsing import number_grammar as grammar
from ..columns.parsing.placeholders import BLANKS, NO_VALUE
from ..columns.parsing.texts import MOST_UNREADABLE
from ..columns.roles.currencies import ANY_SIGN, CURRENCIES
from .messages import Choice, Note, Question
from .sheet import Sheet
from .workbooks import Workbook

# What stands for a missing value in a column of any type.
MISSING = (*BLANKS, *ExcelReader.ERRORS)
# Numbers have far fewer shapes, so a column with more holds text.
MOST_SHAPES = 5_000
# Stands between cells that are joined into one string. No cell holds it.
BETWEEN = "\0"
MARK_LABELS = {".": "The point is the decimal mark", ",": "The comma is the decimal mark"}
# Table.from_numpy would blank inf, and so hide the row. Encoders score both alike.
INFINITY = 1e300
INFINITE = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_FIRST_ZERO = re.compile(r"0(?<![0-9]0)")
_ONES = str.maketrans("023456789\1", "1111111110")
# Letters that touch a whole number, as in INR0042, make a code.
_CURRENCY_CODE = re.compile(r"(?<![^\W\d])(?:[A-Z]{3}|kr\.?|Fr\.)(?![^\W\d]|\d+$|-\d+$)")
_DOUBTFUL = re.compile(rf"\d{grammar.DECIMAL_MARK}{grammar.THREE_DIGITS}")
_GROUP_SPACES = grammar.SPACES + grammar.APOSTROPHES


def shapes_of(cells: Iterable[str]) -> list[str]:
    """The cells with 1 for every digit but a leading zero."""
    # One long text is translated many times faster than its pieces.
    return _FIRST_ZERO.sub("\1", BETWEEN.join(cells)).translate(_ONES).split(BETWEEN)


def is_blank(text: str) -> bool:
    return text.strip() in MISSING or text.strip().casefold() in NO_VALUE


@dataclass(frozen=True)
class NumberShapes:
    """The distinct shapes of a column's filled cells, with one sign for any currency's code."""

    texts: pd.Series
    # The currencies and per cent signs, as they are written.
    signs: tuple[str, ...]
    # Whether there were too many to gather.
    is_partial: bool
    # The cells that were left out: blanks, and the spellings of infinity.
    others: tuple[str, ...] = ()

    @classmethod
    def of(cls, shapes: Collection[str]) -> Self:
        others = {shape for shape in shapes if is_blank(shape) or INFINITE.fullmatch(shape.strip())}
        kept = [shape.strip() for shape in sorted(shapes) if shape not in others]
        texts = pd.Series(kept, dtype=object)
        codes = {code for text in kept for code in _CURRENCY_CODE.findall(text)}
        codes = {
            code for code in codes if len(code) < 3 or code.lower() in CURRENCIES or "." in code
        }
        signs = (*sorted(codes, key=lambda code: (-len(code), code)), *amounts.signs(texts))
        return cls(_unsigned(texts, signs), signs, len(shapes) > MOST_SHAPES, tuple(others))

    @cached_property
    def marks(self) -> list[str]:
        """The decimal marks with which all are numbers."""
        if len(self.signs) > 1 or self.is_partial:
            return []
        return amounts.notations(self.texts) if len(self.texts) else ["."]

    @cached_property
    def shown_mark(self) -> str | None:
        """The mark that some cell proves, if any does."""
        marks = self.marks
        is_shown = len(marks) == 1 and self.texts.str.contains(grammar.DECIMAL_MARK).any()
        return marks[0] if is_shown else None

    def read(self, cells: np.ndarray, mark: str) -> np.ndarray:
        """The numbers of the cells that have these shapes, all of which this mark must read."""
        if not self.others:
            return _parsed(cells, mark, self.signs)
        numbers, is_other = np.empty(len(cells)), pd.Series(cells, dtype=object).isin(self.others)
        numbers[is_other] = [np.nan if is_blank(cell) else float(cell) for cell in cells[is_other]]
        numbers[~is_other] = _parsed(cells[~is_other], mark, self.signs)
        return numbers

    def are_readable(self, mark: str) -> bool:
        return bool(self.marks) and self.unreadable(mark).empty

    def unreadable(self, mark: str) -> pd.Series:
        return amounts.unreadable(self.texts, mark) if len(self.texts) else self.texts


class ShapeSurvey:
    """Gathers the shapes of a file's columns, some rows at a time."""

    def __init__(self, names: Iterable[str]) -> None:
        self._found: dict[str, set[str]] = {name: set() for name in names}

    def add(self, name: str, cells: Collection[str]) -> None:
        if len(cells) and len(found := self._found[name]) <= MOST_SHAPES:
            found.update(shapes_of(cells))

    def shapes(self) -> dict[str, NumberShapes]:
        return {name: NumberShapes.of(found) for name, found in self._found.items()}


def _unsigned(texts: pd.Series, signs: Iterable[str]) -> pd.Series:
    for sign in signs:
        if not amounts.SIGN.fullmatch(sign):
            texts = texts.str.replace(sign, ANY_SIGN, regex=False)
    return texts


def possible_marks(sheet: Sheet, name: str, columns: Mapping[str, NumberShapes]) -> list[str]:
    """The decimal marks with which a column can be read. Two are a question for the user.

    A column of such as 1.626 is settled by Excel's own numbers, or else by the other `columns`.
    """
    shapes, at = columns[name], sheet.names.index(name)
    if isinstance(sheet.file, Workbook) and at in sheet.file.fraction_fields:
        known: str | None = sheet.file.decimal
    else:
        known = sheet.chosen.for_column("decimal", name)
    if known:
        return [known] if shapes.are_readable(known) else []
    if len(marks := shapes.marks) < 2:
        return marks
    if sheet.layout.headings[at].type:
        return ["."]
    # Excel's numbers say nothing of how its texts are written.
    if not isinstance(sheet.file, Workbook):
        shown = {mark for other in columns.values() if (mark := other.shown_mark)}
        if len(shown) == 1:
            return list(shown)
        if not shown and _are_fixed_decimals(sheet, shapes):
            return ["."]
    return marks


def marks_despite_strays(
    sheet: Sheet | None, name: str, columns: Mapping[str, NumberShapes], sample: np.ndarray
) -> list[str]:
    """As `possible_marks`, but never empty: cells that are no numbers are passed over."""
    shapes = columns[name]
    if not shapes.marks:
        counts = {m: np.isfinite(read_numbers(sample, m)).sum() for m in grammar.DECIMAL_MARKS}
        strays = shapes.unreadable(max(counts, key=counts.__getitem__))
        shapes = NumberShapes(shapes.texts.drop(strays.index), shapes.signs[:1], False)
    marks = possible_marks(sheet, name, {**columns, name: shapes}) if sheet else []
    return marks or shapes.marks or ["."]


def _are_fixed_decimals(sheet: Sheet, shapes: NumberShapes) -> bool:
    """Where commas part the cells, a point and three digits in every one are fixed decimals."""
    return sheet.settings.separator == "," and shapes.texts.str.contains(".", regex=False).all()


def mark_note(
    sheet: Sheet, name: str, columns: Mapping[str, NumberShapes], cells: np.ndarray, mark: str
) -> Note | None:
    """What to say where the column's own cells are slim evidence for its decimal `mark`."""
    shapes, heading = columns[name], sheet.layout.headings[sheet.names.index(name)]
    if heading.type or sheet.chosen.for_column("decimal", name) or not sheet.settings.separator:
        return None
    if len(shapes.marks) > 1 and (example := next(filter(_DOUBTFUL.search, cells), None)):
        number = exact_number(read_numbers(np.array([example], object), mark)[0])
        is_shown = any(other.shown_mark for other in columns.values())
        why = "the file's other numbers show" if is_shown else "commas part the cells"
        return Note(f"In '{name}', {example} is read as {number}, as {why}.", not is_shown)
    # Among such as 70.125, one slip such as 70,5 would make thousands of all the others.
    has_points = shapes.texts.str.contains(".", regex=False).any()
    if mark == "," and has_points and not shapes.texts.str.contains(r"\..*[.,]").any():
        commas, points = (sum(sign in cell for cell in cells) for sign in ",.")
        if commas < MOST_UNREADABLE * points and not shapes.signs:
            text = f"In '{name}', points set off thousands, since a few cells have a decimal comma."
            return Note(f"{text} If those are slips, correct them in the file.", is_warning=True)
    return None


def mark_question(name: str, cells: Iterable[str]) -> Question:
    examples = tuple(dict.fromkeys(map(str.strip, islice(filter(_DOUBTFUL.search, cells), 3))))
    texts = np.array(examples, object)
    choices = (
        Choice(mark, label, tuple(map(exact_number, read_numbers(texts, mark))))
        for mark, label in MARK_LABELS.items()
    )
    text = f"Column '{name}' has a mark that may be decimal or set off thousands."
    return Question("decimal", name, text, examples, tuple(choices))


def read_numbers(cells: np.ndarray, mark: str) -> np.ndarray:
    """The cells as numbers. Those that are blank, or no numbers with this mark, are NaN."""
    numbers = np.full(len(cells), np.nan)
    if not len(cells):
        return numbers
    places, distinct = pd.factorize(np.array(shapes_of(cells), object))
    found = NumberShapes.of(distinct)
    unsigned = _unsigned(
        pd.Series([shape.strip() for shape in distinct], dtype=object), found.signs
    )
    is_stray = unsigned.isin(found.unreadable(mark)).to_numpy()[places]
    numbers[~is_stray] = found.read(cells[~is_stray], mark)
    return numbers


def stray_rows(cells: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The rows that are neither numbers nor blank."""
    unread = np.flatnonzero(np.isnan(numbers))
    return unread[np.array([not is_blank(cell) for cell in cells[unread]], bool)]


def _parsed(cells: np.ndarray, mark: str, signs: Iterable[str]) -> np.ndarray:
    if not len(cells):
        return np.empty(0)
    # Most numbers are plain, and most others need only lose their signs and separators.
    with suppress(ValueError):
        if mark == ".":
            return cells.astype(float)
    text = BETWEEN.join(cells)
    for dropped in (*signs, grammar.GROUP_MARK_FOR[mark], *_GROUP_SPACES):
        text = text.replace(dropped, "")
    with suppress(ValueError):
        return np.array(text.replace(mark, ".").split(BETWEEN), object).astype(float)
    return amounts.parsed(_unsigned(pd.Series(cells, dtype=object), signs), mark)
