"""A cell as text, exactly. Orange's own text may keep six digits, and fails on some dates."""

import math
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def cell_text(variable: Variable, value: Any) -> str:
    """`value` is as the table holds it. A blank is "", and different values never look equal."""
    if isinstance(value, str):
        return str(value)
    if pd.isna(value):
        return ""
    if variable.is_discrete:
        return variable.values[int(value)]
    if not variable.is_continuous:
        return str(value)
    number = float(value)
    if variable.is_time:
        return time_text(variable, number, is_exact=True)
    # A column of amounts keeps its 12.50.
    if variable.format_str != "%g" and float(padded := variable.format_str % number) == number:
        return padded if abs(number) < 1e16 else exact_number(number)
    return exact_number(number)


def cell_text_at(table: Table, row: int, variable: Variable) -> str:
    """The text of one of a table's cells, with "?" for a blank."""
    return cell_text(variable, table[row : row + 1].get_column(variable)[0]) or "?"


def label_text(variable: Variable, value: Any) -> str:
    """Orange's own text, with "?" for a blank, but safe for any date."""
    is_moment = variable.is_time and (variable.have_date or variable.have_time)
    return (cell_text(variable, value) or "?") if is_moment else variable.str_val(value)


def exact_number(number: float) -> str:
    """The shortest text that is read back as this very number."""
    if number and not 1e-9 <= abs(number) < 1e16:
        return repr(float(number))
    return np.format_float_positional(number + 0.0, trim="-")


def time_text(variable: Variable, seconds: float, is_exact: bool = False) -> str:
    """If `is_exact`, with a date or a time of day that the column would not show."""
    if not (math.isfinite(seconds) and (variable.have_date or variable.have_time)):
        return exact_number(seconds)
    try:
        # On Windows, `fromtimestamp` fails before 1970 and after 3000.
        moment = EPOCH + timedelta(seconds=seconds)
    except OverflowError:
        return exact_number(seconds)
    # The last hours of 9999 have no date in an eastern zone.
    with suppress(OverflowError, OSError, ValueError):
        moment = moment.astimezone(variable.timezone)
    date, clock = moment.isoformat(" ").removesuffix("+00:00").split()
    has_clock = variable.have_time or (is_exact and moment.time() != datetime.min.time())
    has_date = variable.have_date or (is_exact and abs(seconds) >= 2 * 86_400)
    if has_clock and len(clock) > 8 and clock[-6] in "+-":
        clock = clock[:-3] + clock[-2:]  # Orange writes +0900.
    return " ".join([date] * bool(has_date) + [clock] * bool(has_clock))
