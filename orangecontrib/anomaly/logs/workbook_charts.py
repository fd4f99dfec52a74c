"""Excel's own charts of the worst incidents, and the sheet of the numbers behind them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..columns.parsing.date_spellings import DAY
from ..findings.book import Book
from ..findings.sheet_cells import DATE, EPOCH, FIRST_DAY, GENERAL, Cell
from .estimators.incident import GAP, Incident
from .timeline.result import Channel, Timeline
from .wording import calendar_unit

MOST_CHARTS, BINS = 10, 250
NUMBERS = "Chart data"
# In pixels, and in rows of the sheet.
SIZE, ROWS_EACH = {"width": 960, "height": 320}, 20
BLUE, GREY, VERMILION = "#0072B2", "#A0A0A0", "#D55E00"
TITLES = "Time", "Reading", "Expected from", "Expected to", "Incident", "Limit", "Upper limit"
STYLES: dict[int, dict[str, Any]] = {
    2: {"line": {"color": GREY, "width": 1}},
    3: {"line": {"color": GREY, "width": 1}},
    5: {"line": {"color": "black", "width": 1, "dash_type": "dash"}},
    6: {"line": {"color": "black", "width": 1, "dash_type": "dash"}},
    1: {"line": {"color": BLUE, "width": 1.25}},
    4: {
        "line": {"none": True},
        "marker": {
            "type": "circle",
            "size": 5,
            "fill": {"color": VERMILION},
            "border": {"none": True},
        },
    },
}


@dataclass(frozen=True)
class ChartData:
    """What one chart shows."""

    title: str
    caption: str
    # A row for each point, with the columns of `TITLES`.
    points: np.ndarray


def add_charts(book: Book, timeline: Timeline) -> None:
    """A chart of each of the worst incidents or, with none, of the first machine's readings."""
    charts = [_of_incident(timeline, at) for at in range(min(len(timeline.incidents), MOST_CHARTS))]
    charts = charts or [_of_log(timeline)]
    shown = book.file.add_worksheet("Charts")
    shown.hide_gridlines(2)
    shown.fit_to_pages(1, 0)
    titles = ["Chart", *TITLES]
    if not timeline.has_baselines:
        titles[2], titles[6] = "Score", "Threshold"
    total = sum(len(chart.points) for chart in charts)
    numbers, first = book.add_list(NUMBERS, [(title, 18) for title in titles], total), 1
    for at, data in enumerate(chart for chart in charts if len(chart.points)):
        times, form = _axis(timeline, data.points[:, 0])
        for row, point in enumerate(data.points[:, 1:].tolist()):
            cells: list[Cell] = [(data.title, ""), (times[row], form)]
            cells += [(value, GENERAL) for value in point]
            book.write(numbers, first + row, cells)
            # Or a long title, wrapped, would make every row tall.
            numbers.set_row(first + row, 15)
        shown.write_string(at * ROWS_EACH, 0, data.caption, book.style(bold=True))
        shown.insert_chart(at * ROWS_EACH + 1, 0, _chart(book, data, first, times, form))
        first += len(times)


def _chart(book: Book, data: ChartData, first: int, times: list[float], form: str) -> Any:
    chart = book.file.add_chart({"type": "scatter", "subtype": "straight"})
    last = first + len(times) - 1
    for column, style in STYLES.items():
        if not np.isnan(data.points[:, column]).all():
            ranges = {
                "name": [NUMBERS, 0, column + 1],
                "categories": [NUMBERS, first, 1, last, 1],
                "values": [NUMBERS, first, column + 1, last, column + 1],
            }
            chart.add_series(ranges | style)
    # Given as text, a title with a user's names in it could be taken for a formula.
    chart.set_title({"name": [NUMBERS, first, 0], "name_font": {"size": 11}})
    ends = {"min": times[0], "max": times[-1]} if times[0] < times[-1] else {}
    chart.set_x_axis({"num_format": form, "label_position": "low", **ends})
    chart.set_y_axis({"major_gridlines": {"visible": False}, "num_format": GENERAL})
    chart.set_legend({"position": "bottom"})
    chart.set_size(SIZE)
    return chart


def _axis(timeline: Timeline, places: np.ndarray) -> tuple[list[float], str]:
    """The places as Excel's numbers, and their format. Excel has no dates before 1900."""
    clock = timeline.log.clock
    if clock.variable is None or not clock.is_time:
        return places.tolist(), GENERAL
    if not clock.variable.have_date:
        return (places / DAY).tolist(), "hh:mm"
    if (days := places / DAY + EPOCH).min() < FIRST_DAY:
        return (1970 + places / DAY / 365.2425).tolist(), "0.0"
    if calendar_unit(timeline.columns.interval) in ("month", "quarter", "year"):
        return days.tolist(), "mmm yyyy"
    return days.tolist(), f"{DATE} hh:mm" if clock.variable.have_time else DATE


def _of_incident(timeline: Timeline, rank: int) -> ChartData:
    incident = timeline.incidents[rank]
    channel = timeline.main_channel(incident)
    points = _points(timeline, incident.machine, channel, incident)
    low, high = timeline.surroundings(rank)
    names = ", ".join(filter(None, [incident.machine_name, channel.name]))
    when = dict.fromkeys(map(timeline.columns.time_text, (incident.start, incident.end)))
    return ChartData(
        f"Incident {rank + 1}: {names}",
        f"{rank + 1}. {' to '.join(when)}{': ' * bool(incident.reason)}{incident.reason}",
        _thinned(points[(low <= points[:, 0]) & (points[:, 0] <= high)]),
    )


def _of_log(timeline: Timeline) -> ChartData:
    channel = next(iter(timeline.channels(0, None)), Channel("", np.empty(0), times=np.empty(0)))
    names = ", ".join(filter(None, [timeline.log.machines[0], channel.name]))
    return ChartData(names, "No incident", _thinned(_points(timeline, 0, channel, None)))


def _points(
    timeline: Timeline, machine: int, channel: Channel, incident: Incident | None
) -> np.ndarray:
    points = np.full((len(channel.values), len(TITLES)), np.nan)
    axis = points[:, 0] = timeline.axis(machine, channel)
    points[:, 1], points[:, 5 : 5 + len(channel.lines)] = channel.values, channel.lines
    if channel.band is not None:
        points[:, 2:4] = channel.band.T
    if incident is not None:
        start, end = timeline.columns.on_axis(np.array([incident.start, incident.end]))
        points[:, 4] = np.where((start <= axis) & (axis <= end), channel.values, np.nan)
    points = points[np.isfinite(channel.values)]
    if incident is not None and incident.kind == GAP and len(points):
        # A blank breaks the line.
        blank = np.r_[(start + end) / 2, np.full(len(TITLES) - 1, np.nan)]
        points = np.insert(points, points[:, 0].searchsorted(blank[0]), blank, axis=0)
    return points if np.isfinite(points[:, 1]).any() else points[:0]


def _thinned(points: np.ndarray) -> np.ndarray:
    """Of too many points, each bin's lowest and highest, so that no spike is lost."""
    if len(points) <= 2 * BINS:
        return points
    kept = set(np.flatnonzero(np.isnan(points[:, 1])).tolist())
    for part in np.array_split(np.arange(len(points)), BINS):
        values = points[part, 1]
        kept |= {part[np.nanargmin(values)], part[np.nanargmax(values)]}
    return points[sorted(kept)]
