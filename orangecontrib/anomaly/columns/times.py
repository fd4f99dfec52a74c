"""Columns of times. What counts is the hour and the weekday, which next month has too."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import TimeVariable, Variable

from ..estimators.checks import DataError
from .choice import TIME
from .encoded import Encoded, Encoder
from .reading import Column, distinct_texts

DAY = 86_400
WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"


def as_seconds(variable: Variable, values: np.ndarray) -> np.ndarray:
    """Since 1970. Plain numbers may be such seconds already, or dates such as 20250301."""
    if variable.is_time or (variable.is_continuous and not (values.astype(float) < 1e8).any()):
        return values.astype(float)
    codes, texts = distinct_texts(variable, values)
    parse = TimeVariable(variable.name).parse_exact_iso
    seconds = []
    for text in texts.str.removesuffix(".0"):
        try:
            seconds.append(parse(text if not text.isdigit() or len(text) == 8 else "none"))
        except ValueError:
            raise DataError(
                f"Column '{variable.name}' should hold times such as 2025-03-01 14:30, but has "
                f"'{text}'. Give its format in Edit Domain, or choose another role for it."
            ) from None
    return np.append(seconds, np.nan)[codes]


def utc_offset(variable: Variable | None) -> float:
    """In seconds: what turns a column's values into the clock times that Orange shows."""
    is_time = variable is not None and variable.is_time
    return variable.timezone.utcoffset(None).total_seconds() if is_time else 0.0  # type: ignore[union-attr]


def hour_and_weekday(seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Monday is 0. 1970 began on a Thursday."""
    days, rest = np.divmod(np.where(np.isfinite(seconds), seconds, np.nan), DAY)
    return rest / 3600, (days + 3) % 7


@dataclass(frozen=True)
class Times(Encoder):
    """The hour as a point on a circle, and the weekend."""

    role = TIME

    variable: Variable

    @classmethod
    def fitted(cls, variable: Variable, role: str, columns: list[Column]) -> Self:
        return cls(variable)

    @property
    def width(self) -> int:
        return 3

    def read(self, column: Column) -> np.ndarray:
        return as_seconds(*column)

    def encode(self, column: Column) -> Encoded:
        seconds = self.read(column)
        hour, weekday = hour_and_weekday(seconds)
        angle = np.nan_to_num(hour, nan=12) * np.pi / 12
        matrix = 2 * np.column_stack([np.cos(angle), np.sin(angle), weekday >= 5]).round(10)
        return Encoded(matrix, np.zeros(len(seconds)), np.isnan(hour), seconds)


def weekday_and_clock(seconds: float) -> str | None:
    if not abs(seconds) < 9e9:
        return None
    moment = pd.Timestamp(seconds, unit="s")
    return WEEKDAYS[moment.weekday()] + f" {moment:%H:%M}" * bool(seconds % DAY)
