"""How a log was read, and what was found in it, in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ..columns.formatting.wording import number_text, quoted
from .chart import ControlChart
from .estimators.baseline import ColumnBaseline
from .estimators.incident import Incident
from .log import Log
from .wording import length_text, short_list

MOST_NAMED = 5
# The name of each machine, with its baseline for one column.
Baselines = list[tuple[str, ColumnBaseline | None]]


def found_text(chart: ControlChart, incidents: Sequence[Incident]) -> str:
    """The headline of the widget and the command: what was found, and what was not checked."""
    count, rows = chart.checked_rows, "events" if _counts(chart) else "readings"
    if incidents:
        kinds = Counter(incident.kind for incident in incidents).most_common()
        listed = ", ".join(f"{kind} {number:,}" for kind, number in kinds)
        found = f"Incidents in {count:,} {rows}: {len(incidents):,} ({listed})."
    elif count:
        found = f"No incident in the {count:,} {rows} that were checked, at this sensitivity."
    else:
        found = "No reading could be checked."
    return " ".join(filter(None, [found, chart.omissions.text(), _few_years_text(chart)]))


def span_text(log: Log, length: float) -> str:
    """A length on the log's axis of time, in the unit that suits it."""
    if log.clock.is_time:
        return length_text(length, length)
    return number_text(length) + " rows" * (log.clock.variable is None)


def each_text(log: Log, length: float) -> str:
    """A length as it follows "every" or "per"."""
    text = span_text(log, length)
    return text.removeprefix("1 ") if log.clock.is_time else text


def columns_text(
    log: Log, time: Sequence[str], by: Sequence[str], interval: float, has_events: bool
) -> str:
    pace = "a row is an event" if has_events else f"a reading every {each_text(log, interval)}"
    when = f"{quoted(time)}, {pace}" if time else "the row order"
    count = np.count_nonzero(np.diff(log.bounds))
    return f"Time: {when}. Machines: {f'{count:,}, by {quoted(by)}' if by else 'one'}."


def readings_text(chart: ControlChart) -> str:
    """What was judged, with its rhythms and other traits, and then the trends."""
    named = {}
    for name, baselines in _judged(chart):
        traits = dict.fromkeys(trait for _, baseline in baselines for trait in _traits(baseline))
        named[name + f" ({', '.join(traits)})" * bool(traits)] = bool(traits)
    listed = short_list(sorted(named, key=lambda text: not named[text]), MOST_NAMED)
    if trends := trend_texts(chart):
        return f"Readings: {listed}. Trends: {short_list(trends, MOST_NAMED)}."
    return f"Readings: {listed}{'; no rhythm or trend' * (not any(named.values()))}."


def trend_texts(chart: ControlChart) -> list[str]:
    """Each trend with its machine. Those that count as a Drift come first."""
    found = []
    for name, baselines in _judged(chart):
        for machine, baseline in baselines:
            if baseline is None or (traits := baseline.traits).trend is None:
                continue
            start, end = traits.trend
            first, last = (number_text(level, 2, abs(end - start)) for level in (start, end))
            subject = f"the rise of {name}" if baseline.meter_interval else name
            text = f"{subject}{f' of {machine}' * bool(machine)} from {first} to {last}"
            found.append((traits.is_drift, text + " (a Drift)" * traits.is_drift))
    return [text for _, text in sorted(found, key=lambda pair: not pair[0])]


def _few_years_text(chart: ControlChart) -> str:
    short = dict.fromkeys(
        machine
        for _, baselines in _judged(chart)
        for machine, baseline in baselines
        if baseline and baseline.traits.has_too_few_years
    )
    if not short:
        return ""
    whose = f" of {short_list(short, MOST_NAMED)}" * (len(short) < len(chart.machines))
    return f"Too few years{whose} to tell the seasons of the year."


def _counts(chart: ControlChart) -> Baselines:
    named = zip(chart.log.machines, chart.machines, strict=True)
    return [(name, machine.counts.baseline.columns[0]) for name, machine in named if machine.counts]


def _judged(chart: ControlChart) -> Iterator[tuple[str, Baselines]]:
    """The counts of events, if any, and then each column, by the name to show."""
    if counts := _counts(chart):
        yield "the number of rows", counts
    named = list(zip(chart.log.machines, chart.machines, strict=True))
    for index, variable in enumerate(chart.columns):
        yield f"'{variable.name}'", [(name, one.baseline.columns[index]) for name, one in named]


def _traits(baseline: ColumnBaseline | None) -> list[str]:
    if baseline is None:
        return ["too few to judge"]
    rhythms = [f"{rhythm} rhythm" for rhythm in baseline.traits.rhythms]
    return ["meter"] * bool(baseline.meter_interval) + rhythms
