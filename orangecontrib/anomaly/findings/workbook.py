"""Findings as an Excel workbook. Text is always written as text, so none becomes a formula."""

from collections.abc import Sequence
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from ..answers.records import ANSWERS
from ..audit.marks import Marks
from ..columns.added import ANSWER, NOTE, STAKE, added_columns
from ..estimators.checks import DataError
from .flagged import Findings
from .replacing import replace_file
from .sheet_cells import GENERAL, Cell, cells_of, number_format
from .working_paper import MONEY, SIGNATURES, AuditTotals, Totals, is_audit_alone, summary_of

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 1_000_000, 16_000, 5_000_000


def save_workbook(findings: Findings, path: Path) -> None:
    """Nothing is written to `path` until the whole workbook is ready."""
    marks, answers = findings.ranking.marks, findings.ranking.answers
    rows = max(len(findings.rows), len(marks.rows) if marks else 0)
    columns = len(findings.user_variables)
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise DataError(
            f"{rows:,} flagged rows of {columns:,} columns are too many for a workbook. Flag "
            "fewer rows, or connect Outliers to Save Data."
        )
    content = BytesIO()
    book = Book(content)
    book.add_summary(summary_of(findings))
    if marks:
        totals = AuditTotals(marks, answers)
        for sums in filter(None, [totals.by_test(), totals.by_party()]):
            book.add_totals(sums)
        _add_audit(book, findings, marks)
    if findings.kinds is not None:
        _add_kinds(book, findings)
    if not is_audit_alone(findings):
        _add_rows(book, findings)
    if not np.isnan(answers).all():
        _add_review(book, findings)
    book.file.close()
    replace_file(path, content.getvalue())


class Book:
    def __init__(self, content: BytesIO) -> None:
        self.file = Workbook(content, {"in_memory": True})
        self._formats: dict[tuple[Any, ...], Any] = {}

    def style(self, **properties: Any) -> Any:
        key = tuple(properties.items())
        if key not in self._formats:
            self._formats[key] = self.file.add_format({"valign": "top"} | properties)
        return self._formats[key]

    def add_summary(self, account: dict[str, str]) -> None:
        sheet = self.file.add_worksheet("Summary")
        sheet.set_column(0, 0, 26, self.style(bold=True))
        sheet.set_column(1, 1, 100, self.style(text_wrap=True))
        for row, texts in enumerate(
            [*account.items(), ("Saved", f"{datetime.now():%Y-%m-%d %H:%M}")]
        ):
            for column, text in enumerate(texts):
                sheet.write_string(row, column, text)
            if texts[0] in SIGNATURES:
                sheet.set_row(row, 36)
                sheet.write_blank(row, 1, None, self.style(bottom=1))

    def add_totals(self, totals: Totals) -> None:
        """The filter stops above the total."""
        first, *others = totals.titles
        widths = [(first, 30), *((title, 18) for title in others)]
        *lines, total = totals.lines
        sheet = self.add_list(totals.name, widths, len(lines))
        for at, cells in enumerate(lines, 1):
            self.write(sheet, at, cells)
        for column, (value, form) in enumerate(total):
            sheet.write(
                len(lines) + 1, column, value, self.style(bold=True, top=1, num_format=form)
            )

    def add_list(self, name: str, widths: Sequence[tuple[str, int]], rows: int) -> Any:
        sheet = self.file.add_worksheet(name)
        for column, (title, width) in enumerate(widths):
            sheet.set_column(column, column, min(max(width, len(title) + 4), 70))
            self._write_text(sheet, 0, column, title, self.style(bold=True, bottom=1))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, rows, len(widths) - 1)
        return sheet

    def write(
        self, sheet: Any, row: int, cells: Sequence[Cell], shaded: Sequence[int] = ()
    ) -> None:
        for column, (value, form) in enumerate(cells):
            shade = {"bg_color": "#F8CBAD"} if column in shaded else {}
            if isinstance(value, str) and value:
                self._write_text(sheet, row, column, value, self.style(text_wrap=True, **shade))
            elif isinstance(value, str) or np.isnan(value):
                sheet.write_blank(row, column, None, self.style(**shade))
            elif np.isinf(value):
                sheet.write_string(row, column, str(value), self.style(**shade))
            else:
                sheet.write_number(row, column, value, self.style(num_format=form, **shade))

    def _write_text(self, sheet: Any, row: int, column: int, text: str, style: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take it for markup of its own, unless it comes in parts.
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
        else:
            sheet.write_string(row, column, text, style)


def _add_kinds(book: Book, findings: Findings) -> None:
    kinds = findings.kinds or []
    widths = [("Kind", 40), ("Rows", 8), *((column.title, 20) for column in findings.kind_sums)]
    widths += [("Set aside", 10), ("Strongest example", 70)]
    limits = [("Set aside covers", 36)] if findings.is_aside.any() else []
    sheet = book.add_list("Kinds", [*widths, *limits], len(kinds))
    for at, kind in enumerate(kinds, 1):
        cells: list[Cell] = [(kind.name, ""), (len(kind.rows), "#,##0")]
        cells += [(sums[at - 1], number_format(places)) for _, sums, places in findings.kind_sums]
        reach = findings.reaches.get(kind.name)
        texts = "Yes" if reach else "No", findings.reason(int(kind.rows[0]))
        cells += [(text, "") for text in (*texts, *(str(reach or "") for _ in limits))]
        book.write(sheet, at, cells)


def _add_rows(book: Book, findings: Findings) -> None:
    rows, variables, ranking = findings.rows, findings.user_variables, findings.ranking
    leading = [("Rank", 7), ("Row", 8), ("Score", 12)]
    leading += [(STAKE, 18)] if findings.stakes is not None else []
    leading += [("Kind", 28), ("Reason", 70)] if findings.kinds is not None else []
    columns = [cells_of(findings, variable, rows) for variable in variables]
    widths = [(var.name, _width(cells)) for var, cells in zip(variables, columns, strict=True)]
    sheet = book.add_list("Ranked rows", [*leading, *widths], len(rows))
    places = {var.name: place for place, var in enumerate(variables, len(leading))}
    for at, row in enumerate(rows.tolist()):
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
        shaded = [places[name] for name in findings.odd_columns(row) if name in places]
        cells += [column[at] for column in columns]
        book.write(sheet, at + 1, cells, shaded)


def _add_audit(book: Book, findings: Findings, marks: Marks) -> None:
    leading = [("Finding", 9), ("Test", 22), ("Evidence", 10), ("Row", 8), ("At stake", 16)]
    leading += [("Reason", 60), ("Also in finding", 24)]
    lines: list[list[Cell]] = [
        [
            (line.finding, "0"),
            (line.test, ""),
            (line.evidence, ""),
            (line.Index + 1, "0"),
            (line.stake, MONEY),
            (line.reason, ""),
            (line.also, ""),
        ]
        for line in marks.listed.itertuples()
    ]
    _add_beside(book, "Audit findings", leading, lines, findings, marks.rows, ())


def _add_review(book: Book, findings: Findings) -> None:
    table, answers = findings.ranking.table, findings.ranking.answers
    rows, ours = np.flatnonzero(~np.isnan(answers)), added_columns(table)
    notes: list[Cell] = [("", "")] * len(rows)
    for name in (name for name, role in ours.items() if role == NOTE):
        notes = cells_of(findings, table.domain[name], rows)
    lines: list[list[Cell]] = [
        [(row + 1, "0"), (ANSWERS[int(answers[row])].title(), ""), note]
        for row, note in zip(rows.tolist(), notes, strict=True)
    ]
    shown = [name for name, role in ours.items() if role in (ANSWER, NOTE)]
    leading = [("Row", 8), ("Answer", 10), ("Note", 50)]
    _add_beside(book, "Review", leading, lines, findings, rows, shown)


def _add_beside(
    book: Book,
    name: str,
    leading: list[tuple[str, int]],
    lines: list[list[Cell]],
    findings: Findings,
    rows: np.ndarray,
    omitted: Sequence[str],
) -> None:
    """A sheet of the lines, each followed by its row's own columns."""
    variables = [variable for variable in findings.user_variables if variable.name not in omitted]
    columns = [cells_of(findings, variable, rows) for variable in variables]
    widths = [(var.name, _width(cells)) for var, cells in zip(variables, columns, strict=True)]
    sheet = book.add_list(name, [*leading, *widths], len(rows))
    for at, cells in enumerate(lines):
        book.write(sheet, at + 1, [*cells, *(column[at] for column in columns)])


def _money(findings: Findings, value: float) -> Cell:
    return round(value, findings.money_decimals), number_format(findings.money_decimals)


def _width(cells: list[Cell]) -> int:
    """In too narrow a column, Excel shows a number as ####."""
    lengths = (
        min(len(value), 30) if isinstance(value, str) else len(f"{value:,.0f}{form}") - 4
        for value, form in cells
    )
    return int(np.clip(max(lengths, default=0) + 2, 12, 40))
