"""A log as its model sees it: scores, expected bands, reasons and incidents."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from Orange.data import Variable

from ..columns.encoding.comparison import HIGH, LOW
from ..columns.formatting.wording import rounded_outwards
from ..estimators.progress import progress_range
from ..model.reasons import AFTER_GAP, REPEATING, Basis, Reason
from .estimators.baseline import Evidence, MachineBaseline
from .estimators.episodes import GAP, STUCK, Episode, band, episodes
from .estimators.series import Series
from .estimators.silences import Silence
from .incidents import Incident
from .log import Log
from .omissions import LogOmissions, Sensor

# The score from which a reading is past a fence.
FENCE = 1.0


@dataclass(frozen=True)
class Traced:
    """One machine."""

    series: Series
    watch: MachineBaseline
    evidence: Evidence
    silences: list[Silence]
    is_new: bool
    # The hours that summer time skipped or repeated.
    clock_changes: tuple[float, ...]
    _bands: dict[int, np.ndarray] = field(default_factory=dict, repr=False)

    @cached_property
    def floors(self) -> np.ndarray:
        """The least that is expected of each column: 0, unless it has a negative reading."""
        return np.where((self.evidence.values < 0).any(axis=0), -np.inf, 0.0)

    def band(self, index: int) -> np.ndarray:
        """The low and the high end of what is expected of a column, for each reading."""
        if index not in self._bands:
            self._bands[index] = band(self.watch, self.evidence, index)
        return self._bands[index]

    def meter_pace(self, index: int) -> float:
        """0, unless the column is a meter, whose values here are its rises in that time."""
        column = self.watch.columns[index]
        return column.meter_pace if column else 0.0


@dataclass(frozen=True)
class Trace:
    log: Log
    columns: tuple[Variable, ...]
    # The columns that name the machines.
    by: tuple[str, ...]
    # In the order of the log's machines. Those that only the model has come last.
    machines: list[Traced]
    # For each column, the cells that hold something other than a number.
    unreadable: list[int]
    # The table's other columns.
    unused: tuple[str, ...]

    @cached_property
    def scores(self) -> np.ndarray:
        """For each row of the table; unknown without a time or a reading."""
        scores = np.full(len(self.log.clock.instants), np.nan)
        for at, machine in enumerate(self.machines):
            evidence = machine.evidence
            highest = np.maximum(evidence.faults(), evidence.gap).max(axis=1)
            is_judged = ~np.isnan(evidence.values).all(axis=1) | (highest > 0)
            scores[self.log.rows[self.log.span(at)]] = np.where(is_judged, highest, np.nan)
        return scores

    def incidents(self, threshold: float) -> list[Incident]:
        """The weightiest first."""
        found = []
        for at, machine in enumerate(self.machines):
            with progress_range(at / len(self.machines), (at + 1) / len(self.machines)):
                parts = machine.watch, machine.series, machine.evidence, machine.silences
                listed = episodes(*parts, threshold)
                found += [self._incident(at, episode) for episode in listed]
        return sorted(found, key=lambda one: (-one.weight, one.start, one.machine_name))

    def _incident(self, at: int, episode: Episode) -> Incident:
        machine, index = self.machines[at], episode.columns[0]
        span = episode.places
        values, usual = machine.evidence.values[span, index], machine.band(index)[:, span]
        is_out_of_step = False
        if episode.kind != GAP:
            evidence = machine.evidence
            peak = evidence.faults(span).max(axis=1).argmax()
            is_out_of_step = bool(evidence.is_out_of_step[span][peak, index])
            ratios = (evidence.stuck[span] if episode.kind == STUCK else evidence.faults(span))[
                :, index
            ]
            is_odd = (ratios >= min(FENCE, ratios.max())) & ~np.isnan(values)
            values, usual = values[is_odd], usual[:, is_odd]
        return Incident(
            episode,
            at,
            self.log.machines[at],
            episode.start,
            episode.end,
            episode.peak,
            tuple(self.columns[column] for column in episode.columns),
            len(episode.columns) == len(self.columns),
            values,
            usual,
            float(machine.floors[index]),
            float(self.paces[at]),
            self.log.clock.is_time,
            machine.meter_pace(index),
            is_out_of_step,
        )

    @cached_property
    def paces(self) -> np.ndarray:
        """Each machine's usual time between two readings; unknown for one that is absent."""
        return np.array([m.series.pace if len(m.series) else np.nan for m in self.machines])

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.full(len(self.scores), -1)
        places[self.log.rows] = np.arange(len(self.log.rows))
        return places

    def reasons(self, rows: np.ndarray) -> list[list[Reason]]:
        """For rows of the table: the oddest column, and any other that is past its fence."""
        return [self._reasons(row) for row in rows.tolist()]

    def _reasons(self, row: int) -> list[Reason]:
        if np.isnan(self.scores[row]):
            return []
        at = int(self.log.bounds.searchsorted(self._places[row], "right")) - 1
        machine, place = self.machines[at], int(self._places[row] - self.log.bounds[at])
        evidence = machine.evidence
        ratios = np.array(
            [part[place] for part in (evidence.departure, evidence.stuck, evidence.gap)]
        )
        highest = ratios.max(axis=0)
        chosen = np.argsort(-highest, kind="stable")[: max(int((highest > FENCE).sum()), 1)]
        found = []
        for index in chosen.tolist():
            value, (low, high) = float(evidence.values[place, index]), machine.band(index)[:, place]
            word = (None, REPEATING, AFTER_GAP)[ratios[:, index].argmax()]
            ends, middle = None, None
            if word is None and not np.isnan(value):
                shown = np.maximum([low, (low + high) / 2, high], machine.floors[index]).tolist()
                middle, ends = shown[1], rounded_outwards(shown[0], shown[2])
                word = (HIGH if value > middle else LOW) if highest[index] > FENCE else None
                # A slight shift shows only in the mean of many readings.
                ends, middle = (None, None) if ends[0] <= value <= ends[1] else (ends, middle)
            variable = self.columns[index]
            found.append(
                Reason(
                    variable.name,
                    None if np.isnan(value) else value,
                    middle,
                    ends,
                    word,
                    float(highest[index] / (highest[chosen].sum() or 1)),
                    Basis.RISE if machine.meter_pace(index) else Basis.ITS_TIME,
                    surprise=float(highest[index]),
                    variable=variable,
                )
            )
        return found

    @property
    def checked(self) -> int:
        """The number of rows in which a reading was judged."""
        return sum(int((~np.isnan(m.evidence.values)).any(axis=1).sum()) for m in self.machines)

    @cached_property
    def omissions(self) -> LogOmissions:
        names = [variable.name for variable in self.columns]
        silent, unlearnt, late = list[Sensor](), list[Sensor](), list[Sensor]()
        missing = np.zeros(len(names), int)
        for name, machine in zip(self.log.machines, self.machines, strict=True):
            blanks = np.isnan(machine.series.values).sum(axis=0)
            is_empty = blanks == len(machine.series)
            is_unlearnt = np.array([column is None for column in machine.watch.columns])
            waiting = [s.column for s in machine.silences if s.is_before_first and s.ratio > FENCE]
            silent += _sensors(name, names, is_empty)
            unlearnt += _sensors(name, names, is_unlearnt & ~is_empty)
            late += _sensors(name, names, np.isin(np.arange(len(names)), waiting) & ~is_empty)
            missing += blanks * ~is_empty
        return LogOmissions(
            untimed=len(self.scores) - len(self.log.rows),
            columns=self.unused,
            silent=tuple(silent),
            unlearnt=tuple(unlearnt),
            late=tuple(late),
            unreadable=_counts(names, self.unreadable),
            blank=_counts(names, (missing - self.unreadable).tolist()),
        )

    def notes(self) -> list[str]:
        """On how the machines were judged. What was not is in `omissions`."""
        notes, named = [], list(zip(self.log.machines, self.machines, strict=True))
        if new := [name for name, machine in named if machine.is_new]:
            notes.append(
                f"Not in the model, and so judged by their own readings: {', '.join(new[:6])}"
                f"{f' and {len(new) - 6:,} more' * (len(new) > 6)}."
            )
        if changes := sorted({hour for m in self.machines for hour in m.clock_changes}):
            notes.append(
                "The hour that is missing or repeated at these times is taken for a change to or "
                f"from summer time: {', '.join(map(self.log.clock.text, changes))}."
            )
        return notes


def _sensors(machine: str, columns: Sequence[str], chosen: np.ndarray) -> list[Sensor]:
    """A machine stands for all its columns."""
    if machine and chosen.all():
        return [(machine, "")]
    return [(machine, columns[at]) for at in np.flatnonzero(chosen)]


def _counts(columns: Sequence[str], counts: Sequence[int]) -> dict[str, int]:
    return {name: count for name, count in zip(columns, counts, strict=True) if count > 0}
