"""What the user asks of Incident Timeline."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from Orange.data import StringVariable, Table, Variable

from ...columns.lookup import find
from ...columns.parsing.amounts import as_numbers
from ...estimators.checks import DataError

MOST_PLOTTED = 4
# A machine, a start and an end.
Stretch = tuple[str, float, float]


@dataclass(frozen=True)
class TimelineRequest:
    """The widget's inputs and settings, as they were when its work began."""

    # Whatever is connected to the Model input.
    model: object
    known_normal: Table | None
    # Names of columns, or None to guess. An empty `time` is the row order.
    score: str | None
    time: list[str] | None
    by: list[str] | None
    readings: list[str] | None
    plotted: list[str]
    # The order of day and month, if the user chose one.
    order: str | None
    # Multiplies the threshold of a log's model.
    strictness: float
    normal_stretches: list[Stretch]
    # For merging flags: in `unit` seconds, or in the rows or plain numbers of a log without times.
    gap: float | None
    shortest: float
    unit: float
    # Whether flags go by the first column of times, or else by the row order, with no guessing.
    keeps_row_order: bool
    # As `LogLearner` takes them, but the limits are texts, and empty where there is none.
    rhythm: str
    trend: str
    events: bool | None
    typed_limits: dict[str, list[str]]

    def limits(self) -> dict[str, tuple[float | None, float | None]]:
        typed = self.typed_limits.items()
        return {name: (_limit(name, low), _limit(name, high)) for name, (low, high) in typed}

    def plot_notes(self) -> list[str]:
        note = f"The first {MOST_PLOTTED} of the ticked columns are plotted."
        return [note] * (len(self.plotted) > MOST_PLOTTED)


def _limit(name: str, text: str) -> float | None:
    if not text:
        return None
    with suppress(DataError):
        if np.isfinite(number := as_numbers(StringVariable(name), np.array([text], object))[0]):
            return float(number)
    raise DataError(
        f"The limit '{text}' of '{name}' is not clear. Under Limits, type a plain number such as "
        "1500 or 2.5, or clear the field."
    )


def named_columns(table: Table, names: Sequence[str]) -> list[Variable]:
    for name in names:
        if find(table.domain, name) is None:
            raise DataError(f"The data has no column '{name}'. Pick another on the left.")
    return [find(table.domain, name) for name in names]
