"""What the user may set about a log's rhythm and trend, and what a baseline says it has learnt."""

from dataclasses import dataclass

AUTOMATIC, NONE = "auto", "none"
DAILY, WEEKLY, YEARLY = "daily", "weekly", "yearly"
# A rhythm that is set is the longest one. The shorter ones are used where they help.
RHYTHMS = AUTOMATIC, NONE, DAILY, WEEKLY, YEARLY
# With `NONE`, any climb or fall is a Drift. With `EXPECTED`, none is.
EXPECTED = "expected"
TRENDS = AUTOMATIC, NONE, EXPECTED


@dataclass(frozen=True)
class Assumptions:
    """The user's word on what is normal."""

    rhythm: str = AUTOMATIC
    trend: str = AUTOMATIC


@dataclass(frozen=True)
class Traits:
    """What was learnt of one column of one machine."""

    # Any of `DAILY`, `WEEKLY` and `YEARLY`, in that order.
    rhythms: tuple[str, ...] = ()
    # The trend's level at the start and the end of training; None without a trend.
    trend: tuple[float, float] | None = None
    # Whether that trend counts as a Drift, and so is not expected.
    is_drift: bool = False
    # Whether these are daily or slower figures of too few years to learn the year's seasons from.
    has_too_few_years: bool = False
