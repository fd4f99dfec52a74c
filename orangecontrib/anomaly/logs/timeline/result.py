"""What Incident Timeline shows and sends, whichever source its incidents come from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable

from ...columns import added
from ...model.anomaly_model import AnomalyModel
from ..added import INCIDENT_RANK
from ..estimators.incident import Incident
from ..incident_table import NOT_CHECKED, incidents_table
from ..log import Log
from ..omissions import LogOmissions
from .columns import LogColumns
from .request import Stretch, TimelineRequest

# An incident is shown with at least this many readings on either side.
AROUND = 100


@dataclass(frozen=True)
class Channel:
    """One series to plot, with a value for each reading of a machine."""

    name: str
    values: np.ndarray
    # The low and the high ends of what is expected.
    band: np.ndarray | None = None
    # The heights of the dashed lines: a threshold, or the user's limits.
    lines: tuple[float, ...] = ()
    # Counts of events have times of their own: the starts of their periods.
    times: np.ndarray | None = None

    @classmethod
    def of_column(cls, table: Table, variable: Variable, log: Log, machine: int) -> Self:
        rows = log.rows[log.span(machine)]
        return cls(variable.name, table.get_column(variable)[rows].astype(float))


class ChannelChooser(Protocol):
    """Picks what to plot."""

    def __call__(self, machine: int, incident: int | None) -> list[Channel]:
        """The machine's channels, among them the one that the incident is about."""


class IncidentSource(Protocol):
    """A log with its scores. It is kept while only the sensitivity, the gap or the plot changes."""

    @property
    def columns(self) -> LogColumns: ...

    @property
    def has_baselines(self) -> bool:
        """Whether a log's model checked the readings. Otherwise flags are merged."""

    def timeline(self, request: TimelineRequest) -> "Timeline": ...


@dataclass(frozen=True)
class Timeline:
    """A log's ranked incidents, with what is plotted and said of them."""

    source: IncidentSource
    # The table with its scores and flags, and the model that gives those.
    scored: Table
    model: AnomalyModel | None
    incidents: list[Incident]
    channels: ChannelChooser
    # What an incident is about: its main column, the counts of events, or the scores.
    main_channel: Callable[[Incident], Channel]
    omissions: LogOmissions
    # What was found, and how the scores came about.
    headline: str
    method: str
    cautions: list[str]
    notes: list[str]
    # All trends, of which `method` names only the first.
    trends: Sequence[str] = ()

    @property
    def columns(self) -> LogColumns:
        return self.source.columns

    @property
    def log(self) -> Log:
        return self.columns.log

    @property
    def has_baselines(self) -> bool:
        return self.source.has_baselines

    @cached_property
    def table(self) -> Table:
        """The incidents, one a row."""
        table = incidents_table(self.incidents, self.log.clock, self.columns.by, self.has_baselines)
        table.attributes[NOT_CHECKED] = self.omissions.in_full()
        return table

    @cached_property
    def machines(self) -> np.ndarray:
        """The index of each incident's machine."""
        return np.array([one.machine for one in self.incidents], int)

    @cached_property
    def spans(self) -> np.ndarray:
        """The start and the end of each incident."""
        return np.array([(one.start, one.end) for one in self.incidents], float).reshape(-1, 2)

    def axis(self, machine: int, channel: Channel) -> np.ndarray:
        """The places of a channel's values on the plot's axis of time."""
        if channel.times is None:
            return self.columns.axis(machine)
        return np.maximum.accumulate(self.columns.on_axis(channel.times))

    def surroundings(self, incident: int) -> np.ndarray:
        """The ends of the part of the axis in which an incident is shown."""
        one = self.incidents[incident]
        interval = np.nan_to_num(self.columns.intervals[one.machine])
        if one.is_counted:
            interval = one.duration / (one.places.stop - one.places.start)
        margin = max(2 * (one.end - one.start), AROUND * interval) or 1
        return self.columns.on_axis(np.array([one.start - margin, one.end + margin]))

    def listed(self, most: int | None = None) -> Table:
        """The first incidents, with the columns that are shown, and months or quarters by name."""
        table = self.table[:most]
        names = "Start", "End", "Kind" if self.has_baselines else "Flagged rows", "Weight"
        *machines, reason = (var for var in table.domain.metas if var.name != "Column")
        variables = [table.domain["Rank"], *machines, *(table.domain[n] for n in names), reason]
        cells = np.array([table.get_column(var) for var in variables], object).T
        for at in range(1 + len(machines), 3 + len(machines)):
            if len(table) and self.columns.period(cells[0, at]):
                variables[at] = StringVariable(variables[at].name)
                cells[:, at] = list(map(self.columns.period, cells[:, at]))
        return Table.from_numpy(
            Domain([], metas=variables), cells[:, :0].astype(float), metas=cells
        )

    def stretch(self, incident: int) -> Stretch:
        one = self.incidents[incident]
        return one.machine_name, one.start, one.end

    def rows(self, incident: int) -> np.ndarray:
        """All the table's rows from an incident's start to its end, flagged or not."""
        one = self.incidents[incident]
        return self.log.rows_between(one.machine, one.start, one.end)

    def annotated(self) -> Table:
        """The table with the rank of each row's incident. A row in two gets that of the worse."""
        ranks = np.full(len(self.scored), np.nan)
        for incident in reversed(range(len(self.incidents))):
            ranks[self.rows(incident)] = incident + 1
        return _with_ranks(self.scored, ranks)

    def selected(self, incidents: Sequence[int]) -> Table:
        parts = [self.rows(incident) for incident in incidents]
        ranks = np.repeat(np.add(incidents, 1), [len(part) for part in parts])
        rows = np.concatenate(parts)
        firsts = np.sort(np.unique(rows, return_index=True)[1])
        return _with_ranks(self.scored[rows[firsts]], ranks[firsts])


def _with_ranks(table: Table, ranks: np.ndarray) -> Table:
    variable = added.marked(ContinuousVariable(INCIDENT_RANK, number_of_decimals=0))
    return added.with_columns(table, [(variable, ranks)])
