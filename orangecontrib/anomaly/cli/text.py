"""Cells as text, and rows as CSV lines. Arrow's kernels let threads do this side by side."""

from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from ..columns.parsing.number_grammar import DECIMAL_MARK, DECIMAL_MARKS, EXPONENT, SIGN

# Spreadsheets in East Asian locales also accept the full-width signs.
FORMULA = r"^(\s*[-+=@－＋＝＠]|[\t\r])"
# Signed numbers and amounts, and the lone dash that stands for "none".
_NUMBER = rf"{DECIMAL_MARK}?\d[\d{DECIMAL_MARKS}]*({EXPONENT})?"
NO_FORMULA = rf"(?i)^\s*{SIGN}(\p{{Sc}}?{_NUMBER}\pZ?[%\p{{Sc}}]?|inf|infinity)?\s*$"
TAB_SUFFIXES = (".tab", ".tsv")
LINE_END = "\r\n"


@dataclass(frozen=True)
class Dialect:
    """The separator, decimal mark and encoding of CSV files."""

    # None where the user gave none.
    chosen_separator: str | None
    chosen_decimal: str | None
    encoding: str

    @property
    def separator(self) -> str:
        return self.chosen_separator or ","

    @property
    def decimal(self) -> str:
        return self.chosen_decimal or "."

    def with_tabs(self) -> "Dialect":
        return replace(self, chosen_separator="\t")


def as_strings(column: pa.Array, decimal: str = ".") -> pa.Array:
    """Any Parquet column as strings; nulls stay null."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    try:
        text = column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        # Lists, structures and raw bytes.
        values = column.to_pylist()
        return pa.array([None if value is None else str(value) for value in values], pa.string())
    if pa.types.is_timestamp(column.type) or pa.types.is_time(column.type):
        # Orange reads neither Z nor more than six decimals. Nanoseconds stay where there are some.
        text = pc.replace_substring_regex(text, r"(\.\d{6})000", r"\1")
        return pc.replace_substring(text, "Z", "+0000")
    if decimal != "." and (pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)):
        return pc.replace_substring(text, ".", decimal)
    return text


def may_hold(text: pa.Array, marks: str) -> bool:
    """Whether any cell may have one of the marks. One search of all the bytes is quickest."""
    stored = bytes(text.buffers()[2] or b"")
    return any(mark.encode() in stored for mark in marks)


def csv_lines(columns: list[pa.Array], dialect: Dialect) -> str:
    """The rows as CSV. Arrow's own writer would quote every text cell, even a CSV's numbers."""
    cells = [_cells(as_strings(column, dialect.decimal), dialect.separator) for column in columns]
    lines = pc.binary_join_element_wise(*cells, dialect.separator)
    return LINE_END.join([*lines.to_pylist(), ""])


def _cells(text: pa.Array, separator: str) -> pa.Array:
    text = text.fill_null("")
    formula = pc.match_substring_regex(text, FORMULA)
    if formula.true_count:
        harmless = pc.match_substring_regex(text.filter(formula), NO_FORMULA)
        formula = pc.replace_with_mask(formula, formula, pc.invert(harmless))
        text = _enclosed(text, formula, "'", "")
    if may_hold(text, f'"\r\n{separator}'):
        special = pc.match_substring_regex(text, f'["\\r\\n\\x{ord(separator):02x}]')
        text = _enclosed(pc.replace_substring(text, '"', '""'), special, '"', '"')
    return text


def _enclosed(text: pa.Array, mask: pa.Array, before: str, after: str) -> pa.Array:
    if not mask.true_count:
        return text
    return pc.if_else(mask, pc.binary_join_element_wise(before, text, after, ""), text)
