"""The work that Incident Timeline does in the background."""

from Orange.data import Table

from ...columns.roles.reading import TableReading
from ...estimators.progress import progress_range
from ...logs.log import Log
from ...logs.timeline.request import Stretch, TimelineRequest
from ...logs.timeline.result import Timeline
from ...logs.timeline.sources import incident_source
from ...storage.machine_names import with_names
from ..base.background import Outcome


def timeline_outcome(table: Table, request: TimelineRequest, earlier: Timeline | None) -> Outcome:
    """Given an `earlier` result for the same table and fit, it does not score the table again."""
    with progress_range(0, 0 if earlier else 0.7):
        source = earlier.source if earlier else incident_source(table, request)
    with progress_range(0 if earlier else 0.7, 1):
        timeline = source.timeline(request)
    cautions, notes = [*timeline.cautions], [*timeline.notes]
    if request.known_normal is not None and (request.model is not None or request.score):
        cautions.append(
            "Known Normal is not used, since nothing is learnt from a Model or a column of scores. "
            "Connect it to the widget that made them."
        )
    if timeline.has_baselines:
        notes += _unused_marks(timeline.log, request.normal_stretches)
    return Outcome(
        {
            "Data": _with_reading(timeline, request),
            "Incidents": timeline.table,
            "Model": timeline.model,
        },
        [timeline.headline, f"{timeline.columns} {timeline.method}"],
        cautions,
        notes,
        timeline,
    )


def _with_reading(timeline: Timeline, request: TimelineRequest) -> Table:
    """The Data output, which takes the chosen time and order of day and month downstream."""
    table, time = timeline.annotated(), next(iter(timeline.columns.time), None)
    orders = {time: request.order} if time and request.order else None
    return TableReading(table).passed_on(table, date=time if request.time else None, orders=orders)


def _unused_marks(log: Log, stored: list[Stretch]) -> list[str]:
    """A note on the stored normal stretches that lie outside this log, if any do."""
    places = {name: at for at, name in enumerate(log.machines)}

    def is_unused(name: str, start: float, end: float) -> bool:
        if (machine := places.get(name)) is None:
            return True
        first, last = log.ends(machine)
        return (end < first or last < start) and not len(log.rows_between(machine, start, end))

    count = sum(is_unused(*stretch) for stretch in with_names(stored, log.machines))
    return [f"Marked stretches of another time or machine than this log's: {count:,}."] * bool(
        count
    )
