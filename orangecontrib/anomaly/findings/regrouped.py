"""Rows that are listed again because a kind was set aside by its name alone, and names move.

Such a workflow does not say which rows the kind had, so all rows whose reasons fit are counted.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..columns.formatting.wording import quoted, rows_text
from ..model.reasons import Reason
from .kind_names import is_name_of, shown_name
from .kinds import Kind, possible_names

MOST_NAMED = 3


def regrouped_lines(
    stored: Sequence[str],
    absent: Sequence[str],
    listed: Sequence[Kind],
    reasons: Mapping[int, list[Reason]],
) -> list[str]:
    """`stored` names the kinds set aside, and `absent` those of them that had no rows."""
    now, before = Counter[str](), dict[str, str]()
    for kind in listed:
        for row in kind.rows.tolist():
            found = _kinds_that_fit(stored, reasons.get(row, []))
            before = found | before
            now.update([kind.name] * bool(found))
    lines = []
    if now:
        names = quoted((name for name, _ in now.most_common()), MOST_NAMED)
        lines.append(
            f"Came back: {rows_text(now.total())} that an earlier release may have set aside as "
            f"{quoted(sorted(before.values()), MOST_NAMED)}. It kept only the kind's name, and "
            f"such rows are now grouped as {names}. Check them, and set them aside again."
        )
    if lost := [shown_name(key) for key in absent if key not in before]:
        lines.append(
            f"An earlier release set aside {quoted(lost, MOST_NAMED)}, which was not found again. "
            "Any of its rows that are still flagged are listed under other kinds."
        )
    return lines


def _kinds_that_fit(stored: Sequence[str], reasons: list[Reason]) -> dict[str, str]:
    """By stored name, the name in full. Not all rows of a kind have its second oddity."""
    names, found = sorted(possible_names(reasons)), {}
    for key in stored:
        for name in names:
            if is_name_of(key, name):
                found[key] = name
            elif key.startswith(f"{name} and "):
                found.setdefault(key, shown_name(key))
    return found
