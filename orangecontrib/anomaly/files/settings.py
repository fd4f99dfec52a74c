"""What the user can set about how a file is read."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from ..columns.parsing.date_spellings import ORDERS
from ..columns.parsing.number_grammar import DECIMAL_MARKS
from ..columns.roles.read_as import TYPES
from .messages import SETTING, Question, ReadError

# One value for all columns, or a value for each named column.
ByColumn = str | Mapping[str, str] | None


@dataclass(frozen=True)
class ReadSettings:
    """All are literals. What is None, or names no column, is read from the file itself."""

    sheet: str | None = None
    # Counted from 1, as a spreadsheet shows the file. 0 means that there is no header.
    header_row: int | None = None
    separator: str | None = None
    encoding: str = "utf-8"
    types: Mapping[str, str] = field(default_factory=dict)
    decimal: ByColumn = None
    date_order: ByColumn = None

    @classmethod
    def of(cls, literals: Mapping[str, Any]) -> Self:
        return cls(**{f.name: literals[f.name] for f in fields(cls) if f.name in literals})

    def literals(self) -> dict[str, Any]:
        return asdict(self)

    def for_column(self, setting: str, column: str) -> str | None:
        chosen = getattr(self, setting)
        return chosen.get(column) if isinstance(chosen, Mapping) else chosen

    def answered(self, question: Question, value: str) -> Self:
        answer: Any = value
        if question.column is not None:
            earlier = getattr(self, question.setting)
            answer = {**(earlier if isinstance(earlier, Mapping) else {}), question.column: value}
        return replace(self, **{question.setting: answer})

    def check(self) -> None:
        row, mark = self.header_row, self.separator
        if row is not None and not (isinstance(row, int) and row >= 0):
            raise ReadError(f"Set {SETTING} to a row's number, or 0 for no header.", "header_row")
        if mark is not None and (len(mark) != 1 or mark.isalnum() or mark in '"\r\n'):
            raise ReadError(f"Set {SETTING} to one punctuation mark, or a tab.", "separator")
        try:
            "a".encode(self.encoding)
        except (LookupError, TypeError, UnicodeError):
            raise ReadError(
                f"'{self.encoding}' is no encoding. Set {SETTING} to one such as cp1252.",
                "encoding",
            ) from None
        allowed = {"types": TYPES, "decimal": tuple(DECIMAL_MARKS), "date_order": ORDERS}
        for setting, choices in allowed.items():
            chosen = getattr(self, setting)
            for value in chosen.values() if isinstance(chosen, Mapping) else [chosen]:
                if value is not None and value not in choices:
                    listed = ", ".join(map(repr, choices))
                    raise ReadError(f"{value!r} does not suit {SETTING}. Use {listed}.", setting)
