"""A cell's value as a literal: a number, a text, or "" for a blank."""

import math
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ...columns.formatting.cell_text import cell_text, exact_number
from ...columns.parsing import amounts
from ...columns.parsing.placeholders import BLANKS
from ...estimators.checks import DataError

Value = float | str
BLANK = ""


def literals(variable: Variable, values: np.ndarray) -> np.ndarray:
    """The cells as literals. Texts are exact, since a stray space may be the very fault."""
    missing = pd.isna(values)
    if variable.is_discrete:
        codes = np.where(missing, -1, values).astype(int)
        return np.array([*variable.values, BLANK], object)[codes]
    return np.where(missing, BLANK, np.asarray(values).astype(object))


def values_at(table: Table, name: str, rows: Any) -> np.ndarray:
    return literals(table.domain[name], table.get_column(name)[rows])


def as_text(variable: Variable, value: Value) -> str:
    """The value as a text, with all its digits."""
    if isinstance(value, str):
        return value
    return cell_text(variable, value) if variable.is_time else exact_number(value)


def visible(text: str, most: int = 60) -> str:
    """The text shortened for a line on screen, in which a blank and stray spaces must show."""
    if not text:
        return "blank"
    short = text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"
    return short if text == " ".join(text.split()) else f"“{short}”"


def fitted_to(variable: Variable, value: Value) -> Value | None:
    """The value as this column holds it; None if it cannot."""
    if not variable.is_continuous:
        return as_text(variable, value)
    if not isinstance(value, str):
        return float(value) if math.isfinite(value) else None
    try:
        return typed_value(variable, value)
    except DataError:
        return None


def typed_value(variable: Variable, text: str) -> Value:
    """What the analyst means by a text, in this column."""
    text = text.strip()
    # In a column of texts, NA may be Namibia.
    if not variable.is_continuous:
        return text
    if text in BLANKS:
        return BLANK
    return _typed_time(variable, text) if variable.is_time else _typed_number(variable, text)


def _typed_number(variable: Variable, text: str) -> float:
    texts = pd.Series([text], dtype=object)
    marks = amounts.notations(texts)
    # The grid shows numbers with a point, so 1.250 is read as it would be shown.
    if len(marks) > 1 and "," in text:
        raise DataError(f"'{text}' can be read in two ways. Type it like 1250 or 1.25.")
    if not marks or not math.isfinite(number := float(amounts.parsed(texts, marks[0])[0])):
        raise DataError(f"'{variable.name}' holds numbers. Type one like 12.5, or nothing.")
    return number


def _typed_time(variable: Variable, text: str) -> float:
    is_clock = variable.have_time and not variable.have_date
    try:
        moment = datetime.fromisoformat(f"1970-01-01 {text}" if is_clock else text)
    except ValueError:
        example = " ".join(["2024-03-31"] * (not is_clock) + ["14:30"] * bool(variable.have_time))
        raise DataError(
            f"'{variable.name}' holds times. Type one like {example}, or nothing."
        ) from None
    if not (variable.have_time or moment.time() == datetime.min.time()):
        raise DataError(f"'{variable.name}' holds dates with no time. Type one like 2024-03-31.")
    return moment.replace(tzinfo=moment.tzinfo or variable.timezone or UTC).timestamp()
