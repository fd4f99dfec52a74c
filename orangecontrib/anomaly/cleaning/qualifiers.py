"""Text beside a number that is part of its meaning, and so must never be dropped as a stray."""

import re

SCALES = (
    "k m b mm mn bn mil mio mln mrd tsd hundred thousand thousands million millions billion "
    "billions dozen doz lakh crore тыс млн млрд"
)
SIGNS = "minus neg negative cr dr credit debit"
BOUNDS = (
    "not no under over below above less more least most max min up from to or per each "
    "before after since until by"
)
HALVES_OF_A_DAY = "am pm"
MEANINGFUL = frozenset(f"{SCALES} {SIGNS} {BOUNDS} {HALVES_OF_A_DAY}".split())
# A shared first letter is no evidence: m is not short for miles, nor mg for micrograms.
UNIT_NAMES = {
    "oz": "ounce",
    "lb": "pound",
    "lbs": "pound",
    "g": "gram(me)?",
    "kg": "kilo(gram(me)?)?",
    "mg": "milligram(me)?",
    "t": "tonne",
    "l": "lit(re|er)",
    "ml": "millilit(re|er)",
    "m": "met(re|er)",
    "km": "kilomet(re|er)",
    "cm": "centimet(re|er)",
    "mm": "millimet(re|er)",
    "mi": "mile",
    "ft": "f(oo|ee)t",
    "in": "inche?",
    "s": "second",
    "sec": "second",
    "min": "minute",
    "h": "hour",
    "hr": "hour",
    "hrs": "hour",
    "d": "day",
    "yr": "year",
    "yrs": "year",
    "gal": "gallon",
    "pc": "piece",
    "pcs": "piece",
}
# The prefixes milli and mega, and the units bit and byte, differ in case alone.
CASE_MATTERS = re.compile(r"[mM](?=(?:W|Wh|V|A|J|N|Pa|Hz|Ω)\b)|(?<=\b[kKMGT])[bB](?=\b|ps)")


def qualifies(extra: str) -> bool:
    """Whether text beside a number changes its meaning, as "million", "under", "pm" or ½ do."""
    words = re.findall(r"[^\W\d]+", re.sub(r"(?<=\b[ap])\.(?=m\b)", "", extra.casefold()))
    return any(word in MEANINGFUL for word in words) or any(
        sign in "‰×" or (sign.isnumeric() and not sign.isdecimal()) for sign in extra
    )


def is_aside(before: str, after: str) -> bool:
    """Whether a number means the same without the texts around it. A currency may lead."""
    leads = re.fullmatch(r"[^\w-]*([A-Z]{3} ?)?", before)
    return (
        bool(leads)
        and not after.lstrip(" .").startswith(("/", "*"))
        and not qualifies(f"{before} {after}")
    )


def spells_out(name: str, short: str) -> bool:
    """Whether `name` is the unit `short` in full, as "ounces" is "oz". Both are in lower case."""
    return short in UNIT_NAMES and bool(re.fullmatch(f"(?:{UNIT_NAMES[short]})s?", name))


def differs_in_scale(unit: str, other: str) -> bool:
    """Whether two units differ in a letter whose case matters, as mW and MW do."""
    marks, others = CASE_MATTERS.findall(unit), CASE_MATTERS.findall(other)
    return bool(marks and others) and marks != others
