"""Where the cells of a worksheet lie in its XML, so that single ones can be replaced."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from xml.parsers import expat

from openpyxl.utils.cell import column_index_from_string, range_boundaries

from ..estimators.progress import checkpoint

# A row from 1, and a column from 0.
Place = tuple[int, int]


@dataclass
class CellElement:
    """A cell's element: the offsets of its start tag and of its end tag, and what it holds."""

    start: int
    attributes: dict[str, str]
    end: int = 0
    has_value: bool = False
    has_formula: bool = False

    @property
    def is_number(self) -> bool:
        return self.has_value and self.attributes.get("t", "n") in ("n", "d")


@dataclass
class RowElement:
    """A row's cells by their columns, and the offset of its end tag."""

    cells: dict[int, CellElement] = field(default_factory=dict)
    end: int = 0


class SheetIndex:
    """The elements of some rows of a worksheet, and what some of its columns mostly hold."""

    def __init__(self, xml: bytes, places: Collection[Place]) -> None:
        self.rows = {row: RowElement() for row, _ in places}
        # That of the sheet's namespace, such as "x:".
        self.prefix = ""
        # Left, top, right and bottom, from 1.
        self.merged: list[tuple[int, int, int, int]] = []
        self.arrays: list[tuple[int, int, int, int]] = []
        # By column, a count of the numbers' styles. Texts count under None.
        self._styles: dict[int, Counter[str | None]] = defaultdict(Counter)
        self._columns = {column for _, column in places}
        self._row, self._column = 0, -1
        self._cell: CellElement | None = None
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._open, self._close
        self._parser.Parse(xml, True)

    def number_style(self, column: int) -> str | None:
        """The commonest style of the column's numbers and dates; None if it mostly has texts."""
        styles = self._styles[column].copy()
        texts = styles.pop(None, 0)
        # One of the texts is the column's name.
        return styles.most_common(1)[0][0] if styles and styles.total() >= texts - 1 else None

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        name, cell = tag.rpartition(":")[2], self._cell
        if cell is not None:
            cell.has_value |= name in ("v", "is")
            cell.has_formula |= name == "f"
            if name == "f" and attributes.get("t") in ("array", "dataTable"):
                self.arrays.append(range_boundaries(attributes["ref"]))
        elif name == "c":
            # Without a reference, a cell or a row follows the one before it.
            letters = attributes.get("r", "").rstrip("0123456789")
            self._column = column_index_from_string(letters) - 1 if letters else self._column + 1
            self._cell = CellElement(self._parser.CurrentByteIndex, attributes)
        elif name == "row" and tag == f"{self.prefix}row":
            checkpoint()
            self._row, self._column = int(float(attributes.get("r", self._row + 1))), -1
        elif name == "sheetData":
            self.prefix = tag.removesuffix(name)
        elif name == "mergeCell":
            self.merged.append(range_boundaries(attributes["ref"]))

    def _close(self, tag: str) -> None:
        cell, row = self._cell, self.rows.get(self._row)
        if cell is not None and tag == f"{self.prefix}c":
            self._cell, cell.end = None, self._parser.CurrentByteIndex
            if cell.has_value and self._column in self._columns:
                style = cell.attributes.get("s", "0") if cell.is_number else None
                self._styles[self._column][style] += 1
            if row is not None:
                row.cells[self._column] = cell
        elif row is not None and tag == f"{self.prefix}row":
            row.end = self._parser.CurrentByteIndex
