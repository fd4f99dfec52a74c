"""The choices of how a file is read, and what the controls are called."""

from typing import Any

from AnyQt.QtWidgets import QSpinBox, QWidget

from ...files.limits import MOST_ROWS
from ..base.options import OnChange, Option

# By the field of `ReadSettings`, for messages.
CONTROLS = {
    "sheet": "Sheet",
    "header_row": "Header row",
    "separator": "Separator",
    "encoding": "Encoding",
    "types": "the menu of the column's heading",
    "decimal": "the decimal mark in the menu of the column's heading",
    "date_order": "the order of dates in the menu of the column's heading",
}
SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Bar |",
    " ": "Space",
    ":": "Colon",
    "~": "Tilde ~",
    "^": "Caret ^",
}
ENCODINGS = {
    "utf-8": "Unicode (utf-8)",
    "utf-16": "Unicode (utf-16)",
    "cp1252": "Western European, Windows (cp1252)",
    "iso8859-15": "Western European (iso8859-15)",
    "mac-roman": "Western European, Mac (mac-roman)",
    "cp850": "Western European, DOS (cp850)",
    "cp1250": "Central European (cp1250)",
    "cp1257": "Baltic (cp1257)",
    "cp1251": "Cyrillic (cp1251)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "cp1255": "Hebrew (cp1255)",
    "cp1256": "Arabic (cp1256)",
    "cp874": "Thai (cp874)",
    "cp1258": "Vietnamese (cp1258)",
    "cp932": "Japanese (cp932)",
    "cp949": "Korean (cp949)",
    "gb18030": "Chinese, simplified (gb18030)",
    "cp950": "Chinese, traditional (cp950)",
}
# The spin box's value for "Automatic", since 0 means that there is no header.
AUTOMATIC_ROW = -1


def _automatic(widget: Any, setting: str) -> str:
    """The text of the automatic choice, with what it came to."""
    is_known = widget.reading and getattr(widget, setting) in ("", None)
    found = getattr(widget.reading.settings, setting) if is_known else None
    shown = SEPARATORS.get(found or "", found) if setting == "separator" else found
    return f"Automatic: {shown}" if found else "Automatic"


def sheets(widget: Any) -> dict[str, str]:
    names = widget.reading.preview.sheets if widget.reading else ()
    # Until the workbook is read, nobody can say that the chosen sheet is missing.
    names = names or filter(None, [widget.sheet])
    return {"": _automatic(widget, "sheet")} | {name: name for name in names}


def separators(widget: Any) -> dict[str, str]:
    return {"": _automatic(widget, "separator")} | SEPARATORS


class HeaderRow(Option):
    """Stores a row's number, 0 for no header, or None for automatic."""

    def control(self, changed: OnChange) -> QWidget:
        spin = QSpinBox(minimum=AUTOMATIC_ROW, maximum=MOST_ROWS, keyboardTracking=False)
        spin.setMinimumWidth(spin.fontMetrics().horizontalAdvance("Automatic: 100") + 30)
        spin.valueChanged.connect(lambda row: changed(None if row == AUTOMATIC_ROW else row))
        return spin

    def display(self, control: Any, widget: Any) -> None:
        row = self.stored(widget)
        control.setSpecialValueText(_automatic(widget, self.name))
        control.setValue(AUTOMATIC_ROW if row is None else row)

    def text(self, widget: Any) -> str:
        row = self.stored(widget)
        return _automatic(widget, self.name) if row is None else str(row or "None")
