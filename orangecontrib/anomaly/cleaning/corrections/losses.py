"""What a change takes out of a text that may be a part of its meaning."""

import re
from collections import Counter

from .formats import formats_of
from .values import Value

# A word, a minus that joins no two parts, or any sign other than a stop, a quote or a separator.
MEANINGFUL = re.compile(r"[^\W\d_]+|(?<!\w)-|-(?!\w)|[^\w\s.,;:'’\"/-]")


def dropped(old: Value, new: Value | None) -> str:
    """The letters, signs, units and currencies that go, as the X of 1474-547X → 1474-547.

    Empty if something takes their place, as in ounce → oz, or if the whole value is replaced.
    """
    if not (isinstance(old, str) and isinstance(new, str) and new):
        return ""
    parts, kept = MEANINGFUL.findall(old), Counter(map(str.casefold, MEANINGFUL.findall(new)))
    gone = []
    for part in parts:
        kept[part.casefold()] -= 1
        gone += [part] * (kept[part.casefold()] < 0)
    is_replaced = any(count > 0 for count in kept.values())
    if is_replaced or not gone or any(f.notation == "date" for f in formats_of([(old, new)])):
        return ""
    return " ".join(gone)
