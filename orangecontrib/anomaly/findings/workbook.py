"""Findings as an Excel workbook."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from Orange.data import Table, Variable

from .. import registry
from ..answers.records import ANSWER_TITLES
from ..columns.added import ANSWER, DATE, NOTE, STAKE, added_column, added_columns
from ..estimators.checks import DataError
from .book import MOST_CELLS, Book
from .flagged import Findings
from .ranking import Ranking
from .sheet_cells import GENERAL, Cell, day_cell, number_format
from .sheets import RowsSheet
from .source import CarriedFindings
from .summary import summary_of
from .verdicts import answer_texts

MOST_ROWS, MOST_COLUMNS = 1_000_000, 16_000


@dataclass(frozen=True)
class FindingsWorkbook:
    """The workbook of some findings, which is not built until it is saved."""

    findings: Findings

    def save(self, path: Path) -> None:
        save_workbook(self.findings, path)


def findings_alone(table: Table, score: Variable, reader: type[CarriedFindings]) -> Findings:
    ranking = Ranking(table, table.get_column(score).astype(float), None, score, scored_by=reader)
    return Findings(ranking, 0.0, "", is_ranked=False)


def carried_workbook(table: Table) -> FindingsWorkbook | None:
    """The workbook of the findings that the table carries, and of no model's. None without any."""
    for reader in registry.carried_findings():
        if (variable := added_column(table, reader.score_role)) and variable.is_continuous:
            return FindingsWorkbook(findings_alone(table, variable, reader))
    return None


def save_workbook(findings: Findings, path: Path) -> None:
    """Nothing is written to `path` until the whole workbook is ready."""
    sheets = [sheet for source in findings.ranking.sources for sheet in source.sheets()]
    of_rows = (len(sheet.rows) for sheet in sheets if isinstance(sheet, RowsSheet))
    rows, columns = max([len(findings.rows), *of_rows]), len(findings.user_variables)
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise DataError(
            f"{rows:,} flagged rows of {columns:,} columns are too many for a workbook. Flag "
            "fewer rows, or connect Outliers to Save Data."
        )
    book = Book()
    book.add_summary(summary_of(findings))
    for sheet in sheets:
        sheet.write(book, findings)
    if findings.kinds is not None:
        _add_kinds(book, findings)
    if findings.is_ranked:
        _ranked_rows(findings).write(book, findings)
    if not np.isnan(findings.ranking.answers).all():
        _review(findings).write(book, findings)
    book.save(path)


def _add_kinds(book: Book, findings: Findings) -> None:
    kinds = findings.kinds or []
    widths = [("Kind", 40), ("Rows", 8), *((column.title, 20) for column in findings.kind_sums)]
    widths += [("Set aside", 10), ("Strongest example", 70)]
    covers = [("Set aside covers", 36)] if findings.is_aside.any() else []
    sheet = book.add_list("Kinds", [*widths, *covers], len(kinds))
    for at, kind in enumerate(kinds, 1):
        cells: list[Cell] = [(kind.name, ""), (len(kind.rows), "#,##0")]
        cells += [(sums[at - 1], number_format(places)) for _, sums, places in findings.kind_sums]
        limits = findings.aside_limits.get(kind.name)
        texts = "Yes" if limits else "No", findings.reason(int(kind.rows[0]))
        cells += [(text, "") for text in (*texts, *(str(limits or "") for _ in covers))]
        book.write(sheet, at, cells)


def _ranked_rows(findings: Findings) -> RowsSheet:
    rows, ranking = findings.rows, findings.ranking
    leading = [("Rank", 7), ("Row", 8), ("Score", 12)]
    leading += [(STAKE, 18)] if findings.stakes is not None else []
    leading += [("Kind", 28), ("Reason", 70)] if findings.kinds is not None else []

    def line(row: int) -> list[Cell]:
        score = ranking.scores[row]
        cells: list[Cell] = [
            (ranking.ranks[row], "0"),
            (row + 1, "0"),
            (score, "0.000" if 0.1 <= abs(score) < 1e6 else GENERAL),
        ]
        if findings.stakes is not None:
            cells.append(_money(findings, findings.stakes[row]))
        if findings.kinds is not None:
            cells += [(findings.kind_name(row), ""), (findings.reason(row), "")]
        return cells

    return RowsSheet("Ranked rows", leading, rows, map(line, rows.tolist()), shades_odd_cells=True)


def _review(findings: Findings) -> RowsSheet:
    table, answers = findings.ranking.table, findings.ranking.answers
    rows = np.flatnonzero(~np.isnan(answers))
    notes, dates = (answer_texts(table, role, rows) for role in (NOTE, DATE))
    lines: list[list[Cell]] = [
        [(row + 1, "0"), (ANSWER_TITLES[int(answers[row])], ""), (note, ""), day_cell(date)]
        for row, note, date in zip(rows.tolist(), notes, dates, strict=True)
    ]
    shown = [name for name, role in added_columns(table).items() if role in (ANSWER, NOTE)]
    leading = [("Row", 8), ("Answer", 10), ("Note", 50), ("Answered on", 12)]
    return RowsSheet("Review", leading, rows, lines, omitted=shown)


def _money(findings: Findings, value: float) -> Cell:
    return round(value, findings.money_decimals), number_format(findings.money_decimals)
