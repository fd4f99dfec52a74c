"""How a log was read, and what was found in it, in words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..columns.formatting.wording import number_text
from ..columns.reading import quoted
from .estimators.baseline import ColumnBaseline
from .incidents import Incident, length_text
from .log import Log
from .trace import Trace

MOST_NAMED = 5


def found_text(trace: Trace, incidents: Sequence[Incident]) -> str:
    """For the widget and the command. It claims nothing of what was left out."""
    count = trace.checked
    if incidents:
        kinds = Counter(incident.kind for incident in incidents).most_common()
        listed = ", ".join(f"{kind} {number:,}" for kind, number in kinds)
        found = f"Incidents in {count:,} readings: {len(incidents):,} ({listed})."
    elif count:
        found = f"No incident in the {count:,} readings that were checked, at this sensitivity."
    else:
        found = "No reading could be checked."
    return f"{found} {trace.omissions.text()}".rstrip()


def span_text(log: Log, length: float) -> str:
    if log.clock.is_time:
        return length_text(length)
    return number_text(length) + " rows" * (log.clock.variable is None)


def layout_text(log: Log, time: Sequence[str], by: Sequence[str], paces: np.ndarray) -> str:
    pace = span_text(log, float(np.nanmedian(paces)))
    pace = pace.removeprefix("1 ") if log.clock.is_time else pace
    when = f"{quoted(time)}, a reading every {pace}" if time else "the row order"
    count = np.count_nonzero(np.diff(log.bounds))
    return f"Time: {when}. Machines: {f'{count:,}, by {quoted(by)}' if by else 'one'}."


def readings_text(trace: Trace) -> str:
    """Those in which something was found come first."""
    named = {}
    for index, variable in enumerate(trace.columns):
        watches = (machine.watch.columns[index] for machine in trace.machines)
        traits = dict.fromkeys(trait for watch in watches for trait in _traits(watch))
        named[f"'{variable.name}'" + f" ({', '.join(traits)})" * bool(traits)] = bool(traits)
    texts, more = sorted(named, key=lambda text: not named[text]), len(named) - MOST_NAMED
    listed = ", ".join(texts[:MOST_NAMED]) + f" and {more:,} more" * (more > 0)
    return f"Readings: {listed}{'; no rhythm or trend' * (not any(named.values()))}."


def _traits(watch: ColumnBaseline | None) -> list[str]:
    if watch is None:
        return ["too few to judge"]
    course, traits = watch.course, ["meter"] * bool(watch.meter_pace)
    if course.has_rhythm:
        days = course.week.reshape(7, -1)
        traits.append("daily rhythm" if (days == days[0]).all() else "weekly rhythm")
    return traits + [f"{'rising' if course.slope > 0 else 'falling'} trend"] * bool(course.slope)
