"""Numbers and names as people read them."""

import math
from collections.abc import Iterable
from functools import lru_cache

from Orange.data import Variable

from .cell_text import time_text


def number_text(value: float, digits: int = 3, beside: float = math.inf) -> str:
    """With at least `digits` significant digits, and enough to show a difference of `beside`."""
    if math.isnan(value):
        return "?"
    if value and not 1e-6 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    decimals = digits - 1 - math.floor(math.log10(abs(value) or 1))
    if 0 < beside < math.inf:
        decimals = max(decimals, min(1 - math.floor(math.log10(beside)), decimals + 12))
    text = f"{value + 0.0:,.{max(decimals, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def value_text(variable: Variable, value: float, digits: int = 3, beside: float = math.inf) -> str:
    if math.isnan(value):
        return "missing"
    if variable.is_time and abs(value) < 1e12:
        return time_text(variable, value)
    text = number_text(value, digits, beside)
    return text.replace(",", "") if "year" in variable.name.lower() else text


@lru_cache(maxsize=4096)
def rounded_outwards(low: float, high: float, digits: int = 2) -> tuple[float, float]:
    """Short ends for a range that still hold all that it holds."""
    span = high - low
    if not 1e-9 * abs(high) < span < math.inf:
        low, high = (end if end % 1 == 0 else float(f"{end:.9g}") for end in (low, high))
        return low, high
    ends = []
    for end, outwards in ((low, math.floor), (high, math.ceil)):
        # So many digits of the span, and at least as many of the end itself.
        step = 10.0 ** (math.floor(math.log10(min(span, abs(end) or span) + 1e-300)) + 1 - digits)
        ends.append(float(f"{outwards(round(end / step, 5)) * step:.15g}"))
    return ends[0], ends[1]


def quoted(names: Iterable[str], most: int = 6) -> str:
    """Names in quotation marks, for a message. Those beyond `most` are only counted."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"'{name}'" for name in names[:most]) + rest


def rows_text(count: int) -> str:
    return f"{count:,} row{'s' * int(count != 1)}"


def never_a_formula(text: str) -> str:
    """Put a space before text that Save Data would write as a formula. Orange's readers drop it."""
    return " " * text.startswith(("=", "{=")) + text


def percent(share: float) -> str:
    """Whole percent, with more digits near 0 and 100."""
    nearest_end = 100 * min(share, 1 - share)
    decimals = 0 if nearest_end >= 3 or nearest_end <= 0 else 1 if nearest_end >= 0.1 else 3
    return f"{round(100 * share, decimals):g}%"
