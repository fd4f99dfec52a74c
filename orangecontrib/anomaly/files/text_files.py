"""The records of a CSV file, which may be compressed."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import median
from typing import IO, Any

from ..estimators.progress import checkpoint
from . import limits
from .layout import TOP_ROWS
from .messages import SETTING, ReadError

# Where several would fit, the first is taken: commas are also found inside numbers and names.
SEPARATORS = "\t;|,"
# Excel's way to state the separator, as a file's first line.
STATED_SEPARATOR = re.compile(r'"?sep=([^\w"\r\n])"?\W*', re.IGNORECASE)
# The sniffer is slow, and a few long lines are enough.
SNIFFED_CHARACTERS = 20_000
# Apostrophes and stray quotation marks too, which the sniffer would take for quoting.
_QUOTED = re.compile(r"""(?<![^\r\n\t;|,])"(?:[^"]|"")*"|["']""")


def _zstandard(packed: IO[bytes]) -> Any:
    try:
        import pyarrow
    except ImportError:
        raise ReadError(f"{packed.name} is packed with Zstandard. Unpack it first.") from None
    return pyarrow.input_stream(packed, compression="zstd")


UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _zstandard,
}


class TextFile:
    """A CSV file. Every line is a record, but for line breaks inside quotation marks."""

    # What a message calls the place of a record.
    place = "line"

    def __init__(self, path: Path, separator: str | None, encoding: str) -> None:
        self.path, self.encoding = path, encoding
        # The share of the file that has been read, and the line at which the last record began.
        self.share_read: Callable[[], float] = lambda: 0.0
        self.line = 1
        with self._lines() as lines:
            top = list(islice(lines, TOP_ROWS))
        stated = STATED_SEPARATOR.fullmatch(top[0]) if top else None
        self.states_separator = bool(stated)
        self.separator = separator or (stated[1] if stated else self._sniffed(top))

    def _sniffed(self, top: list[str]) -> str:
        # Quoted text may hold anything.
        lines = list(filter(None, re.split("[\r\n]", _QUOTED.sub("x", "".join(top)))))
        counts = [sum(map(line.count, SEPARATORS)) for line in lines]
        if not any(counts):
            return ","
        # Titles and notes have few separators, and would only hide the table's.
        usual = median(filter(None, counts))
        sample = [line for line, count in zip(lines, counts, strict=True) if 2 * count > usual]
        sniffer = csv.Sniffer()
        sniffer.preferred = list(SEPARATORS)
        try:
            shown = sample[: max(SNIFFED_CHARACTERS // len(sample[0]), 2)]
            return sniffer.sniff("\n".join(shown), SEPARATORS).delimiter
        except csv.Error:
            raise ReadError(
                f"{self.path}: its first lines do not show one separator, since they differ in "
                f"their number of cells. Set {SETTING}.",
                "separator",
            ) from None

    def records(self) -> Generator[list[str], None, None]:
        csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_LINE))
        with self._lines() as lines:
            reader, self.line = csv.reader(lines, delimiter=self.separator, strict=True), 1
            try:
                for cells in reader:
                    yield cells
                    self.line = reader.line_num + 1
            except csv.Error as error:
                raise ReadError(
                    f"{self.path}, line {self.line:,}: a quotation mark is not closed properly "
                    f"({error}). Correct the line or, if the file is cut off, export it again."
                ) from None

    def check_size(self) -> None:
        """Unpack and count, since the size that a packed file states may be false."""
        limits.check_unpacked(self.path, self.path.stat().st_size)
        if self.path.suffix.lower() in UNPACKERS:
            with self._bytes() as stream:
                size = 0
                while block := stream.read(2**22):
                    checkpoint()
                    limits.check_unpacked(self.path, size := size + len(block))

    @contextmanager
    def _bytes(self) -> Iterator[IO[bytes]]:
        unpack = UNPACKERS.get(self.path.suffix.lower(), lambda stream: stream)
        size = max(self.path.stat().st_size, 1)
        with self.path.open("rb") as stored:
            self.share_read = lambda: 1.0 if stored.closed else stored.tell() / size
            try:
                with unpack(stored) as stream:
                    yield stream
            except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
                raise ReadError(
                    f"{self.path} is cut off, damaged or locked ({error}). Close it in other "
                    "programs, or copy or export it again."
                ) from None

    @contextmanager
    def _lines(self) -> Iterator[Iterator[str]]:
        codec = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        with self._bytes() as stream:
            yield self._checked(io.TextIOWrapper(stream, codec, newline=""))

    def _checked(self, text: io.TextIOWrapper) -> Iterator[str]:
        longest = limits.LONGEST_LINE
        try:
            while line := text.readline(longest):
                if len(line) == longest:
                    raise limits.too_large(self.path, f"{longest:,} characters in one line")
                if "\0" in line:
                    raise ReadError(
                        f"{self.path} has null characters, so it is damaged or is not "
                        f"{self.encoding} text. Export it again, or set {SETTING} to utf-16-le.",
                        "encoding",
                    )
                yield line
        except UnicodeError:
            raise ReadError(
                f"{self.path} is not {self.encoding} text. Set {SETTING} to the one that it was "
                "saved in, such as cp1252 (Windows) or utf-16, or save it as CSV UTF-8.",
                "encoding",
            ) from None
