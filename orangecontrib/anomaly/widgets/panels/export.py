"""The button that saves the findings as a workbook, in the background."""

import logging
from pathlib import Path
from typing import Protocol

from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QFileDialog, QPushButton
from Orange.widgets.utils.concurrent import TaskState

from ..base.background import explanation
from ..base.tasks import TaskMixin

TEXT = "Save Workbook…"


class Saveable(Protocol):
    """A workbook that can be written to a file."""

    def save(self, path: Path) -> None: ...


def _save(workbook: Saveable, path: Path, state: TaskState) -> Path:
    """It is never cancelled or waited for: a save outlives the widget, and Orange's window."""
    try:
        workbook.save(path)
    except Exception as error:
        # The widget may be gone.
        logging.getLogger(__name__).warning("The workbook was not saved. %s", explanation(error))
        raise
    return path


class WorkbookButton(QPushButton, TaskMixin):
    """Asks for a file's name, and saves the workbook that it was last offered."""

    saved = Signal(str)
    failed = Signal(str)

    def __init__(self, name: str = "Findings") -> None:
        QPushButton.__init__(self, TEXT, autoDefault=False, enabled=False)
        TaskMixin.__init__(self)
        self._workbook: Saveable | None = None
        self._path = Path.home() / f"{name}.xlsx"
        self.setToolTip("An Excel working paper, with a summary, the totals and the findings.")
        self.clicked.connect(self._ask)

    def offer(self, workbook: Saveable | None) -> None:
        self._workbook = workbook
        self.setEnabled(workbook is not None and self.task is None)

    def _ask(self) -> None:
        dialog = QFileDialog(self, "Save Workbook", str(self._path), "Excel workbook (*.xlsx)")
        dialog.setAcceptMode(QFileDialog.AcceptSave)
        dialog.setDefaultSuffix("xlsx")
        if dialog.exec():
            self.save(Path(dialog.selectedFiles()[0]))

    def save(self, path: Path) -> None:
        if self._workbook is not None:
            self._path = path
            self.start(_save, self._workbook, path)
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
        self.offer(self._workbook)
