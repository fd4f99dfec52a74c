"""How a log was read, and what was found in it, in words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..columns.formatting.wording import number_text, quoted
from .chart import ControlChart
from .estimators.baseline import ColumnBaseline
from .estimators.incident import Incident
from .log import Log
from .wording import length_text, short_list

MOST_NAMED = 5


def found_text(chart: ControlChart, incidents: Sequence[Incident]) -> str:
    """The headline of the widget and the command: what was found, and what was not checked."""
    count = chart.checked_rows
    if incidents:
        kinds = Counter(incident.kind for incident in incidents).most_common()
        listed = ", ".join(f"{kind} {number:,}" for kind, number in kinds)
        found = f"Incidents in {count:,} readings: {len(incidents):,} ({listed})."
    elif count:
        found = f"No incident in the {count:,} readings that were checked, at this sensitivity."
    else:
        found = "No reading could be checked."
    return f"{found} {chart.omissions.text()}".rstrip()


def span_text(log: Log, length: float) -> str:
    """A length on the log's axis of time, in the unit that suits it."""
    if log.clock.is_time:
        return length_text(length)
    return number_text(length) + " rows" * (log.clock.variable is None)


def columns_text(log: Log, time: Sequence[str], by: Sequence[str], intervals: np.ndarray) -> str:
    interval = span_text(log, float(np.nanmedian(intervals)))
    interval = interval.removeprefix("1 ") if log.clock.is_time else interval
    when = f"{quoted(time)}, a reading every {interval}" if time else "the row order"
    count = np.count_nonzero(np.diff(log.bounds))
    return f"Time: {when}. Machines: {f'{count:,}, by {quoted(by)}' if by else 'one'}."


def readings_text(chart: ControlChart) -> str:
    """The columns of readings. Those with seasonality, a trend or another trait come first."""
    named = {}
    for index, variable in enumerate(chart.columns):
        baselines = (machine.baseline.columns[index] for machine in chart.machines)
        traits = dict.fromkeys(trait for baseline in baselines for trait in _traits(baseline))
        named[f"'{variable.name}'" + f" ({', '.join(traits)})" * bool(traits)] = bool(traits)
    listed = short_list(sorted(named, key=lambda text: not named[text]), MOST_NAMED)
    return f"Readings: {listed}{'; no rhythm or trend' * (not any(named.values()))}."


def _traits(baseline: ColumnBaseline | None) -> list[str]:
    if baseline is None:
        return ["too few to judge"]
    seasonal_trend, traits = baseline.seasonal_trend, ["meter"] * bool(baseline.meter_interval)
    if seasonal_trend.is_seasonal:
        days = seasonal_trend.weekly_profile.reshape(7, -1)
        traits.append("daily rhythm" if (days == days[0]).all() else "weekly rhythm")
    return traits + [f"{'rising' if seasonal_trend.slope > 0 else 'falling'} trend"] * bool(
        seasonal_trend.slope
    )
