"""The learner that finds the incidents in a log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from Orange.data import Table, Variable

from ..answers.records import Answer
from ..columns.digests import new_salt
from ..columns.encoding.preparation import EncodingOptions, Preparation
from ..columns.formatting.wording import quoted
from ..columns.lookup import find
from ..columns.parsing.amounts import as_numbers
from ..columns.parsing.dates import USUAL_SERIALS
from ..columns.roles.choice import (
    AMOUNT,
    CATEGORY,
    MONEY,
    TIME,
    TIME_ROLES,
    ColumnUse,
    choose_columns,
)
from ..columns.roles.damage import damage_warnings
from ..columns.roles.date_columns import idle_order_cautions
from ..columns.roles.labels import known_rows
from ..columns.roles.reading import TableReading
from ..estimators.checks import DataError
from ..estimators.contract import Estimator
from ..estimators.progress import progress_range
from ..training.fit import Fit, Scoring
from ..training.learner import AnomalyLearner
from ..training.table import Training, check_table
from .chart import CONTROL_LIMIT
from .estimators.assumptions import AUTOMATIC, Assumptions
from .estimators.baseline import MachineBaseline
from .estimators.events import CountBaseline
from .estimators.series import FEWEST_READINGS, runs
from .estimators.wear import with_drifts
from .guesses import guessed_machines, guessed_time, holds_events, no_readings_error, no_time_error
from .log import Clock, Log
from .model import LogModel
from .scorer import LogReader, LogReadings, LogScorer, log_ends, machine_key
from .settings import checked_assumptions, checked_limits
from .text_readings import with_numbers, worded_readings

# For `time`: the rows are in order, and one unit of time apart. No column's name starts so.
ROW_ORDER = " rows"
# Known-normal readings are all that a machine learns from if they are this many, and this share.
FEWEST_KNOWN, LEAST_KNOWN_SHARE = 100, 0.1


@dataclass(frozen=True)
class LogTraining(Training):
    """A training table that has also been read as a log."""

    reader: LogReader
    read: LogReadings
    # The normal counts of each machine, by its name. Empty unless the rows are events.
    counts: dict[str, CountBaseline]


class LogLearner(AnomalyLearner):
    """Scores each reading of a log in its time. Its model also lists the `incidents`.

    Parameters
    ----------
    time : str or list of str
        The column of times, or those of the date and the time of day; or `ROW_ORDER`.
    columns : list of str
        The readings.
    by : str or list of str
        What tells the machines apart; an empty list for one machine.
    normal_stretches : list of (machine, start, end)
        Never incidents. The machine is "" where there is one, and times are as a table holds them.
    date_order : "day first" or "month first"
    rhythm : "auto", "none", "daily", "weekly" or "yearly"
        The longest rhythm to expect.
    trend : "auto", "none" or "expected"
        With "none", a steady climb or fall is a Drift, and with "expected" it is normal. With
        "auto", it is a Drift if the other machines do not share it.
    limits : dict of column name to (low, high)
        A reading beyond one is an incident of the kind Limit. Either may be None.
    events : bool
        Whether each row is an event, so that their number in each period is judged too. It is
        guessed from uneven times.

    Examples
    --------
    >>> import numpy as np
    >>> from Orange.data import ContinuousVariable, Domain, Table
    >>> readings = np.c_[np.arange(500), np.random.default_rng(0).normal(50, 1, 500)]
    >>> readings[200, 1] = 80
    >>> log = Table(Domain([ContinuousVariable("time"), ContinuousVariable("heat")]), readings)
    >>> [(row["Start"].value, row["Kind"].value) for row in LogLearner()(log).incidents(log)]
    [(200.0, 'Spike')]
    """

    _default_name = "Log"

    def __init__(
        self,
        time: str | Sequence[str] | None = None,
        columns: Sequence[str] | None = None,
        by: str | Sequence[str] | None = None,
        *,
        normal_stretches: Sequence[tuple[str, float, float]] = (),
        date_order: str | None = None,
        rhythm: str = AUTOMATIC,
        trend: str = AUTOMATIC,
        limits: Mapping[str, tuple[float | None, float | None]] | None = None,
        events: bool | None = None,
        **arguments: Any,
    ) -> None:
        super().__init__(**arguments)
        self.time, self.columns, self.by = time, columns, by
        self.normal_stretches, self.date_order = normal_stretches, date_order
        self.rhythm, self.trend, self.limits, self.events = rhythm, trend, limits, events

    def train(self, table: Table) -> Fit:
        fit = super().train(table)
        cast(LogModel, fit.model).machine_names = fit.estimator.log.machines
        return fit

    def _prepare(self, table: Table, dismissed: np.ndarray) -> LogTraining:
        check_table(table, Estimator())
        written, worded = table, worded_readings(table, _named(table, self.columns))
        table = with_numbers(written, worded)
        uses = choose_columns(table, self._label_columns(), self.use_columns, with_times=True)
        reading = TableReading(table, self.use_columns, uses)
        time = self._time(reading, uses)
        order = (self.date_order or reading.order(time[0])) if time else None
        clock = Clock.of(table, time, order)
        by, readings = self._machines_and_readings(reading, uses, time, clock)
        if worded.keys() & _names(by):
            # Among numbered machines, a word is a name.
            table = with_numbers(written, {n: worded[n] for n in worded if n not in _names(by)})
            by = _named(table, _names(by))
        if not (readings or time):
            raise no_readings_error(" ".join(_misread(uses, {})))
        roles = dict.fromkeys(readings, AMOUNT) | dict.fromkeys(by, CATEGORY)
        for variable in time:
            is_plain = variable.is_continuous and not variable.is_time
            roles[variable] = AMOUNT if is_plain else clock.order or TIME
        preparation = _preparation(table, roles)
        encoders = {e.variable: e for e in preparation.readers}
        numbers = tuple(map(encoders.__getitem__, readings))
        reader = LogReader((*time,), clock.order, (*by,), numbers, follows_summer_time=True)
        read = reader.read(written, clock)
        log, machines, counts = read.log, read.machines, self._counts(read)
        if not readings and not counts:
            raise no_readings_error(" ".join(_misread(uses, {})))
        source, nobody = self.source(), np.zeros(len(table), bool)
        known, outside = known_rows(source, written) if source else (nobody, None)
        counted = np.zeros(len(table), bool)
        for at, (name, series) in enumerate(machines.items()):
            is_filled = ~np.isnan(series.values)
            has_baseline = is_filled.sum(axis=0) >= FEWEST_READINGS
            counted[log.rows[log.span(at)]] = is_filled[:, has_baseline].any(axis=1) | (
                name in counts
            )
        if not counted.any():
            raise DataError(
                f"A log needs at least {FEWEST_READINGS} readings{' of one machine' * bool(by)} in "
                "a column. Give it more rows."
            )
        prepared, rows = preparation.apply(table), np.flatnonzero(counted)
        cautions = [
            *clock.cautions,
            *_misread(uses, roles),
            *(() if counts else _repeated_times(log)),
        ]
        cautions += [
            *(idle_order_cautions(time[0], order) if time else ()),
            *damage_warnings(written),
        ]
        return LogTraining(
            table,
            [_as_used(use, time, by, readings) for use in uses],
            preparation,
            prepared,
            known,
            counted,
            rows,
            prepared.X[rows],
            known[rows],
            prepared.cells[:0],
            cautions,
            [],
            outside,
            reader,
            read,
            counts,
        )

    @property
    def _assumptions(self) -> Assumptions:
        return checked_assumptions(self.rhythm, self.trend)

    def _counts(self, read: LogReadings) -> dict[str, CountBaseline]:
        if not (holds_events(read.log) if self.events is None else self.events):
            return {}
        with progress_range(0, 0):
            fitted = {
                name: CountBaseline.fitted(series, log_ends(read.log, at), self._assumptions)
                for at, (name, series) in enumerate(read.machines.items())
            }
        return {name: one for name, one in fitted.items() if one}

    def _time(self, reading: TableReading, uses: list[ColumnUse]) -> list[Variable]:
        table = reading.table
        if self.time == ROW_ORDER:
            return []
        ignored = [name for name, choice in (self.use_columns or {}).items() if not choice]
        if time := _named(table, self.time) or guessed_time(reading, ignored):
            return time
        cause = "".join(f"{use.date_caution} " for use in uses if use.date_caution)
        if not cause and (
            serials := [v.name for v in table.domain.attributes if _may_be_serials(table, v)]
        ):
            cause = (
                f"If '{serials[0]}' holds Excel's numbers for dates, give it a date format there. "
            )
        raise no_time_error(cause)

    def _machines_and_readings(
        self, reading: TableReading, uses: list[ColumnUse], time: list[Variable], clock: Clock
    ) -> tuple[list[Variable], list[Variable]]:
        table = reading.table
        by, named = _named(table, self.by), _named(table, self.columns)
        free = [use for use in uses if use.name not in _names([*time, *by])]
        readings = [var for var in named if var not in (*time, *by)] or list(
            filter(reading.is_quantity, (table.domain[use.name] for use in free))
        )
        if self.by is None:
            candidates = [
                table.domain[use.name]
                for use in free
                if use.overridable and (self.use_columns or {}).get(use.name, True)
                if use.name not in _names(named) and use.role not in (*TIME_ROLES, MONEY)
            ]
            values = [as_numbers(var, table.get_column(var)) for var in readings]
            by = guessed_machines(table, clock, candidates, values)
        return by, [var for var in readings if var not in by]

    def _fit(self, training: Training, verdicts: np.ndarray, absent: Sequence[Answer]) -> Scoring:
        assert isinstance(training, LogTraining)
        reader, read = training.reader, training.read
        log, salt, baselines, notes = read.log, new_salt(), {}, []
        assumptions = self._assumptions
        limits = checked_limits(self.limits, [one.variable.name for one in reader.readings])
        outside = {} if training.outside is None else reader.read(training.outside).machines
        outside = {machine_key(salt, name): series for name, series in outside.items()}
        normal_stretches: list[Any] = [
            (machine_key(salt, name), *ends) for name, *ends in self.normal_stretches
        ]
        for at, (name, series) in enumerate(read.machines.items()):
            key, known = machine_key(salt, name), training.known[log.rows[log.span(at)]]
            normal_stretches += [
                (key, *ends) for ends in series.times[runs(known) - [0, 1]].tolist()
            ]
            normal = series[known].joined(outside[key]) if key in outside else series[known]
            is_enough = len(normal) >= min(
                max(FEWEST_KNOWN, LEAST_KNOWN_SHARE * len(series)), len(series)
            )
            with progress_range(*(0.6 * log.bounds[at : at + 2] / len(log.rows))):
                elapsed = reader.in_elapsed_time(normal if is_enough else series, log.clock)
                baselines[key] = MachineBaseline.fitted(elapsed.series, is_enough, assumptions)
            if len(normal) and not is_enough:
                notes = [
                    "The known-normal readings are too few to learn from alone. They are no "
                    "incidents, and what is usual is learnt from the whole log."
                ]
        if assumptions.trend == AUTOMATIC:
            baselines = with_drifts(baselines)
        counts = {machine_key(salt, name): one for name, one in training.counts.items()}
        scorer = LogScorer(
            reader, salt, baselines, (*normal_stretches,), assumptions, limits, counts
        )
        with progress_range(0.6, 1):
            chart = scorer.trace(training.table, read)
        return Scoring(
            (scorer,),
            np.nan_to_num(chart.scores[training.rows]),
            lambda scores: CONTROL_LIMIT,
            chart,
            novel_columns=(),
            notes=(*notes, *chart.notes()),
            model_class=LogModel,
        )


def _may_be_serials(table: Table, variable: Variable) -> bool:
    low, high = USUAL_SERIALS
    values = table.get_column(variable)
    return variable.is_continuous and bool(np.mean((low < values) & (values < high)) > 0.9)


def _names(variables: Sequence[Variable]) -> list[str]:
    return [variable.name for variable in variables]


def _named(table: Table, names: str | Sequence[str] | None) -> list[Variable]:
    found = {n: find(table.domain, n) for n in ([names] if isinstance(names, str) else names or ())}
    if missing := [name for name, variable in found.items() if variable is None]:
        raise DataError(f"The data has no column {quoted(missing)}. Pick other columns.")
    return list(found.values())


def _preparation(table: Table, roles: dict[Variable, str]) -> Preparation:
    """Records which columns the model reads, and how. Their scales are not needed."""
    everyone = np.ones(len(table), bool)
    return Preparation.fitted(roles, [table], everyone, everyone, EncodingOptions())


def _as_used(
    use: ColumnUse, time: list[Variable], by: list[Variable], readings: list[Variable]
) -> ColumnUse:
    """A column's use, restated by the part that it plays in the log."""
    parts = {
        "the time": (time, TIME),
        "the machines": (by, CATEGORY),
        "readings": (readings, AMOUNT),
    }
    for why, (variables, role) in parts.items():
        if use.name in _names(variables):
            return replace(use, used=True, why=why, role=role, guessed=False, date_caution=None)
    return replace(use, used=False, why="not a reading", date_caution=None) if use.used else use


def _misread(uses: list[ColumnUse], roles: dict[Variable, str]) -> list[str]:
    names = _names(list(roles))
    return [
        f"Numbers were read as text in '{use.name}': {use.misread}."
        for use in uses
        if use.misread and use.name not in names
    ]


def _repeated_times(log: Log) -> list[str]:
    if np.count_nonzero(np.diff(log.times) == 0) < len(log.times) / 3:
        return []
    return [
        "Many readings have the same time as another. If they come from several machines, pick "
        "the column that tells those apart."
    ]
