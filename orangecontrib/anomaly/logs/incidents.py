"""An incident in a log, as data, and the one place that puts it in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)
from Orange.data.util import get_unique_names

from ..columns.formatting.wording import never_a_formula, number_text, rounded_outwards
from .estimators.episodes import GAP, KINDS, RHYTHM, SPIKE, STUCK, Episode
from .log import Clock

UNITS = {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400}
MOST_NAMED = 3
# The attribute of a table of incidents that says what they do not cover.
NOT_CHECKED = "Not checked"


@dataclass(frozen=True)
class Incident:
    episode: Episode
    # Its place among the log's machines.
    machine: int
    machine_name: str
    start: float
    end: float
    peak: float
    # The one that it is about comes first.
    columns: tuple[Variable, ...]
    is_in_all_columns: bool
    # That column's odd readings, and the low and high ends of what was expected of them.
    values: np.ndarray
    usual: np.ndarray
    # Nothing below it is called usual.
    floor: float
    # Unknown for a machine that is absent.
    pace: float
    # Whether times are in seconds.
    is_timed: bool
    # For a meter, whose values here are its rises in that time.
    meter_pace: float
    is_out_of_step: bool

    @property
    def kind(self) -> str:
        return self.episode.kind

    @property
    def weight(self) -> float:
        return self.episode.weight

    @property
    def length(self) -> float:
        """It lasts until the next reading."""
        return self.end - self.start + (0 if self.kind == GAP else self.pace)

    def __str__(self) -> str:
        names = [variable.name for variable in self.columns]
        if self.kind == GAP and np.isnan(self.pace):
            return f"No readings for {self._time(self.length)}: the machine is not in this log"
        if self.kind == GAP:
            of = "" if self.is_in_all_columns else f" of {_listed(names)}"
            return (
                f"No readings{of} for {self._time(self.length)}; "
                f"usually one every {self._time(self.pace).removeprefix('1 ')}"
            )
        subject = names[0]
        if self.meter_pace:
            subject = f"The rise of {subject} per {self._time(self.meter_pace).removeprefix('1 ')}"
        also = f". Also odd: {_listed(names[1:])}" if names[1:] else ""
        return f"{subject} {self._behaviour()}{also}"

    def _behaviour(self) -> str:
        lasting, values = f"for {self._time(self.length)}", self.values
        if self.kind == STUCK:
            return f"was stuck at {number_text(float(np.median(values)), 6)} {lasting}"
        departures = values - self.usual.mean(axis=0)
        farthest, ends = int(np.abs(departures).argmax()), np.maximum(self.usual, self.floor)
        usually = "the other columns suggest" if self.is_out_of_step else "usually"
        if self.kind in (SPIKE, RHYTHM):
            source = usually if self.kind == SPIKE else f"at that time {usually}"
            value, why = _beside(values[farthest], ends[:, farthest], source)
            verb = "rose" if departures[farthest] > 0 else "fell"
            if self.kind == SPIKE:
                verb = {"rose": "jumped", "fell": "dropped"}[verb]
                return f"{verb} to {value}{why}"
            return f"left its rhythm {lasting} and {verb} to {value}{why}"
        low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
        least, most = np.quantile(ends[0], 0.05), np.quantile(ends[1], 0.95)
        if high < least or low > most:
            value, why = _beside(middle, np.array([least, most]), usually)
            if high - low < np.abs(departures).mean() / 2:
                return f"stayed near {value} {lasting}{why}"
            return f"ran between {_range(low, high, 'and')} {lasting}{why}"
        mean, expected = float(values.mean()), max(float(self.usual.mean()), self.floor)
        if abs(mean - expected) < np.abs(departures).mean() / 2:
            usual = _range(least, most)
            return f"swung between {_range(low, high, 'and')} {lasting}; {usually} {usual}"
        value, usual = (number_text(one, 2, abs(mean - expected)) for one in (mean, expected))
        return f"averaged {value} {lasting}; {usually} about {usual}"

    def _time(self, length: float) -> str:
        return length_text(length) if self.is_timed else f"{number_text(length)} in time"


def length_text(seconds: float) -> str:
    """In the largest unit of which there are a few, or exactly one."""
    fitting = (name for name, size in UNITS.items() if seconds >= 3 * size or seconds == size)
    unit = ["second", *fitting][-1]
    count = number_text(seconds / UNITS[unit], 2)
    return f"{count} {unit}{'s' * (count != '1')}"


def _range(low: float, high: float, joint: str = "to") -> str:
    ends = rounded_outwards(float(low), float(high))
    return f" {joint} ".join(dict.fromkeys(number_text(end, 15) for end in ends))


def _beside(value: float, usual: np.ndarray, source: str) -> tuple[str, str]:
    """The value, with the digits that it needs to be seen outside the range, and why it is odd."""
    text = number_text(float(value), 2, float(np.abs(value - usual).min()))
    low, high = rounded_outwards(*usual.tolist())
    # The range is for single readings, and a step or a slight shift shows only in many.
    if low <= value <= high:
        return text, ", which is odd only with the readings around it"
    return text, f"; {source} {_range(*usual)}"


def _listed(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def incidents_table(incidents: Sequence[Incident], clock: Clock, by: Sequence[str]) -> Table:
    numbers = {
        ContinuousVariable("Rank", 0): range(1, len(incidents) + 1),
        clock.column("Start"): [one.start for one in incidents],
        clock.column("End"): [one.end for one in incidents],
        DiscreteVariable("Kind", KINDS): [KINDS.index(one.kind) for one in incidents],
        clock.column("Peak at"): [one.peak for one in incidents],
        ContinuousVariable("Peak score", 3): [round(one.episode.score, 3) for one in incidents],
        ContinuousVariable("Flagged rows", 0): [one.episode.flagged for one in incidents],
        ContinuousVariable("Weight", 1): [round(one.weight, 1) for one in incidents],
    }
    texts = {
        "Column": [one.columns[0].name for one in incidents],
        "Main reason": list(map(str, incidents)),
    }
    if by:
        name = get_unique_names([*(var.name for var in numbers), *texts], ", ".join(by))
        texts = {name: [one.machine_name for one in incidents]} | texts
    metas = [list(map(never_a_formula, column)) for column in texts.values()]
    table = Table.from_numpy(
        Domain(list(numbers), metas=list(map(StringVariable, texts))),
        np.array([*map(list, numbers.values())], float).reshape(len(numbers), len(incidents)).T,
        metas=np.array(metas, object).reshape(len(texts), len(incidents)).T,
    )
    table.name = "Incidents"
    return table
