"""How a text and its correction differ, once their numbers are set aside."""

import re
from collections.abc import Sequence

from ...columns.parsing.number_grammar import FRACTION

NUMBER = re.compile(rf"(\d+(?:{FRACTION})*)")
# What stands before, between and after the numbers: in the text, and in its correction.
Pattern = Sequence[Sequence[str]]


def pattern_of(old: str, new: str) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """What stands around the numbers in each text. None unless both have the same numbers."""
    before, after = NUMBER.split(old), NUMBER.split(new)
    if len(before) == 1 or before[1::2] != after[1::2]:
        return None
    return tuple(before[::2]), tuple(after[::2])


def form_of(text: str) -> tuple[str, ...]:
    """What stands around the text's numbers."""
    return tuple(NUMBER.split(text)[::2])


def rewritten(pattern: Pattern, text: str) -> str | None:
    """The text with the pattern applied, or None if it has another form."""
    parts = NUMBER.split(text)
    if parts[::2] != list(pattern[0]):
        return None
    parts[::2] = pattern[1]
    return "".join(parts)


def pattern_title(pattern: Pattern) -> str:
    """Such as "oz. → oz". Where the place of the numbers matters, each is a #."""
    old, new = pattern
    if len(old) == 2 and "" in (old[0] + new[0], old[1] + new[1]):
        before, after = "".join(old).strip(), "".join(new).strip()
        if before and after and before != after:
            return f"{before} → {after}"
        if before != after:
            return f"Remove “{before}”" if before else f"Add “{after}”"
    return f"“{'#'.join(old)}” → “{'#'.join(new)}”"
