"""Lengths of time and lists of names, in words."""

from collections.abc import Iterable

from ..columns.formatting.wording import number_text

UNITS = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400}


def length_text(seconds: float) -> str:
    """A duration, in the largest unit of which there are a few, or exactly one."""
    fitting = (name for name, size in UNITS.items() if seconds >= 3 * size or seconds == size)
    unit = ["second", *fitting][-1]
    count = number_text(seconds / UNITS[unit], 2)
    return f"{count} {unit}{'s' * (count != '1')}"


def short_list(texts: Iterable[str], most: int) -> str:
    """The first `most` texts, and the number of the others."""
    texts = list(texts)
    return ", ".join(texts[:most]) + f" and {len(texts) - most:,} more" * (len(texts) > most)
