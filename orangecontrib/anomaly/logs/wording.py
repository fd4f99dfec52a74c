"""Lengths of time, dates and lists of names, in words."""

from collections.abc import Iterable

import numpy as np

from ..columns.formatting.wording import number_text

UNITS = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400}
YEAR = 365.25 * UNITS["day"]
# The units of figures that come this seldom, the longest first.
CALENDAR_UNITS = {"year": YEAR, "quarter": YEAR / 4, "month": YEAR / 12, "week": 7 * UNITS["day"]}
# Months differ in length. Four weeks are not near enough to one.
CALENDAR_SLACK = 0.04
MONTHS = "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"


def calendar_unit(interval: float) -> str | None:
    """The period that each figure stands for, if they are weekly, monthly, quarterly or yearly."""
    near = (n for n, size in CALENDAR_UNITS.items() if abs(interval / size - 1) < CALENDAR_SLACK)
    return next(near, None)


def length_in_units(seconds: float, interval: float = np.nan) -> tuple[float, str]:
    """A duration in the periods of a log with this sampling interval, if it has such periods.

    Otherwise it is in the largest unit of which there are a few, or exactly one.
    """
    if (unit := calendar_unit(interval)) and (count := round(seconds / CALENDAR_UNITS[unit])):
        return count, unit
    fitting = (name for name, size in UNITS.items() if seconds >= 3 * size or seconds == size)
    unit = ["second", *fitting][-1]
    return seconds / UNITS[unit], unit


def length_text(seconds: float, interval: float = np.nan) -> str:
    length, unit = length_in_units(seconds, interval)
    count = number_text(length, 2)
    return f"{count} {unit}{'s' * (count != '1')}"


def period_text(local_time: float, interval: float) -> str | None:
    """The month, quarter or year that a figure stands for; None for more frequent readings."""
    year, month = divmod(int(np.datetime64(int(local_time), "s").astype("M8[M]").astype(int)), 12)
    before = {"year": "", "quarter": f"Q{month // 3 + 1} ", "month": f"{MONTHS[month]} "}
    unit = calendar_unit(interval)
    return f"{before[unit]}{1970 + year}" if unit in before else None


def short_list(texts: Iterable[str], most: int) -> str:
    """The first `most` texts, and the number of the others."""
    texts = list(texts)
    return ", ".join(texts[:most]) + f" and {len(texts) - most:,} more" * (len(texts) > most)
