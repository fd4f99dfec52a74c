"""The record of an incident, and the merging of nearby alarms into one."""

from dataclasses import dataclass, field

import numpy as np

KINDS = "Spike", "Shift", "Rhythm", "Stuck", "Gap", "Drift", "Limit"
SPIKE, SHIFT, RHYTHM, STUCK, GAP, DRIFT, LIMIT = KINDS
# Flags up to this many readings apart are one incident, unless the user sets another gap.
NEAR = 10


@dataclass(frozen=True)
class Incident:
    """A period in which one machine's readings are flagged, or missing."""

    # The times of its first and last flag, and of its highest score. A gap runs from the reading
    # before it to the one after it, or to an end of the log.
    start: float
    end: float
    peak: float
    peak_score: float
    flagged: int
    # Incidents are ranked by it. It grows with both their scores and their length.
    weight: float
    # Rows that were scored one by one do not show these three: the kind, the indices of the odd
    # columns (the main one first), and the positions among the machine's readings.
    kind: str = ""
    columns: tuple[int, ...] = ()
    places: slice = field(default_factory=lambda: slice(0))
    # The main column's reading, and what was expected of it then. For a Spike, Rhythm or Limit it
    # is the farthest reading; for a Shift, the middle one; for a Drift, the level that was reached.
    # For a Limit, `expected` is the limit that was passed. A Gap has neither.
    value: float = np.nan
    expected: float = np.nan
    # Whether it is about the number of rows in a period. Its `columns` and `places` are then those
    # of the machine's counts.
    is_counted: bool = False
    # The machine's index in the log, and the texts. They are added where the table is known.
    machine: int = 0
    machine_name: str = ""
    column_name: str = ""
    reason: str = ""
    # Until the reading after its last is due. A gap lasts from its start to its end.
    duration: float = 0.0

    def __str__(self) -> str:
        return self.reason


def merged_runs(runs: np.ndarray, gap: float, bridges_pauses: bool = False) -> np.ndarray:
    """Joins the runs that are at most `gap` apart. Each row is a start and an end, in order.

    With `bridges_pauses`, a long fault may also let up for as long as its shorter part lasts.
    """
    while len(runs) > 1:
        starts, ends = runs.T
        lengths = (ends - starts) * bridges_pauses
        allowed = np.maximum(gap, np.minimum(lengths[:-1], lengths[1:]))
        if (is_apart := starts[1:] - ends[:-1] > allowed).all():
            break
        runs = np.c_[starts[np.r_[True, is_apart]], ends[np.r_[is_apart, True]]]
    return runs
