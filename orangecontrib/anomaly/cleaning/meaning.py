"""Whether a text can be replaced by another without losing any of its meaning."""

import re
import unicodedata

from rapidfuzz.distance import Levenshtein

# These qualify what stands beside them, as do currency signs and mathematical ones.
SIGNS = "%‰°#*&/-−–"


def loses_meaning(old: str, new: str) -> bool:
    """Whether the change drops a letter or digit, or drops or replaces a sign.

    One letter for another is no loss, nor is a letter typed twice or a stray character.
    """
    if new in without_a_stray(old):
        return False
    old, new = old.casefold(), new.casefold()
    if sorted(old) == sorted(new) and not any(map(_is_sign, old)):
        return False
    for operation in Levenshtein.editops(old, new):
        edit, at = operation.tag, operation.src_pos
        if edit == "insert":
            continue
        is_doubled = old[at].isalpha() and old[at] in old[at - 1 : at] + old[at + 1 : at + 2]
        if _is_sign(old[at]) or (edit == "delete" and old[at].isalnum() and not is_doubled):
            return True
    return False


def is_garbled(text: str, right: str, most: float = 0.5) -> bool:
    """Whether a text is the right one with up to the share `most` of its characters hit wrongly.

    Another digit, sign or word makes another thing, as does another letter in a word of two.
    """
    if len(text) != len(right):
        return False
    wrong = {at for at, (one, other) in enumerate(zip(text, right, strict=True)) if one != other}
    words = [{*range(*word.span())} for word in re.finditer(r"[^\W\d_]+", right)]
    return (
        len(wrong) <= most * len(right)
        and not any(word <= wrong if len(word) > 2 else word >= wrong for word in words)
        and not any(text[at].isdigit() or _is_sign(text[at]) for at in wrong)
    )


def without_a_stray(text: str) -> set[str]:
    """A text of plain letters and digits, less the one foreign character that has got into it.

    A letter at the end of a word is no stray: it may be a suffix, as in TNFα.
    """
    places = [] if text.isascii() else [at for at, c in enumerate(text) if not c.isascii()]
    if len(places) != 1:
        return set()
    before, character, after = text[: places[0]], text[places[0]], text[places[0] + 1 :]
    is_suffix = character.isalnum() and not after[:1].isalnum()
    # Beside a number it may be a unit or a fraction.
    has_meaning = (
        _is_sign(character) or (before[-1:] + after[:1]).isdigit() or character.isnumeric()
    )
    return set() if is_suffix or has_meaning else {before + after}


def _is_sign(character: str) -> bool:
    return character in SIGNS or unicodedata.category(character) in ("Sc", "Sm")
