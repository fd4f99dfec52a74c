"""The parts of a written number, as regular expressions. Every pattern for numbers builds on them.

`amounts` reads a whole cell with `number`. Other modules find numbers inside a text, or tell them
from codes. Saved models and workflows depend on what some of those patterns match, so a part never
changes: a wider spelling gets a part of its own.
"""

# Characters, for use inside brackets.
DECIMAL_MARKS = ".,"
MINUS_SIGNS = "-−"
# The plain, the no-break and the narrow no-break space.
SPACES = " \xa0\u202f"
APOSTROPHES = "'’"
# Thousands are set off by the mark that is not the decimal one, by a space or by an apostrophe.
GROUP_MARK_FOR = {".": ",", ",": "."}

SIGN = "[-+]"
DECIMAL_MARK = f"[{DECIMAL_MARKS}]"
GROUP_SPACE = f"[{SPACES}{APOSTROPHES}]"
THREE_DIGITS = r"\d{3}(?!\d)"
EXPONENT = rf"[eE]{SIGN}?\d+"
# Inside a longer text, 1E5 is more likely a code than a number.
SIGNED_EXPONENT = rf"[eE]{SIGN}\d+"
# A currency's sign, which may follow a country's letters, as in US$.
CURRENCY = r"(?:[A-Z]{1,2})?[$¢£¤¥\u20a0-\u20bf]"
UNIT_SIGN = f"(?:{CURRENCY}|%)"
# Digits and marks in any arrangement, which look like a number whether or not they are one.
DIGITS_AND_MARKS = rf"\d[\d{DECIMAL_MARKS}{SPACES}{APOSTROPHES}]*"
# The decimals of a number, after either mark.
FRACTION = rf"{DECIMAL_MARK}\d+"

# Digits are a code if a number would lose some: a leading zero, or more than a float keeps.
MOST_DIGITS = 15
LEADING_ZERO = r"0\d"
ZERO_PADDED = rf"{LEADING_ZERO}+"
CODE = rf"{ZERO_PADDED}|\d{{{MOST_DIGITS + 1},}}"
# A lookahead, to stand before a number's first digit.
NOT_A_CODE = rf"(?!{LEADING_ZERO})(?!(?:\D*\d){{{MOST_DIGITS + 1}}})"


def grouped_digits(group_mark: str, with_lakhs: bool = True) -> str:
    """A whole number such as 1,234,567 or, `with_lakhs`, also India's 12,34,567."""
    inner = r"\d{2,3}" if with_lakhs else THREE_DIGITS
    return rf"[1-9]\d{{0,2}}(?:[{group_mark}]{inner})*[{group_mark}]{THREE_DIGITS}"


def number(decimal_mark: str) -> str:
    """A number with this decimal mark, once its unit sign and group spaces are removed."""
    whole, mark = rf"(?:{grouped_digits(GROUP_MARK_FOR[decimal_mark])}|\d+)", f"[{decimal_mark}]"
    return rf"{SIGN}?(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:{EXPONENT})?"
