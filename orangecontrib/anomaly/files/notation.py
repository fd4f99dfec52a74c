"""Where a column stands in its file, and how it is written there."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notation:
    """Where a column stands in its file, and how its values are written there."""

    # Counted from 0. A time that was joined from several columns has several.
    fields: list[int]
    type: str
    decimal: str | None = None
    date_order: str | None = None
