"""Incidents as an Excel workbook."""

from dataclasses import dataclass
from pathlib import Path

from Orange.data import Variable

from ..columns.lookup import all_variables
from ..columns.parsing.zones import utc_offset
from ..estimators.checks import DataError
from ..findings.book import MOST_CELLS, Book
from ..findings.sheet_cells import GENERAL, Cell, moment_cell
from ..findings.summary import source_account
from .timeline.result import Timeline
from .wording import CALENDAR_UNITS, UNITS, calendar_unit
from .workbook_charts import add_charts

TIME_WIDTH, NUMBER_WIDTH = 26, 12


@dataclass(frozen=True)
class IncidentPaper:
    """The workbook of a log's incidents, which is not built until it is saved."""

    # The lines of the summary, by their titles.
    account: dict[str, str]
    timeline: Timeline

    def save(self, path: Path) -> None:
        _save(self, path)


def _save(paper: IncidentPaper, path: Path) -> None:
    """Nothing is written to `path` until the whole workbook is ready."""
    timeline, table = paper.timeline, paper.timeline.table
    variables = list(all_variables(table.domain))
    if len(table) * len(variables) > MOST_CELLS:
        raise DataError(
            f"{len(table):,} incidents are too many for a workbook. Lower the sensitivity, or "
            "connect Incidents to Save Data."
        )
    columns = [_cells(timeline, variable) for variable in variables]
    widths = [(var.name, _width(var, cells)) for var, cells in zip(variables, columns, strict=True)]
    after_end = variables.index(table.domain["End"]) + 1
    title, durations = _durations(timeline)
    columns.insert(after_end, durations)
    widths.insert(after_end, (title, NUMBER_WIDTH))
    book = Book()
    book.add_summary(source_account(timeline.scored) | paper.account)
    sheet = book.add_list("Incidents", widths, len(table))
    for row, cells in enumerate(zip(*columns, strict=True), 1):
        book.write(sheet, row, cells)
    add_charts(book, timeline)
    book.save(path)


def _durations(timeline: Timeline) -> tuple[str, list[Cell]]:
    """The column's title and its cells: numbers in one unit, so that they can be sorted."""
    clock, interval = timeline.log.clock, timeline.columns.interval
    durations = [incident.duration for incident in timeline.incidents]
    if not clock.is_time:
        title = "Duration" if clock.variable else "Duration (rows)"
        return title, [(duration, GENERAL) for duration in durations]
    if unit := calendar_unit(interval):
        counts: list[float] = [round(duration / CALENDAR_UNITS[unit]) for duration in durations]
    else:
        shortest = min(filter(None, durations), default=interval)
        unit = ["second", *(name for name, size in UNITS.items() if size <= shortest)][-1]
        counts = [round(duration / UNITS[unit], 3) for duration in durations]
    return f"Duration ({unit}s)", [(count, GENERAL) for count in counts]


def _cells(timeline: Timeline, variable: Variable) -> list[Cell]:
    values = timeline.table.get_column(variable)
    if variable.is_time and (variable.have_date or variable.have_time):
        moments = zip(values.tolist(), utc_offset(variable, values).tolist(), strict=True)
        cells = [moment_cell(variable, *moment) for moment in moments]
        # The cell stays a date, and its format shows the month, the quarter or the year.
        periods = map(timeline.columns.period, values.tolist())
        return [
            (value, _period_format(period) if period else form)
            for (value, form), period in zip(cells, periods, strict=True)
        ]
    if variable.is_continuous:
        return [(value, GENERAL) for value in values.tolist()]
    return [(variable.str_val(value) if value != "" else "", "") for value in values]


def _period_format(period: str) -> str:
    part = period.rpartition(" ")[0]
    return f'"{part}" yyyy' if part.startswith("Q") else "mmm yyyy" if part else "yyyy"


def _width(variable: Variable, cells: list[Cell]) -> int:
    if variable.is_continuous:
        return TIME_WIDTH if variable.is_time else NUMBER_WIDTH
    return max((len(str(text)) for text, _ in cells), default=0) + 2
