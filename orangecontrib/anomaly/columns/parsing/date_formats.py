"""The format in which a column writes its dates, so that another date can be written alike."""

import re
from collections.abc import Sequence

import numpy as np

from .date_spellings import DAY_FIRST, MONTH_FIRST, ORDERS, ParsedDates

# For `strftime`, in order of preference. Models store the one that their column has.
DATE_FORMATS = (
    *(
        mark.join(fields)
        for mark in "-/."
        for fields in (("%Y", "%m", "%d"), ("%d", "%m", "%Y"), ("%m", "%d", "%Y"))
    ),
    *("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%d-%b-%Y"),
)


def date_text(day: float, date_format: str) -> str:
    """`day` counts from 1970."""
    return np.datetime64(int(day), "D").item().strftime(date_format)


def common_date_format(texts: Sequence[str]) -> str:
    """The first format that writes all these dates as they are written, or "" if none does.

    Case, spacing and leading zeros make no difference.
    """
    texts = [" ".join(text.split()) for text in texts]
    parsed = ParsedDates.of(texts)
    for date_format in DATE_FORMATS:
        order = MONTH_FIRST if date_format.startswith("%m") else DAY_FIRST
        days = parsed.days[:, ORDERS.index(order)]
        if not np.isnan(days).any() and all(
            unpadded(date_text(day, date_format)) == unpadded(text)
            for day, text in zip(days, texts, strict=True)
        ):
            return date_format
    return ""


def unpadded(date: str) -> str:
    return re.sub(r"(?<!\d)0+", "", date.casefold())
