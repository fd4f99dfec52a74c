"""Incidents as an Excel workbook."""

from dataclasses import dataclass
from pathlib import Path

from Orange.data import Table, Variable

from ..columns.lookup import all_variables
from ..columns.parsing.zones import utc_offset
from ..estimators.checks import DataError
from ..findings.book import MOST_CELLS, Book
from ..findings.sheet_cells import GENERAL, Cell, moment_cell
from ..findings.summary import source_account

TIME_WIDTH, NUMBER_WIDTH = 26, 12


@dataclass(frozen=True)
class IncidentPaper:
    """The workbook of a log's incidents, which is not built until it is saved."""

    # The lines of the summary, by their titles.
    account: dict[str, str]
    incidents: Table
    log: Table

    def save(self, path: Path) -> None:
        _save(self, path)


def _save(paper: IncidentPaper, path: Path) -> None:
    """Nothing is written to `path` until the whole workbook is ready."""
    table = paper.incidents
    variables = list(all_variables(table.domain))
    if len(table) * len(variables) > MOST_CELLS:
        raise DataError(
            f"{len(table):,} incidents are too many for a workbook. Lower the sensitivity, or "
            "connect Incidents to Save Data."
        )
    columns = [_cells(table, variable) for variable in variables]
    widths = [(var.name, _width(var, cells)) for var, cells in zip(variables, columns, strict=True)]
    book = Book()
    book.add_summary(source_account(paper.log) | paper.account)
    sheet = book.add_list("Incidents", widths, len(table))
    for row, cells in enumerate(zip(*columns, strict=True), 1):
        book.write(sheet, row, cells)
    book.save(path)


def _cells(table: Table, variable: Variable) -> list[Cell]:
    values = table.get_column(variable)
    if variable.is_time and (variable.have_date or variable.have_time):
        moments = zip(values.tolist(), utc_offset(variable, values).tolist(), strict=True)
        return [moment_cell(variable, *moment) for moment in moments]
    if variable.is_continuous:
        return [(value, GENERAL) for value in values.tolist()]
    return [(variable.str_val(value) if value != "" else "", "") for value in values]


def _width(variable: Variable, cells: list[Cell]) -> int:
    if variable.is_continuous:
        return TIME_WIDTH if variable.is_time else NUMBER_WIDTH
    return max((len(str(text)) for text, _ in cells), default=0) + 2
