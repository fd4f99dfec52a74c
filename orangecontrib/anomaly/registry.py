"""Where the features are registered. The core learns of them here, and nowhere else.

The features are built on the core, so they are imported on first use. Were they to register
themselves, a result would depend on which of them a script happened to import.
"""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .columns.added import ColumnSet
    from .findings.score_sources import Ranker
    from .findings.source import CarriedFindings


@cache
def column_sets() -> tuple["ColumnSet", ...]:
    """The columns that features add to tables, which no model may take for the user's own."""
    from .audit.added import AUDIT_COLUMNS
    from .logs.added import LOG_COLUMNS

    return AUDIT_COLUMNS, LOG_COLUMNS


@cache
def carried_findings() -> tuple[type["CarriedFindings"], ...]:
    """The readers of findings that travel as columns, in the order in which they are listed."""
    from .audit.findings import AuditFindings

    return (AuditFindings,)


@cache
def rankers() -> tuple["Ranker", ...]:
    """The rankers of those models whose rows cannot be scored one by one."""
    from .logs.parts import LogRanker

    return (LogRanker(),)
