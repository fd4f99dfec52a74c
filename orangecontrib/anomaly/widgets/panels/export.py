"""The button that saves the findings as a workbook, in the background."""

import logging
from pathlib import Path

from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QFileDialog, QPushButton
from Orange.widgets.utils.concurrent import TaskState

from ...findings.flagged import Findings
from ...findings.workbook import save_workbook
from ...logs.workbook import IncidentPaper, save_incidents
from ..base.background import explanation
from ..base.tasks import TaskMixin

TEXT = "Save Workbook…"
Paper = Findings | IncidentPaper


def _save(findings: Paper, path: Path, state: TaskState) -> Path:
    """It is never cancelled or waited for: a save outlives the widget, and Orange's window."""
    try:
        if isinstance(findings, IncidentPaper):
            save_incidents(findings, path)
        else:
            save_workbook(findings, path)
    except Exception as error:
        # The widget may be gone.
        logging.getLogger(__name__).warning("The workbook was not saved. %s", explanation(error))
        raise
    return path


class WorkbookButton(QPushButton, TaskMixin):
    saved = Signal(str)
    failed = Signal(str)

    def __init__(self, name: str = "Findings") -> None:
        QPushButton.__init__(self, TEXT, autoDefault=False, enabled=False)
        TaskMixin.__init__(self)
        self._findings: Paper | None = None
        self._path = Path.home() / f"{name}.xlsx"
        self.setToolTip("An Excel working paper, with a summary, the totals and the findings.")
        self.clicked.connect(self._ask)

    def offer(self, findings: Paper | None) -> None:
        self._findings = findings
        self.setEnabled(findings is not None and self.task is None)

    def _ask(self) -> None:
        dialog = QFileDialog(self, "Save Workbook", str(self._path), "Excel workbook (*.xlsx)")
        dialog.setAcceptMode(QFileDialog.AcceptSave)
        dialog.setDefaultSuffix("xlsx")
        if dialog.exec():
            self.save(Path(dialog.selectedFiles()[0]))

    def save(self, path: Path) -> None:
        if self._findings is not None:
            self._path = path
            self.start(_save, self._findings, path)
            self.setText("Saving…")
            self.setEnabled(False)

    def on_partial_result(self, result: object) -> None:
        """There are none."""

    def on_done(self, result: Path) -> None:
        self._finished()
        self.saved.emit(str(result))

    def on_exception(self, ex: Exception) -> None:
        self._finished()
        self.failed.emit(explanation(ex))

    def _finished(self) -> None:
        self.setText(TEXT)
        self.offer(self._findings)
