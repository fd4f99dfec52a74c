"""The button that saves the findings as a workbook, in the background."""

from pathlib import Path

from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QFileDialog, QPushButton
from Orange.widgets.utils.concurrent import ConcurrentMixin, TaskState

from ...estimators.progress import listening
from ...findings.flagged import Findings
from ...findings.workbook import save_workbook
from ..base.background import explanation, listener_of

TEXT = "Save Workbook…"


def _save(findings: Findings, path: Path, state: TaskState) -> Path:
    with listening(listener_of(state)):
        save_workbook(findings, path)
    return path


class WorkbookButton(QPushButton, ConcurrentMixin):
    saved = Signal(str)
    failed = Signal(str)

    def __init__(self) -> None:
        QPushButton.__init__(self, TEXT, autoDefault=False, enabled=False)
        ConcurrentMixin.__init__(self)
        self._findings: Findings | None = None
        self._path = Path.home() / "Findings.xlsx"
        self.setToolTip("An Excel file with a summary, the kinds and the flagged rows.")
        self.clicked.connect(self._ask)

    def offer(self, findings: Findings | None) -> None:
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
