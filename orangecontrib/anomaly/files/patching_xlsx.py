"""Replacing single cells of an Excel workbook.

Only their elements in the sheet's XML are rewritten. A round trip through openpyxl would lose
charts, and the values of formulas.
"""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, time
from io import BytesIO
from typing import NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZipFile

from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils.cell import get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

from ..columns.formatting.cell_text import exact_number
from ..columns.parsing.number_grammar import LEADING_ZERO, MOST_DIGITS, SIGNED_EXPONENT
from ..estimators.checks import DataError
from .patching_sheet import CellElement, Place, SheetIndex

NUMBER = re.compile(
    rf"-?(?!{LEADING_ZERO})\d{{1,{MOST_DIGITS}}}(?:\.\d+)?(?:{SIGNED_EXPONENT})?", re.ASCII
)
CLOCK = r"\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
MOMENT = re.compile(rf"\d{{4}}-\d\d-\d\d(?:[ T]{CLOCK})?|{CLOCK}", re.ASCII)
FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
CALCULATION = re.compile(rb"(<(?:\w+:)?calcPr\b)([^>]*)")
LONGEST_TEXT = 32_767


class CellEdit(NamedTuple):
    """A cell's old and new text, and the new value as a number (1234.5) or date (2025-03-01)."""

    old: str
    new: str
    plain: str


def patched_xlsx(content: bytes, sheet: str, edits: Mapping[Place, CellEdit]) -> bytes:
    """A new text becomes a number or a date where it is one, and its cell or column holds such."""
    with ZipFile(BytesIO(content)) as source:
        book_part = next(
            part
            for kind, part in _relationships(source, "").values()
            if kind.endswith("/officeDocument")
        )
        book = ElementTree.fromstring(source.read(book_part))
        related = _relationships(source, book_part)
        (entry,) = (one for one in book.iterfind("{*}sheets/*") if one.get("name") == sheet)
        sheet_part = next(related[id_][1] for key, id_ in entry.items() if key.endswith("}id"))
        is_1904 = any(one.get("date1904") in ("1", "true") for one in book.iterfind("{*}*"))
        epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
        parts = {sheet_part: _patched_sheet(source.read(sheet_part), edits, epoch)}
        sheets = (part for kind, part in related.values() if kind.endswith("/worksheet"))
        if any(FORMULA.search(source.read(part)) for part in sheets):
            parts[book_part] = CALCULATION.sub(_recalculating, source.read(book_part))
        with ZipFile(copy := BytesIO(), "w") as target:
            for member in source.infolist():
                target.writestr(member, parts.get(member.filename) or source.read(member))
    return copy.getvalue()


def _relationships(archive: ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """By their ids, the types and names of the parts to which a part refers."""
    folder, name = posixpath.split(part)
    listed = ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    return {
        one.attrib["Id"]: (
            one.attrib["Type"],
            posixpath.normpath(posixpath.join(folder, one.attrib["Target"])).lstrip("/"),
        )
        for one in listed
    }


def _recalculating(settings: re.Match[bytes]) -> bytes:
    """Without this, Excel would go on showing the totals from before the corrections."""
    others = re.sub(rb"""\sfullCalcOnLoad=["']\w*["']""", b"", settings[2])
    return settings[1] + b' fullCalcOnLoad="1"' + others


def _patched_sheet(xml: bytes, edits: Mapping[Place, CellEdit], epoch: datetime) -> bytes:
    index, pieces, done = SheetIndex(xml, edits), [], 0
    styles = {column: index.number_style(column) for column in {column for _, column in edits}}
    for (row, column), edit in sorted(edits.items()):
        cells = index.rows[row].cells
        _check_editable(index, row, column, edit.new)
        if cell := cells.get(column):
            start, end = cell.start, _end_of(xml, cell)
        else:
            later = (other.start for at, other in cells.items() if at > column)
            start = end = min(later, default=index.rows[row].end)
        attributes, value = _contents(cell, styles[column], edit, epoch)
        attributes = {"r": _reference(row, column)} | attributes
        listed = "".join(f" {key}={quoteattr(text)}" for key, text in attributes.items())
        element = re.sub("(</?)", rf"\1{index.prefix}", f"<c{listed}>{value}</c>")
        # As character references, the text suits whichever encoding the sheet declares.
        pieces += [xml[done:start], element.encode("ascii", "xmlcharrefreplace")]
        done = end
    return b"".join([*pieces, xml[done:]])


def _end_of(xml: bytes, cell: CellElement) -> int:
    tag_end = xml.index(b">", cell.start) + 1
    return tag_end if xml.endswith(b"/>", 0, tag_end) else xml.index(b">", cell.end) + 1


def _contents(
    cell: CellElement | None, number_style: str | None, edit: CellEdit, epoch: datetime
) -> tuple[dict[str, str], str]:
    """The new element's attributes and children. It keeps its style, if that can show the value."""
    own = {"s": cell.attributes["s"]} if cell and "s" in cell.attributes else {}
    if not edit.new:
        return own, ""
    was_number = cell is not None and cell.is_number
    was_moment = was_number and bool(MOMENT.fullmatch(edit.old))
    usual = own if number_style is None else {"s": number_style}
    if NUMBER.fullmatch(edit.plain) and (was_number or number_style is not None):
        return usual if was_moment or cell is None else own, f"<v>{edit.plain}</v>"
    serial = _serial(edit.plain, epoch)
    if serial is not None and (was_moment or number_style not in (None, "0")):
        return own if was_moment else usual, f"<v>{exact_number(serial)}</v>"
    # Excel reads _x0041_ as the letter A, unless its underscore is written in that way too.
    text = escape(re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", edit.new), {"\r": "&#13;"})
    return own | {"t": "inlineStr"}, f'<is><t xml:space="preserve">{text}</t></is>'


def _serial(text: str, epoch: datetime) -> float | None:
    """Excel's number for a date or a time of day, if the text is one that Excel can hold."""
    if MOMENT.fullmatch(text):
        with suppress(ValueError):
            if text[2] == ":":
                return to_excel(time.fromisoformat(text))
            if (serial := to_excel(datetime.fromisoformat(text), epoch)) >= 1:
                return serial
    return None


def _reference(row: int, column: int) -> str:
    return f"{get_column_letter(column + 1)}{row}"


def _check_editable(index: SheetIndex, row: int, column: int, text: str) -> None:
    def covers(area: tuple[int, int, int, int]) -> bool:
        left, top, right, bottom = area
        return left <= column + 1 <= right and top <= row <= bottom

    cell, name = index.rows[row].cells.get(column), f"Cell {_reference(row, column)}"
    forget = "and press Forget on its decision in the Decisions tab"
    if (cell and cell.has_formula) or any(map(covers, index.arrays)):
        raise DataError(f"{name} holds a formula, which would be lost. Mend it in Excel, {forget}.")
    if any(covers(area) and area[:2] != (column + 1, row) for area in index.merged):
        raise DataError(f"{name} is merged with another. Correct it in Excel, {forget}.")
    if len(text) > LONGEST_TEXT or ILLEGAL_CHARACTERS_RE.search(text):
        raise DataError(
            f"{name} cannot hold its new value, which is too long or has a control character. "
            "Edit the value."
        )
