"""How a file writes its numbers.

$1,250.75 and $3,999.10 have one shape and are read alike, so a column of any length is judged by
its few shapes.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from Orange.data.io import ExcelReader

from ..columns.formatting.cell_text import exact_number
from ..columns.parsing import amounts
from ..columns.parsing import number_grammar as grammar
from ..columns.parsing.placeholders import BLANKS, NO_VALUE
from ..columns.roles.currencies import ANY_SIGN, CURRENCIES
from .messages import Choice, Question
from .sheet import Sheet
from .workbooks import Workbook

# What stands for a missing value in a column of any type.
MISSING = (*BLANKS, *ExcelReader.ERRORS)
# Numbers have far fewer shapes, so a column with more holds text.
MOST_SHAPES = 5_000
MARK_LABELS = {".": "The point is the decimal mark", ",": "The comma is the decimal mark"}
INFINITE = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_FIRST_ZERO = re.compile(r"0(?<![0-9]0)")
_ONES = str.maketrans("023456789\1", "1111111110")
# Letters that touch a whole number, as in INR0042, make a code.
_CURRENCY_CODE = re.compile(r"(?<![^\W\d])(?:[A-Z]{3}|kr\.?|Fr\.)(?![^\W\d]|\d+$|-\d+$)")
_GROUP_SPACES = grammar.SPACES + grammar.APOSTROPHES


def shapes_of(cells: Iterable[str]) -> list[str]:
    """The cells with 1 for every digit but a leading zero."""
    # One long text is translated many times faster than its pieces.
    return _FIRST_ZERO.sub("\1", "\0".join(cells)).translate(_ONES).split("\0")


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

    @classmethod
    def of(cls, shapes: Collection[str]) -> Self:
        kept = [
            shape.strip()
            for shape in sorted(shapes)
            if not (is_blank(shape) or INFINITE.fullmatch(shape.strip()))
        ]
        texts = pd.Series(kept, dtype=object)
        codes = {code for text in kept for code in _CURRENCY_CODE.findall(text)}
        codes = {
            code for code in codes if len(code) < 3 or code.lower() in CURRENCIES or "." in code
        }
        signs = (*sorted(codes, key=lambda code: (-len(code), code)), *amounts.signs(texts))
        return cls(_unsigned(texts, signs), signs, len(shapes) > MOST_SHAPES)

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

    def are_readable(self, mark: str) -> bool:
        return bool(self.marks) and (self.texts.empty or self.unreadable(mark).empty)

    def unreadable(self, mark: str) -> pd.Series:
        return amounts.unreadable(self.texts, mark)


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
        if not shown and is_taken_for_decimals(sheet, shapes):
            return ["."]
    return marks


def is_taken_for_decimals(sheet: Sheet, shapes: NumberShapes) -> bool:
    """Where commas part the cells, a point and three digits in every one are fixed decimals."""
    return sheet.settings.separator == "," and shapes.texts.str.contains(".", regex=False).all()


def mark_question(name: str, cells: Iterable[str]) -> Question:
    marked = (cell.strip() for cell in cells if re.search(rf"\d{grammar.DECIMAL_MARK}\d", cell))
    examples = tuple(dict.fromkeys(text for text, _ in zip(marked, range(3), strict=False)))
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
    each = pd.Series(shapes_of(cells), dtype=object)
    distinct = each.unique()
    signs = NumberShapes.of(distinct).signs
    trimmed = pd.Series([shape.strip() for shape in distinct], dtype=object)
    unreadable = amounts.unreadable(_unsigned(trimmed, signs), mark)
    is_infinite = trimmed.str.fullmatch(INFINITE).to_numpy(bool)
    if is_infinite.any():
        rows = each.isin(distinct[is_infinite]).to_numpy()
        numbers[rows] = cells[rows].astype(float)
    rows = ~each.isin(distinct[unreadable.index]).to_numpy()
    if rows.any():
        numbers[rows] = _parsed(cells[rows], mark, signs)
    return numbers


def _parsed(cells: np.ndarray, mark: str, signs: Iterable[str]) -> np.ndarray:
    text = joined = "\0".join(cells)
    for dropped in (*signs, grammar.GROUP_MARK_FOR[mark], *_GROUP_SPACES):
        text = text.replace(dropped, "")
    text = text.replace(mark, ".")
    # Accountants' brackets and the like need the slower way.
    with suppress(ValueError):
        return (cells if text == joined else np.array(text.split("\0"), object)).astype(float)
    return amounts.parsed(_unsigned(pd.Series(cells, dtype=object), signs), mark)
