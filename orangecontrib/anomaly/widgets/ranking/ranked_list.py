"""Outlier Score's list of rows, which can be narrowed, searched and sorted."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd
from AnyQt.QtCore import Qt, QTimer
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget
from Orange.data import Variable
from Orange.widgets.utils.concurrent import TaskState

from ...columns.added import STAKE
from ...columns.formatting.wording import number_text
from ...columns.parsing.amounts import as_numbers, plain_numbers
from ...columns.parsing.texts import as_labels, distinct_texts
from ...columns.parsing.zones import utc_offset
from ...estimators.checks import DataError
from ...findings.flagged import Findings
from ...findings.kinds import Kind, varied
from ..base.background import explanation
from ..base.controls import line_edit, plain_label
from ..base.tasks import TaskMixin
from ..panels.explainer import RowExplainer
from ..panels.rows import (
    RowsModel,
    fit_columns,
    fit_reason,
    row_view,
    select_positions,
    selected_positions,
)

RANK, SCORE, FLAG, MONEY, REASON = range(5)
TYPING_MILLISECONDS = 250


class RankedList(QWidget, TaskMixin):
    """The ranked rows, under a search box and above the current row's reason."""

    selected = Signal(list)
    relisted = Signal()

    def __init__(self) -> None:
        QWidget.__init__(self)
        TaskMixin.__init__(self)
        # The sort keys of text columns, by name. They are too slow for the window's thread.
        self._text_keys: dict[str, np.ndarray] = {}
        self._findings: Findings | None = None
        self._kinds: Collection[str] = ()
        self._selection: list[int] = []
        self._varied = self._listing = False
        self._sorting = RANK, Qt.AscendingOrder
        self.explainer = RowExplainer(self)
        self.rows = RowsModel(
            {
                "Rank": lambda row: number_text(self.findings.ranking.ranks[row]),
                "Score": lambda row: number_text(self.findings.ranking.scores[row], 4),
                "Outlier": self._flag_text,
                STAKE: self._stake_text,
                "Reason": self.explainer.reason,
            },
            lambda row, name: self.explainer.is_odd(row, name, self.findings.threshold),
        )
        self.explainer.explained.connect(self.rows.cells_changed)
        self.view = row_view(self.rows)
        self.view.verticalHeader().hide()
        self.view.selectionFinished.connect(self._rows_selected)
        header = self.view.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(*self._sorting)
        header.sortIndicatorChanged.connect(self.sort)
        self.search = line_edit("Search the list")
        self.search.setClearButtonEnabled(True)
        self.search.setToolTip("Finds part of a text, a date or a reason, or an exact number.")
        typing = QTimer(self, singleShot=True, interval=TYPING_MILLISECONDS, timeout=self.relist)
        self.search.textChanged.connect(lambda: typing.start())
        self.count, self.reason = plain_label(), plain_label()
        # Two lines are kept free, so that the list does not jump under the mouse.
        self.reason.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.bar, layout = QHBoxLayout(), QVBoxLayout(self)
        self.bar.addWidget(self.search, 1)
        self.bar.addWidget(self.count, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(self.bar)
        layout.addWidget(self.view, 1)
        layout.addWidget(self.reason)

    @property
    def findings(self) -> Findings:
        assert self._findings is not None
        return self._findings

    @property
    def current(self) -> int | None:
        """The first selected row in the list, or else its first row."""
        positions = selected_positions(self.view)
        return (
            int(self.rows.rows[positions[0] if len(positions) else 0])
            if self.rows.rowCount()
            else None
        )

    def _flag_text(self, row: int) -> str:
        score = self.findings.ranking.scores[row]
        if self.findings.is_listed[row] and not score > self.findings.threshold:
            return self.findings.ranking.source_of(row).flag_text
        return "?" if np.isnan(score) else "Yes" if score > self.findings.threshold else "No"

    def _stake_text(self, row: int) -> str:
        stake = self.findings.ranking.stakes.get(row)
        is_shown = stake is not None and self.findings.is_listed[row]
        return self.findings.stake_text(row, stake) if is_shown else ""  # type: ignore[arg-type]

    def show_findings(
        self,
        findings: Findings | None,
        kinds: Collection[str],
        is_varied: bool,
        selection: list[int],
    ) -> None:
        earlier, self._findings = self._findings, findings
        self._kinds, self._varied, self._selection = kinds, is_varied, selection
        if not (earlier and findings and earlier.ranking is findings.ranking):
            self.cancel()
            self.explainer.use(findings.ranking if findings else None)
            self._text_keys = {}
            self._listing = True
            self.rows.show_rows(findings and findings.ranking.table, np.empty(0, int))
            self._listing = False
        self.relist()

    def sort(self, column: int, order: Qt.SortOrder) -> None:
        self._sorting = column, order
        self.cancel()
        self.relist()

    def on_partial_result(self, result: object) -> None:
        """There are none."""

    def on_done(self, result: dict[str, np.ndarray]) -> None:
        self._text_keys |= result
        self.relist()

    def on_exception(self, ex: Exception) -> None:
        self.count.setText(explanation(ex))

    def relist(self) -> None:
        if self._findings is None:
            self.count.setText("")
            self.relisted.emit()
            return
        rows, table = self._sorted(self._searched(self._narrowed())), self.findings.ranking.table
        self._listing = True
        if not np.array_equal(rows, self.rows.rows):
            was_empty = not self.rows.rowCount()
            self.rows.show_rows(table, rows, first=[self.findings.ranking.money_column])
            if was_empty:
                self._fit_columns()
        self.rows.cells_changed()
        select_positions(self.view, np.flatnonzero(np.isin(rows, self._selection)))
        self._listing = False
        showing = f"Showing {len(rows):,} of {len(table):,} rows." * (len(rows) < len(table))
        self.count.setText("Sorting…" if self.task else showing)
        self.relisted.emit()

    def _fit_columns(self) -> None:
        fit_columns(self.view, REASON)
        self.view.setColumnHidden(MONEY, self.findings.ranking.money_column is None)
        self.view.setColumnHidden(REASON, not self.findings.ranking.has_reasons)
        fit_reason(self.view, REASON)

    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)
        fit_reason(self.view, REASON)

    def _narrowed(self) -> np.ndarray:
        findings, order = self.findings, self.findings.order
        chosen = [kind for kind in findings.kinds or () if kind.name in self._kinds]
        shown = findings.of_kinds(self._kinds) if chosen else ~findings.is_aside
        first = self._taking_turns(chosen or findings.open_kinds) if self._varied else order[:0]
        shown[first] = False
        return np.r_[first, order[shown[order]]]

    def _taking_turns(self, kinds: list[Kind]) -> np.ndarray:
        order, places = self.findings.order, np.zeros(len(self.findings.ranking.table))
        places[order] = np.arange(len(order))
        reordered = [Kind(kind.name, kind.rows[np.argsort(places[kind.rows])]) for kind in kinds]
        return varied(reordered, -places)

    def _searched(self, rows: np.ndarray) -> np.ndarray:
        wanted, findings = self.search.text().strip().casefold(), self.findings
        if not wanted:
            return rows
        found = np.zeros(len(findings.ranking.table), bool)
        for variable in self.rows.variables:
            found |= _matches(variable, findings.ranking.table.get_column(variable), wanted)
        for kind in findings.kinds or ():
            texts = (f"{kind.name}\n{findings.reason(row)}" for row in kind.rows.tolist())
            found[kind.rows] |= [wanted in text.casefold() for text in texts]
        return rows[found[rows]]

    def _sorted(self, rows: np.ndarray) -> np.ndarray:
        (column, order), findings = self._sorting, self.findings
        is_by_rank = (column, order) == (RANK, Qt.AscendingOrder)
        if is_by_rank or not 0 <= column < self.rows.columnCount():
            return rows
        if column <= REASON:
            scores = findings.ranking.scores
            flags = 1.0 * findings.is_listed
            stakes = flags if findings.stakes is None else findings.stakes
            keys = (findings.ranking.ranks, scores, flags, stakes, findings.kind_codes)[column]
        else:
            variable = self.rows.variables[column - REASON - 1]
            values = findings.ranking.table.get_column(variable)
            if variable.is_continuous:
                keys = values.astype(float)
            elif variable.name in self._text_keys:
                keys = self._text_keys[variable.name]
            else:
                if self.task is None:
                    self.start(_text_keys, variable, values)
                return rows
        sign = 1 if order == Qt.AscendingOrder else -1
        return rows[np.lexsort((sign * keys[rows], self._currency_codes(column)[rows]))]

    def _currency_codes(self, column: int) -> np.ndarray:
        """Amounts are sorted within each currency."""
        ranking, amount = self.findings.ranking, self.findings.amount
        name = self.rows.variables[column - REASON - 1].name if column > REASON else None
        name = ranking.money_column if column == MONEY else name
        is_amount = name in (ranking.money_column, amount and amount[0], *ranking.used_as_amounts)
        return ranking.currencies_of(name if is_amount else None).codes

    def _rows_selected(self) -> None:
        if not self._listing and self._findings is not None:
            self._selection = np.sort(self.rows.rows[selected_positions(self.view)]).tolist()
            self.selected.emit(self._selection)


def _matches(variable: Variable, values: np.ndarray, wanted: str) -> np.ndarray:
    if variable.is_time:
        # Formatting every time would be slow, so the text is read as a span of time instead.
        try:
            period = pd.Period(wanted.upper() if wanted[:4].isdigit() else "none")
            low, high = period.start_time.timestamp(), period.end_time.timestamp()
        except ValueError:
            return np.zeros(len(values), bool)
        seconds = values.astype(float) + utc_offset(variable, values)
        return (low <= seconds) & (seconds < high)
    if variable.is_continuous:
        return values == plain_numbers([wanted.replace(",", "")])[0]
    codes, texts = distinct_texts(variable, values)
    return np.append([wanted in text.casefold() for text in texts], False).astype(bool)[codes]


def _text_keys(variable: Variable, values: np.ndarray, state: TaskState) -> dict[str, np.ndarray]:
    with suppress(DataError):
        return {variable.name: as_numbers(variable, values)}
    codes = as_labels(variable, values).codes
    return {variable.name: np.where(codes < 0, np.nan, codes)}
