"""The roles of a table's columns: in one line, and as the user's choices add up."""

from collections.abc import Sequence

from ..columns.roles.choice import AMOUNT, CATEGORY, MONEY, TIME_ROLES, ColumnUse

HEADINGS = {"Amount": (MONEY,), "Date": TIME_ROLES, "Groups": (CATEGORY,), "Numbers": (AMOUNT,)}
MOST_NAMED, LONGEST_NAME = 3, 24


def reading_line(uses: Sequence[ColumnUse]) -> str:
    named = {
        heading: [use.name for use in uses if use.used and use.role in roles]
        for heading, roles in HEADINGS.items()
    }
    return " ".join(f"{heading}: {_listed(names)}." for heading, names in named.items() if names)


def _listed(names: list[str]) -> str:
    # "and 1 more" would be no shorter than the name.
    shown = names if len(names) <= MOST_NAMED + 1 else names[:MOST_NAMED]
    short = (name[:LONGEST_NAME] + "…" * (len(name) > LONGEST_NAME) for name in shown)
    more = len(names) - len(shown)
    return ", ".join(short) + f" and {more:,} more" * bool(more)
