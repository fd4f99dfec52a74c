"""Incidents as an Excel workbook."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from Orange.data import Table, Variable

from ..columns.parsing.zones import utc_offset
from ..columns.reading import all_variables
from ..estimators.checks import DataError
from ..findings.replacing import replace_file
from ..findings.sheet_cells import GENERAL, Cell, moment_cell
from ..findings.workbook import MOST_CELLS, Book

TIME_WIDTH, NUMBER_WIDTH = 26, 12


@dataclass(frozen=True)
class IncidentPaper:
    # The lines of the summary, by their titles.
    account: dict[str, str]
    incidents: Table


def save_incidents(paper: IncidentPaper, path: Path) -> None:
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
    book = Book(content := BytesIO())
    book.add_summary(paper.account)
    sheet = book.add_list("Incidents", widths, len(table))
    for row, cells in enumerate(zip(*columns, strict=True), 1):
        book.write(sheet, row, cells)
    book.file.close()
    replace_file(path, content.getvalue())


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
