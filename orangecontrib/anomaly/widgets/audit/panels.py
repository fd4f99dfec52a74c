"""The tabs of Audit Tests that list findings and parties."""

from collections.abc import Callable, Mapping
from functools import cache
from html import escape
from typing import Any

import numpy as np
from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QHBoxLayout, QPushButton, QSplitter, QVBoxLayout, QWidget

from ...audit import Audit
from ...audit.fields import AMOUNT, CURRENCY, DATE, FIELDS
from ...audit.groups import KINDS
from ...audit.parties import party_money
from ...columns.encoding.times import DAY
from ...findings.comparison import MOST_BESIDE, compared
from ...findings.currencies import money_text
from ..base.controls import combo_box, plain_label
from ..panels.compared import ComparedRows
from ..panels.rows import row_view, select_positions, selected_positions
from ..panels.texts import TextTable
from .job import AuditResult
from .plots import PaymentsPlot

Columns = Mapping[str, Callable[[int], str]]
FIGURES = {"Findings", "Rows", "At stake", "Total", "Flagged", "Times the usual"}


def lines_of_tests(audit: Audit) -> list[list[str]]:
    """The titles, a line for each test, and the total."""
    lines = [["Test", "Findings", "Rows", "At stake", ""]]
    payments = audit.payments
    for kind, findings, rows, _ in audit.by_test.itertuples():
        is_partial = payments.has_currencies and kind in audit.lacking_in(1)
        only = f"Only in {payments.currencies[0]}" * is_partial
        note = ". ".join(filter(None, [only, audit.notes.get(kind)]))
        figures = [f"{findings:,}", f"{rows:,}", audit.stake_text(kind), note]
        lacking = audit.lacking.get(kind)
        lines.append([kind.capitalize(), *(["", "", "", lacking] if lacking else figures)])
    total = f"{len(audit.findings):,}", f"{audit.members['is_primary'].sum():,}", audit.stake_text()
    return [*lines, ["All tests", *total, "A row that several tests list counts once"]]


def finding_columns(result: AuditResult) -> Columns:
    findings, parties = result.audit.findings, result.findings.get_column("Party")
    return {
        "Rank": lambda at: f"{at + 1:,}",
        "Test": lambda at: findings.at[at, "kind"].capitalize(),
        "Evidence": lambda at: findings.at[at, "evidence"].capitalize(),
        "At stake": lambda at: result.audit.finding_money_text(at, findings.at[at, "money"]),
        "Rows": lambda at: f"{findings.at[at, 'size']:,}",
        "Party": lambda at: parties[at].strip(),
        "Reason": lambda at: findings.at[at, "reason"],
    }


class LazyTexts(QAbstractTableModel):
    """A table model that makes the text of a cell only when it comes into view."""

    def __init__(self) -> None:
        super().__init__()
        self.keys = np.empty(0, int)
        self._columns: list[tuple[str, Callable[[int], str]]] = []

    def show_keys(self, keys: np.ndarray, columns: Columns) -> None:
        self.beginResetModel()
        self.keys, self._columns = keys, list(columns.items())
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.keys)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        is_title = role == Qt.DisplayRole and orientation == Qt.Horizontal
        return self._columns[section][0] if is_title and section < len(self._columns) else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        title, cell = self._columns[index.column()]
        if role == Qt.TextAlignmentRole and title in FIGURES:
            return Qt.AlignRight | Qt.AlignVCenter
        if role not in (Qt.DisplayRole, Qt.ToolTipRole):
            return None
        text = cell(int(self.keys[index.row()]))
        return text if role == Qt.DisplayRole else f"<p>{escape(text)}</p>"


class ListPanel(QSplitter):
    """A list above the details of its first selected line, or else of its first."""

    # The keys of the lines that the user has selected.
    selected = Signal(list)

    def __init__(self) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self.result: AuditResult | None = None
        self._is_filling = False
        self.lines = LazyTexts()
        self.view = row_view(self.lines)
        self.view.verticalHeader().hide()
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.selectionFinished.connect(self._selected)

    def add_part(self, *widgets: QWidget) -> None:
        part = QWidget()
        layout = QVBoxLayout(part)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            layout.addWidget(widget, widget is widgets[-1])
        self.addWidget(part)

    def fill(self, keys: np.ndarray, columns: Columns) -> None:
        self._is_filling = True
        self.lines.show_keys(keys, columns)
        self.view.resizeColumnsToContents()
        self._is_filling = False
        self.select([])

    def select(self, keys: list[int]) -> None:
        self._is_filling = True
        select_positions(self.view, np.flatnonzero(np.isin(self.lines.keys, keys)))
        self._is_filling = False
        self._show_current()

    def _selected(self) -> None:
        if not self._is_filling:
            self.selected.emit(self.lines.keys[selected_positions(self.view)].tolist())

    def _show_current(self) -> None:
        keys = [*self.lines.keys[selected_positions(self.view)[:1]], *self.lines.keys[:1]]
        self.show_details(int(keys[0]) if keys else None)

    def show_details(self, key: int | None) -> None:
        raise NotImplementedError


class FindingsPanel(ListPanel):
    """The Findings tab: the tests' totals, their findings, and one finding's rows."""

    # The tests whose findings are to be listed; none for all.
    narrowed = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.tests, self.caption, self.beside = TextTable(), plain_label(), ComparedRows()
        self.tests.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.tests.selectionFinished.connect(self._tests_selected)
        self.addWidget(self.tests)
        self.addWidget(self.view)
        self.add_part(self.caption, self.beside)
        self.setSizes([235, 225, 140])

    def show_audit(self, result: AuditResult | None, kinds: list[str]) -> None:
        self._is_filling, self.result = True, result
        titles, *lines = lines_of_tests(result.audit) if result else [[]]
        self.tests.show_texts(titles, lines)
        for line in range(len(lines)):
            for column in (1, 2, 3):
                item = self.tests.model().item(line, column)
                item.setTextAlignment(Qt.AlignRight | Qt.AlignVCenter)
        if result:
            select_positions(self.tests, np.flatnonzero(np.isin(KINDS, kinds)))
        self.narrow(kinds)

    def narrow(self, kinds: list[str]) -> None:
        if self.result is None:
            self.fill(np.empty(0, int), {})
        else:
            is_listed = self.result.audit.findings["kind"].isin(kinds or KINDS)
            self.fill(np.flatnonzero(is_listed), finding_columns(self.result))

    def _tests_selected(self) -> None:
        if not self._is_filling:
            places = selected_positions(self.tests).tolist()
            is_total = len(KINDS) in places
            self.narrowed.emit([] if is_total else [KINDS[at] for at in places])

    def show_details(self, key: int | None) -> None:
        if key is None or self.result is None:
            self.caption.setText("")
            self.beside.show_compared(None)
            return
        audit = self.result.audit
        rows, found = audit.rows_of(key), audit.findings.iloc[key]
        caption = f"Finding {key + 1:,}."
        caption += " Shaded cells differ from the first row." * (len(rows) > 1)
        if len(rows) > MOST_BESIDE:
            caption += f" These are {MOST_BESIDE} of its {len(rows):,} rows."
        if elsewhere := round(found["money"] - found["counted"], audit.payments.decimals):
            money = audit.finding_money_text(key, elsewhere)
            caption += f" Of its money, {money} is in rows of stronger findings."
        self.caption.setText(caption)
        first = [var.name for field in FIELDS if (var := audit.payments.fields[field])]
        self.beside.show_compared(compared(audit.payments.table, rows, first))


class PartiesPanel(ListPanel):
    """The Parties tab: the ranked parties or payers, and the payments of one."""

    # The field to rank: the party or the payer.
    switched = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.who, self.note, self.plot = combo_box(), plain_label(), PaymentsPlot()
        self.who.setToolTip("Rank those who were paid, or those who paid.")
        self.who.activated.connect(lambda: self.switched.emit(self.who.currentData()))
        self.leave_out = QPushButton("Leave Out", autoDefault=False, enabled=False)
        self.leave_out.setToolTip("Leave the selected parties' payments out of the tests.")
        self.caption, bar = plain_label(), QWidget()
        layout = QHBoxLayout(bar)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.who)
        layout.addWidget(self.note, 1)
        layout.addWidget(self.leave_out)
        self.add_part(bar, self.view)
        self.add_part(self.caption, self.plot)
        self.setSizes([330, 270])

    def show_audit(self, result: AuditResult | None, who: str) -> None:
        self.result = result
        self.who.clear()
        if not (result and result.parties):
            self.note.setText("Choose a Party on the left." * bool(result))
            self.fill(np.empty(0, int), {})
            return
        payments = result.audit.payments
        for field in result.parties:
            self.who.addItem(payments.fields[field].name, field)  # type: ignore[union-attr]
        self.who.setCurrentIndex(max(self.who.findData(who), 0))
        parties, names = result.parties[self.who.currentData()], payments.texts[self.field]
        audit, field = result.audit, self.field

        @cache
        def money(code: int) -> tuple[str, ...]:
            if payments.has_currencies:
                return party_money(audit, field, code)
            sums = parties.at[code, "total"], parties.at[code, "stake"]
            return tuple(money_text(amount, payments.decimals) for amount in sums)

        columns: dict[str, Callable[[int], str]] = {
            self.field.capitalize(): lambda code: names[code],
            "Rows": lambda code: f"{parties.at[code, 'rows']:,}",
            "Total": lambda code: money(code)[0],
            "Findings": lambda code: f"{parties.at[code, 'findings']:,}",
            "At stake": lambda code: money(code)[1],
            "Flagged": lambda code: f"{parties.at[code, 'flagged']:,}",
            "Times the usual": lambda code: f"{parties.at[code, 'ratio']:,.1f}",
            "": lambda code: "",
        }
        if result.has_flags:
            self.note.setText("First those with more findings and flags than their rows explain.")
        else:
            del columns["Flagged"]
            self.note.setText(
                "First those with more findings than their rows explain. Put Unexpected Values "
                "before this widget to count its flags too."
            )
        self.fill(parties.index.to_numpy(int), columns)

    @property
    def field(self) -> str:
        return self.who.currentData()

    def show_details(self, key: int | None) -> None:
        self.plot.show_nothing()
        if key is None or self.result is None:
            self.caption.setText("")
            return
        audit = self.result.audit
        frame, name = audit.payments.frame, audit.payments.texts[self.field][key]
        rows = frame[frame[self.field] == key].dropna(subset=[DATE, AMOUNT])
        caption = f"{name} over time" if len(rows) else f"{name} has no dated payments."
        if len(rows) and audit.payments.has_currencies:
            # One axis cannot hold two currencies.
            is_drawn = rows[CURRENCY] == (currency := rows[CURRENCY].mode().iloc[0])
            caption += f", in {audit.payments.currencies[currency]}"
            if others := int((~is_drawn).sum()):
                caption += f". Payments in other currencies, which are not drawn: {others:,}."
            rows = rows[is_drawn]
        self.caption.setText(caption)
        if len(rows):
            self.plot.show_payments(
                rows[DATE].to_numpy() * DAY,
                rows[AMOUNT].to_numpy(),
                rows.index.isin(audit.members["row"]),
                audit.payments.fields[AMOUNT].name,  # type: ignore[union-attr]
            )
