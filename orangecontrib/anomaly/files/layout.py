"""Where a table starts among a file's first records, and what its header says."""

import re
from dataclasses import dataclass, field
from itertools import count, pairwise, zip_longest
from statistics import median_low
from typing import Any

from Orange.data.io import CSVReader
from Orange.data.io_base import Flags
from Orange.data.util import get_unique_names_duplicates

from ..columns.parsing.placeholders import BLANKS, PLACEHOLDERS
from ..columns.roles import read_as

# So many records are looked at to find the header, and are shown as written.
TOP_ROWS = 100
# A number, an amount, a date or a time, roughly.
VALUE = re.compile(r"\W*(?:[A-Z]{3} )?\W*\d(?:[\d\W]|(?<=\d)[TEeQ](?=[-+\d]))*(?:Z| [A-Z]{2,3})?")
PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/Q][-/\d]+)?")
# Orange's marks for a column's role and type, as in C#heat or mS#name.
TYPE_PREFIX = re.compile("^([cimwCNDST]|[cimw][CNDST]|[CNDST][cimw])#")
ORANGE_TYPES = {
    **dict.fromkeys(("c", "n", "continuous", "numeric"), read_as.NUMBER),
    **dict.fromkeys(("d", "discrete", "categorical"), read_as.CATEGORY),
    **dict.fromkeys(("s", "string", "text"), read_as.TEXT),
    **dict.fromkeys(("t", "time"), read_as.DATE_AND_TIME),
}
UNIT = "unit"
Records = list[list[str]]


@dataclass(frozen=True)
class Heading:
    """What the header says of one column."""

    name: str
    written: str
    # The rest comes from a row of units, or from a header in Orange's own form.
    type: str | None = None
    categories: tuple[str, ...] = ()
    is_class: bool = False
    is_meta: bool = False
    attributes: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Layout:
    """The header's place among the records, counted from 0, and that of the first row of data."""

    header: int | None
    start: int
    headings: tuple[Heading, ...]
    has_units: bool = False


def column_names(header: list[str]) -> list[str]:
    """Blank and repeated names become what Orange's File calls them."""
    numbers = count(1)
    names = (re.sub(r"\s*[\r\n]\s*", " ", name.strip()) for name in header)
    return get_unique_names_duplicates([name or f"Feature {next(numbers)}" for name in names])


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def extent(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _is_value(cell: str) -> bool:
    return len(cell) < 50 and bool(VALUE.fullmatch(cell.strip()))


def find_header(top: Records) -> int:
    """The first record as wide as the table. Titles are narrower, or have few of its cells."""
    fullest = max(map(filled, top))
    wide = [at for at, cells in enumerate(top) if 2 * filled(cells) > fullest]
    usual = median_low(extent(top[at]) for at in wide)
    first = next(at for at in wide if extent(top[at]) >= usual)
    above = [at for at in range(first) if filled(top[at]) > 1]
    # The last columns, or most of them, may have no names.
    return above[-1] if above and holds_data(top, first) else first


def holds_data(top: Records, at: int) -> bool:
    """Whether a record has values where the next has them, and not such as name columns."""
    below = next((cells for cells in top[at + 1 :] if filled(cells)), [])
    values = [cell.strip() for cell in top[at] if _is_value(cell)]
    if len(values) > 1 and all(map(PERIOD.fullmatch, values)) and len(set(values)) == len(values):
        return any(map(PERIOD.fullmatch, below[1:]))
    if len(values) > 2 and all(map(str.isdecimal, values)):
        steps = {int(second) - int(first) for first, second in pairwise(values)}
        if len(steps) == 1 and min(steps) > 0:
            return False
    pairs = [(a, b) for a, b in zip(top[at], below, strict=False) if a.strip() and _is_value(b)]
    return 2 * sum(_is_value(cell) for cell, _ in pairs) > len(pairs)


def layout_of(top: Records, header: int | None, width: int) -> Layout:
    """`top` reaches some way below the header."""
    if header is None:
        return Layout(None, 0, tuple(Heading(name, "") for name in column_names([""] * width)))
    written, second, third = (
        (cells + [""] * width)[:width] for cells in [*top[header : header + 3], [], []][:3]
    )
    if len(top) > header + 2 and _is_oranges(written, second, third):
        headings = map(_declared, column_names(written), written, second, map(Flags.split, third))
        return Layout(header, header + 3, tuple(headings))
    has_units = _are_units(second, top[header + 2 :])
    names = column_names([TYPE_PREFIX.sub("", name) for name in written])
    found = []
    for name, text, unit in zip(names, written, second, strict=True):
        marks = prefix[1] if (prefix := TYPE_PREFIX.match(text)) else ""
        kind = "".join(filter(str.isupper, marks)).lower()
        found.append(_declared(name, text, kind, list(filter(str.islower, marks))))
        if has_units and (unit := unit.strip(" []()-")):
            found[-1].attributes[UNIT] = unit
    return Layout(header, header + 1 + has_units, tuple(found), has_units)


def _is_oranges(names: list[str], types: list[str], flags: list[str]) -> bool:
    """Save Data writes types and roles below the names. Rows of blanks or letters look alike."""
    is_evident = (
        filled(types) == len(types)
        or any(len(cell) > 1 and cell in ORANGE_TYPES for cell in types)
        or any(cell in ("class", "meta") for cell in flags)
    )
    if not is_evident or any(map(_is_value, flags)):
        return False
    # Two words in each cell pass for lists of categories, and an empty row for no roles.
    is_named = any(cell.strip() in ORANGE_TYPES for cell in types) or filled(flags)
    return bool(is_named) and len(CSVReader.parse_headers([names, types, flags])[0]) == 3


def _declared(name: str, written: str, kind: str, marks: list[str]) -> Heading:
    try:
        flags = Flags(list(filter(Flags.RE_ALL.match, marks)))
    except ValueError:  # An annotation that is no literal.
        flags = Flags([mark for mark in marks if mark in Flags.ALL])
    kind = kind.strip()
    categories = tuple(dict.fromkeys(Flags.split(kind))) if " " in kind else ()
    declared = read_as.CATEGORY if categories else ORANGE_TYPES.get(kind)
    if flags.attributes.get(read_as.READ_AS) in (read_as.CODE, read_as.MONEY):
        declared = flags.attributes[read_as.READ_AS]
    is_meta = flags.m or flags.i or flags.w
    return Heading(name, written, declared, categories, flags.c, is_meta, flags.attributes)


def _are_units(cells: list[str], below: Records) -> bool:
    """Whether a record has no values, but words such as kg above the columns that have them."""
    if any(_is_value(cell) or re.match(r"\s*\d(?!/)", cell) for cell in cells):
        return False
    above_values, above_words = [], []
    for cell, column in zip(cells, zip_longest(*below, fillvalue=""), strict=False):
        if cell.strip() not in BLANKS and cell.strip().casefold() not in PLACEHOLDERS:
            texts = [text for text in column if text.strip() not in BLANKS]
            if 2 * sum(map(_is_value, texts)) > len(texts):
                above_values.append(cell)
            elif cell in texts:
                return False
            elif cell.strip()[0] not in "[(":
                above_words.append(cell)
    has_no_units = {cell.strip() for cell in cells} - {""} == {"-"}
    return has_no_units or len(set(above_values)) > len(above_words)
