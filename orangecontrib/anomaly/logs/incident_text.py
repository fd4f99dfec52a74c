"""The sentence that says what happened in an incident."""

from dataclasses import dataclass

import numpy as np

from ..columns.formatting.wording import number_text, rounded_outwards
from .estimators.incident import GAP, RHYTHM, SPIKE, STUCK, Incident
from .wording import length_text, short_list

MOST_NAMED = 3


@dataclass(frozen=True)
class IncidentText:
    """The facts that an incident's sentence cites. `str` makes the sentence."""

    incident: Incident
    # The names of its columns, the main one first.
    names: list[str]
    is_in_all_columns: bool
    # The main column's odd readings, and the low and high ends of what was expected of them.
    values: np.ndarray
    usual: np.ndarray
    # The least value that may be called usual.
    floor: float
    # The machine's sampling interval; NaN if the machine is absent from the log.
    interval: float
    # Whether times are in seconds.
    is_timed: bool
    # If not 0, the column is a meter, and `values` are its rises in this much time.
    meter_interval: float
    breaks_relation: bool

    @property
    def kind(self) -> str:
        return self.incident.kind

    @property
    def length(self) -> float:
        """An incident lasts until the reading after its last."""
        return self.incident.end - self.incident.start + (0 if self.kind == GAP else self.interval)

    def __str__(self) -> str:
        names = self.names
        if self.kind == GAP and np.isnan(self.interval):
            return f"No readings for {self._time(self.length)}: the machine is not in this log"
        if self.kind == GAP:
            of = "" if self.is_in_all_columns else f" of {short_list(names, MOST_NAMED)}"
            return (
                f"No readings{of} for {self._time(self.length)}; "
                f"usually one every {self._time(self.interval).removeprefix('1 ')}"
            )
        subject = names[0]
        if self.meter_interval:
            subject = (
                f"The rise of {subject} per {self._time(self.meter_interval).removeprefix('1 ')}"
            )
        also = f". Also odd: {short_list(names[1:], MOST_NAMED)}" if names[1:] else ""
        return f"{subject} {self._behaviour()}{also}"

    def _behaviour(self) -> str:
        lasting, values = f"for {self._time(self.length)}", self.values
        if self.kind == STUCK:
            return f"was stuck at {number_text(float(np.median(values)), 6)} {lasting}"
        departures = values - self.usual.mean(axis=0)
        farthest, ends = int(np.abs(departures).argmax()), np.maximum(self.usual, self.floor)
        usually = "the other columns suggest" if self.breaks_relation else "usually"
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
