"""Which of a log's columns hold its time and its machines."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..columns.roles.counters import evenness
from ..columns.roles.reading import Kind, TableReading
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from .estimators.series import DAY, FEWEST_READINGS, HOUR, WEEK
from .log import MOST_MACHINES, Clock, Log

SAMPLE = 20_000
# Machines take turns: this share of the rows follow another machine's.
TURNS = 0.3
# A column with this share of the finest one's distinct times tells the readings apart as well.
NEARLY_AS_FINE = 0.9


def guessed_time(reading: TableReading, ignored: Collection[str] = ()) -> list[Variable]:
    """The table's date or a much finer one, with its time of day if that stands apart; or none."""
    timed = [var for var in reading.times if var.name not in ignored]
    if len(timed) == 1 and not timed[0].is_time:
        return timed
    sample = reading.table[:: reading.samples.step]
    instants = {var: Clock.of(sample, [var]).instants for var in timed}
    # A column of 9999-12-31, for "no end", has no time that could be a reading's.
    instants = {var: times[~np.isnan(times)] for var, times in instants.items()}
    counts = {var: len(pd.unique(times)) for var, times in instants.items() if len(times)}
    if max(counts.values(), default=0) < 2:
        return [*(var for var in reading.elapsed if var.name not in ignored), *counts][:1]
    of_day = [var for var in counts if reading.kind(var) == Kind.TIME_OF_DAY]
    dated = [var for var in counts if var not in of_day] or of_day
    fewest = NEARLY_AS_FINE * max(counts[var] for var in dated)
    best = next(var for var in dated if counts[var] >= fewest or var == reading.chosen_date)
    lacks_time = best not in of_day and not (instants[best] % DAY).any()
    return [best, *of_day[: int(lacks_time)]]


def no_time_error(cause: str) -> DataError:
    """For a table in which no time was guessed. `cause` is empty, or ends in a space."""
    return DataError(
        f"No column of times was found. {cause}Pick the column that says when each reading was "
        "taken or, if the rows are in order and evenly spaced, choose the row order."
    )


def no_readings_error(cause: str) -> DataError:
    """For a log that has neither numbers nor events. `cause` may be empty."""
    remedy = (
        "Give it a column of numbers beside the time. If each row is an event, choose to count "
        f"the rows, which takes times that span {FEWEST_READINGS} periods."
    )
    return DataError(f"The log has no readings to judge. {cause or remedy}")


def holds_events(log: Log) -> bool:
    """Whether the rows come when something happens, and not at a steady pace.

    At random times, a seventh of the steps are about the usual one.
    """
    steps = np.concatenate([np.diff(times) for times in np.split(log.times, log.bounds[1:-1])])
    return log.clock.is_time and len(steps) > 0 and evenness(steps) < 2 / 7


def guessed_machines(
    table: Table, clock: Clock, candidates: Sequence[Variable], readings: Sequence[np.ndarray]
) -> list[Variable]:
    """Columns whose values take turns, and each have a steadier log than they do together."""
    rows = np.flatnonzero(~np.isnan(clock.instants))
    rows = rows[np.argsort(clock.instants[rows], kind="stable")][:SAMPLE]
    times, values = clock.instants[rows], [column[rows] for column in readings]
    codes = {var: pd.factorize(table.get_column(var)[rows])[0] + 1 for var in candidates}
    most = min(MOST_MACHINES, len(rows) / FEWEST_READINGS)
    chosen: list[Variable] = []
    machines = np.zeros(len(rows), int)
    while True:
        splits = {var: pd.factorize(machines * len(rows) + c)[0] for var, c in codes.items()}
        gains = {
            var: _gain(times, machines, split, values if not var.is_continuous else [])
            for var, split in splits.items()
            if machines.max(initial=0) < split.max(initial=0) < most
        }
        if max(gains.values(), default=0) <= 0:
            return chosen
        chosen.append(max(gains, key=lambda var: (round(gains[var], 2), not var.is_continuous)))
        machines = splits[chosen[-1]]


def _gain(
    times: np.ndarray, before: np.ndarray, after: np.ndarray, readings: list[np.ndarray]
) -> float:
    """How much steadier the log is when split as `after` than as `before`; 0 if it is not."""
    checkpoint()
    old, new = _neighbours(before), _neighbours(after)
    if np.mean(after[old[0]] != after[old[1]]) < TURNS:
        return 0.0
    old_steps, new_steps = (times[later] - times[earlier] for earlier, later in (old, new))
    was_even, is_even = evenness(old_steps), evenness(new_steps)
    # Weekdays and hours take turns too.
    if was_even > 0.9 and np.median(new_steps) in (HOUR, DAY, WEEK) and after.max() >= 6:
        return 0.0
    if is_even > max(was_even + 0.1, 0.7):
        return 1 + is_even - was_even
    calming = [_roughness(column, new) < _roughness(column, old) / 2 for column in readings]
    repeats = np.mean(old_steps == 0)
    parts_repeats = repeats > TURNS and np.mean(new_steps == 0) < repeats / 10
    return float(any(calming) or (parts_repeats and bool(readings)))


def _neighbours(machines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of each reading and of the same machine's next one."""
    order = np.argsort(machines, kind="stable")
    is_same = np.diff(machines[order]) == 0
    return order[:-1][is_same], order[1:][is_same]


def _roughness(values: np.ndarray, neighbours: tuple[np.ndarray, np.ndarray]) -> float:
    """The mean absolute step from a reading to the next."""
    steps = np.abs(values[neighbours[1]] - values[neighbours[0]])
    return float(np.mean(np.minimum(steps[steps < np.inf], 1e150))) if (steps < np.inf).any() else 0
