"""Harm that Orange's own readers have visibly done to a table, which no later step can undo."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..added import users_variables
from ..formatting.wording import quoted
from ..parsing.date_spellings import DAY
from . import names
from .choice import holds_times
from .date_columns import lies_on_today, only_day, read_days, today
from .identifiers import rounding_warning
from .read_as import noted_type
from .samples import ColumnSamples

# A pattern counts once this many different values show it.
FEWEST_VALUES = 5
HOUR, MONTHS = 3_600, 12
REMEDY = "Load the file with Import Spreadsheet."


def damage_warnings(table: Table) -> list[str]:
    """A warning for each kind of harm, which names the columns."""
    if table.is_sparse():
        return list(filter(None, [rounding_warning(table)]))
    samples, loaded = ColumnSamples(table), _loaded_by_orange(table)
    numbers = {v: samples.values(v).astype(float) for v in loaded if not v.is_time}
    numbers = {v: values[np.isfinite(values)] for v, values in numbers.items()}
    harmed = {
        "The codes in {} seem to have lost their leading zeros.": [
            v for v, values in numbers.items() if _lacks_zeros(v, values)
        ],
        "In {}, dots that set off thousands seem to have been read as decimal points.": [
            v for v, values in numbers.items() if _has_thousands_as_decimals(values)
        ],
        "In {}, day and month seem to have been swapped wherever the day is 12 or less.": [
            v for v in loaded if v.is_time and _is_swapped(read_days(v, samples.values(v))[0])
        ],
        "The times of day in {} seem to have been given the date on which the file was loaded.": (
            dated_times_of_day(table)
        ),
    }
    return [
        *filter(None, [rounding_warning(table)]),
        *(
            f"{harm.format(quoted(v.name for v in variables))} {REMEDY}"
            for harm, variables in harmed.items()
            if variables
        ),
    ]


def _loaded_by_orange(table: Table) -> list[Variable]:
    """The numbers and times that were neither computed nor read by a reader that leaves notes."""
    variables = users_variables(table)
    return [v for v in variables if v.is_continuous and not (v.compute_value or noted_type(v))]


def dated_times_of_day(table: Table) -> list[Variable]:
    """Times that all lie on one day, which cannot be theirs.

    Either another column gives the rows their days, or the times are still to come.
    """
    found, variables = [], users_variables(table)
    for variable in (v for v in variables if v.is_time):
        values = table.get_column(variable).astype(float)
        if (day := only_day(variable, values)) is None or np.nanmax(values) - np.nanmin(
            values
        ) < HOUR:
            continue
        # A saved table keeps the day on which it was first loaded.
        if not (lies_on_today(variable, values) or names.name_words(variable) <= names.CLOCK_WORDS):
            continue
        is_to_come = day == today() and np.nanmax(values) > _latest_clock() + HOUR
        if is_to_come or any(_gives_days(table, v) for v in variables if v != variable):
            found.append(variable)
    return found


def _latest_clock() -> float:
    """The present in seconds since 1970, on the local clock or that of UTC, whichever is ahead."""
    return max(datetime.now().replace(tzinfo=UTC), datetime.now(UTC)).timestamp()


def _gives_days(table: Table, variable: Variable) -> bool:
    if not holds_times(table, variable) or names.has(variable, names.DEADLINE):
        return False
    values = table.get_column(variable)
    has_clock = variable.is_time and np.nansum(values.astype(float) % DAY) > 0
    return not has_clock and pd.Series(values).nunique() > 1


def _lacks_zeros(variable: Variable, values: np.ndarray) -> bool:
    """Only a code of a fixed width shows it. Other numbers may well be short."""
    if not names.name_words(variable) & names.FIXED_WIDTH_WORDS or (values % 1).any():
        return False
    widths = np.floor(np.log10(values[values > 0])).astype(int) + 1
    usual = np.bincount(widths, minlength=1).argmax()
    return bool(usual >= 5 and (widths == usual - 1).any())


def _has_thousands_as_decimals(values: np.ndarray) -> bool:
    """950 and 1.626: whole numbers below a thousand, beside small ones with three decimals."""
    sizes = np.abs(values[values != 0])
    if not len(sizes) or sizes.min() < 1 or sizes.max() >= 1000:
        return False
    whole, parted = np.unique(sizes[sizes % 1 == 0]), np.unique(sizes[sizes % 1 != 0])
    # Of measurements with three decimals, one in a thousand is whole.
    if min(len(whole), len(parted)) < FEWEST_VALUES or np.mean(sizes % 1 == 0) < 0.02:
        return False
    thousandths = (parted * 1000).round()
    has_three = (
        np.allclose(thousandths, parted * 1000, rtol=0, atol=1e-6) and (thousandths % 10).any()
    )
    return bool(has_three and np.median(whole) > 10 * np.median(parted))


def _is_swapped(days: np.ndarray) -> bool:
    """Whether dates that could be swapped would then lie far nearer to those that could not.

    Each is compared with the last such date above it. Where the rows are in no order and span
    whole years, only the weekends can tell.
    """
    dates = pd.Series(pd.to_datetime(days[~np.isnan(days)].astype(np.int64), unit="D"))
    is_fixed = dates.dt.day > MONTHS
    read = dates[~is_fixed & (dates.dt.day != dates.dt.month)]
    if min(read.nunique(), dates[is_fixed].nunique()) < FEWEST_VALUES:
        return False
    turned = pd.to_datetime({"year": read.dt.year, "month": read.dt.day, "day": read.dt.month})
    anchors = dates.where(is_fixed).ffill().bfill()[read.index]
    as_read, as_turned = ((one - anchors).dt.days.abs().mean() for one in (read, turned))
    fixed, before, after = ((one.dt.weekday >= 5) for one in (dates[is_fixed], read, turned))
    is_weekly = read[before].nunique() >= FEWEST_VALUES and (
        max(fixed.mean(), after.mean()) < before.mean() / 3
    )
    return bool(as_turned < as_read / 2 or is_weekly)
