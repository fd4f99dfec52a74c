"""The columns that Audit Tests adds to the data. Saved files hold them, so their forms stay."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..columns.added import ColumnSet

_ALWAYS = frozenset(
    {
        AUDIT_FINDING := "Audit finding",
        AUDIT_TEST := "Audit test",
        AUDIT_EVIDENCE := "Audit evidence",
        AUDIT_REASON := "Audit reason",
        AUDIT_STAKE := "Audit at stake",
        AUDIT_ALSO := "Audit also in",
        AUDIT_SCORE := "Audit score",
    }
)
# Only where a file has several currencies.
AUDIT_CURRENCY = "Audit currency"
AUDIT_COLUMNS = ColumnSet(
    _ALWAYS | {AUDIT_CURRENCY}, _ALWAYS, AUDIT_FINDING, AUDIT_SCORE, carrier=AUDIT_SCORE
)
# The attribute of the column of findings that tells how they were made. With the underscore,
# Data Table does not show it in its header.
RECORD = "_audit-record"


class Membership(NamedTuple):
    """A finding that lists a row: its number, and the key of its test in `groups.KINDS`."""

    finding: int
    kind: str


def encode_memberships(memberships: Iterable[Membership]) -> str:
    """The cell of `AUDIT_ALSO`, such as "3 (split), 7 (weekends)".

    This is a file format and not wording: a list has no other way through a plain CSV file.
    """
    return ", ".join(f"{finding} ({kind})" for finding, kind in memberships)


def decode_memberships(cell: str) -> list[Membership]:
    return [Membership(int(n), kind) for n, kind in re.findall(r"(\d+) \(([^)]+)\)", cell)]
