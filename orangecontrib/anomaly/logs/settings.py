"""Checks what the user has set about a log: its rhythm, its trend and its columns' limits."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..columns.formatting.wording import quoted
from ..estimators.checks import DataError
from .estimators.assumptions import RHYTHMS, TRENDS, Assumptions


def checked_assumptions(rhythm: str, trend: str) -> Assumptions:
    for name, value, choices in (("rhythm", rhythm, RHYTHMS), ("trend", trend, TRENDS)):
        if value not in choices:
            raise DataError(f"There is no {name} {value!r}. Choose from {quoted(choices)}.")
    return Assumptions(rhythm, trend)


def checked_limits(
    limits: Mapping[str, tuple[float | None, float | None]] | None, readings: Sequence[str]
) -> tuple[tuple[float, float], ...]:
    """The low and the high limit of each column of `readings`; empty if none has any."""
    if not limits:
        return ()
    if strangers := [name for name in limits if name not in readings]:
        raise DataError(
            f"There are limits for {quoted(strangers)}, which the log's readings do not include. "
            "Pick the column as a reading, or remove its limits."
        )
    found = []
    for name in readings:
        low, high = limits.get(name, (None, None))
        found.append(
            (-np.inf if low is None else float(low), np.inf if high is None else float(high))
        )
        if not found[-1][0] <= found[-1][1]:
            raise DataError(f"The low limit of '{name}' is not below its high one. Correct them.")
    return tuple(found)
