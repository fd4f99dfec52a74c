"""Which of a log's columns hold its time, its machines and its readings."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..columns.added import users_variables
from ..columns.parsing.amounts import as_numbers
from ..columns.roles.choice import AMOUNT, LIKE_AN_ID, MONEY, ColumnUse, holds_times
from ..columns.roles.date_columns import TIME_WORDS, holds_serials
from ..columns.roles.guesses import is_amount, is_named_code, name_words
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from .estimators.series import DAY, HOUR, WEEK
from .log import MOST_MACHINES, Clock, counts_seconds

ELAPSED_WORDS = TIME_WORDS | {"t", "seconds", "elapsed", "zeit", "temps", "tiempo"}
SAMPLE, FEWEST_READINGS = 20_000, 10
# Machines take turns: this share of the rows follow another machine's.
TURNS = 0.3


def guessed_time(table: Table, ignored: Collection[str] = ()) -> list[Variable]:
    """The finest column of times, with its time of day if that stands apart; or none."""
    variables = [var for var in users_variables(table) if var.name not in ignored]
    timed = [
        var
        for var in variables
        if holds_times(table, var)
        or (var.is_continuous and counts_seconds(var, table.get_column(var)))
    ]
    if len(timed) == 1 and not timed[0].is_time:
        return timed
    sample = table[:: len(table) // SAMPLE + 1]
    instants = {var: Clock.of(sample, [var]).instants for var in timed}
    # A column of 9999-12-31, for "no end", has no time that could be a reading's.
    instants = {var: times[~np.isnan(times)] for var, times in instants.items()}
    counts = {var: len(pd.unique(times)) for var, times in instants.items() if len(times)}
    if max(counts.values(), default=0) < 2:
        return [*(var for var in variables if _is_elapsed(table, var)), *counts][:1]
    of_day = [var for var in counts if not (np.abs(instants[var]) > DAY).any()]
    dated = [var for var in counts if var not in of_day] or of_day
    best = max(dated, key=lambda var: (counts[var], len(instants[var])))
    lacks_time = best not in of_day and not (instants[best] % DAY).any()
    return [best, *of_day[: int(lacks_time)]]


def no_time_error(cause: str) -> DataError:
    """For a table in which no time was guessed. `cause` is empty, or ends in a space."""
    return DataError(
        f"No column of times was found. {cause}Pick the column that says when each reading was "
        "taken or, if the rows are in order and evenly spaced, choose the row order."
    )


def _is_elapsed(table: Table, variable: Variable) -> bool:
    """Whether a column counts time. A response time is named alike, but does not keep rising."""
    if not (variable.is_continuous and name_words(variable) & ELAPSED_WORDS):
        return False
    values = table.get_column(variable).astype(float)
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    if len(steps) < 2 or holds_serials(variable, values):
        return False
    return bool(np.mean(np.diff(values) >= 0) > 0.95 or _evenness(steps) > 0.9)


def _evenness(steps: np.ndarray) -> float:
    """The share of the steps that are about the usual one, which is never 0."""
    usual = np.median(steps[steps > 0]) if steps.any() else 1
    return float(np.mean(np.abs(steps - usual) <= 0.2 * usual))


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
    was_even, is_even = _evenness(old_steps), _evenness(new_steps)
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


def reading_columns(table: Table, uses: Sequence[ColumnUse]) -> list[Variable]:
    """The columns of measurements. A meter rises as an ID does, but not in equal steps."""
    found = []
    for use in uses:
        variable = table.domain[use.name]
        is_meter = use.why == LIKE_AN_ID and _rises_unevenly(variable, table.get_column(variable))
        if is_meter or (use.used and use.role in (AMOUNT, MONEY)):
            found.append(variable)
    return found


def _rises_unevenly(variable: Variable, values: np.ndarray) -> bool:
    if is_named_code(variable) or not (variable.is_continuous or is_amount(variable, values)):
        return False
    numbers = as_numbers(variable, values)
    return _evenness(np.diff(np.unique(numbers[~np.isnan(numbers)]))) < 0.9
