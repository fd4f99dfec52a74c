"""Replacing single fields of a CSV file. Every other byte stays as it is."""

import codecs
import re
from collections.abc import Mapping
from itertools import groupby

from ..estimators.checks import DataError
from ..estimators.progress import checkpoint

LINE_END = re.compile(r"\r\n?|\n")
# These codecs write a byte order mark of their own choice. Their plain forms keep the file's.
PLAIN_CODECS = {
    "utf-8-sig": ("utf-8",),
    "utf-16": ("utf-16-le", "utf-16-be"),
    "utf-32": ("utf-32-le", "utf-32-be"),
}
BOM = "\ufeff"


def patched_csv(
    content: bytes, encoding: str, separator: str, edits: Mapping[tuple[int, int], str]
) -> bytes:
    """`edits` has new texts by the line on which their record starts, from 1, and field, from 0."""
    codec = _plain_codec(content, encoding)
    text = content.decode(codec)
    if text.encode(codec) != content:
        raise DataError(
            f"Some of the file's characters cannot be written back exactly in {encoding}. Save it "
            "as CSV UTF-8 in Excel, and import that."
        )
    unquoted = rf"[^{re.escape(separator)}\r\n]*"
    field = re.compile(rf'"[^"]*(?:""[^"]*)*"{unquoted}|{unquoted}')
    starts = [int(text.startswith(BOM)), *(end.end() for end in LINE_END.finditer(text))]
    pieces, done = [], 0
    for line, places in groupby(sorted(edits), key=lambda place: place[0]):
        checkpoint()
        spans = _spans(text, starts[line - 1], field, separator)
        fields = [text[start:end] for start, end in spans]
        for _, column in places:
            _check_fits(new := edits[line, column], codec, line)
            # A record may stop short of its last, empty fields.
            fields += [""] * (column + 1 - len(fields))
            fields[column] = _field(new, fields[column], separator)
        # An empty line is no record.
        pieces += [text[done : spans[0][0]], separator.join(fields) or '""']
        done = spans[-1][1]
    return "".join([*pieces, text[done:]]).encode(codec)


def _plain_codec(content: bytes, encoding: str) -> str:
    name = codecs.lookup(encoding).name
    if name not in PLAIN_CODECS:
        return name
    plain = PLAIN_CODECS[name]
    return next((codec for codec in plain if content.startswith(BOM.encode(codec))), plain[0])


def _spans(text: str, start: int, field: re.Pattern[str], separator: str) -> list[tuple[int, int]]:
    """Where each field of the record at `start` lies, with its quotation marks."""
    spans = []
    while match := field.match(text, start):
        spans.append(match.span())
        if not text.startswith(separator, match.end()):
            break
        start = match.end() + len(separator)
    return spans


def _field(new: str, old: str, separator: str) -> str:
    """In quotation marks if the old field was, or if the new one needs them."""
    if old.startswith('"') or any(mark in new for mark in (separator, '"', "\r", "\n")):
        return '"' + new.replace('"', '""') + '"'
    return new


def _check_fits(text: str, codec: str, line: int) -> None:
    try:
        text.encode(codec)
    except UnicodeEncodeError as error:
        raise DataError(
            f"The new value in line {line:,} has '{text[error.start]}', which the file's encoding "
            f"({codec}) lacks. Edit the value, or save the file as CSV UTF-8 in Excel and import "
            "that."
        ) from None
