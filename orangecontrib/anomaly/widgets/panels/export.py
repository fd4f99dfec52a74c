"""The buttons that save a file, such as the findings' workbook, in the background."""

import logging
from pathlib import Path
from typing import Protocol

from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QFileDialog, QPushButton
from Orange.widgets.utils.concurrent import TaskState

from ..base.background import explanation
from ..base.tasks import TaskMixin


class Saveable(Protocol):
    """Something that can be written to a file."""

    def save(self, path: Path) -> str | None:
        """It may return what the user should know about the file."""


def _save(content: Saveable, path: Path, state: TaskState) -> str:
    """It is never cancelled or waited for: a save outlives the widget, and Orange's window."""
    try:
        remark = content.save(path)
    except Exception as error:
        # The widget may be gone.
        logging.getLogger(__name__).warning("%s was not saved. %s", path.name, explanation(error))
        raise
    return f"{path}. {remark}" if remark else str(path)


class SaveButton(QPushButton, TaskMixin):
    """Asks for a file's name, and saves what it was last offered."""

    saved = Signal(str)
    failed = Signal(str)

    def __init__(self, title: str, tip: str) -> None:
        QPushButton.__init__(self, f"{title}…", autoDefault=False, enabled=False, toolTip=tip)
        TaskMixin.__init__(self)
        self._title = title
        self.content: Saveable | None = None
        self.clicked.connect(self.ask)

    def offer(self, content: Saveable | None) -> None:
        self.content = content
        self.setEnabled(content is not None and self.task is None)

    def ask(self) -> None:
        """Has the user pick a file, with `pick`."""
        raise NotImplementedError

    def pick(self, suggested: Path, kind: str) -> None:
        suffix = suggested.suffix
        dialog = QFileDialog(self, self._title, str(suggested), f"{kind} (*{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptSave)
        dialog.setDefaultSuffix(suffix[1:])
        if dialog.exec():
            self.save(Path(dialog.selectedFiles()[0]))

    def save(self, path: Path) -> None:
        if self.content is not None:
            self.start(_save, self.content, path)
            self.setText("Saving…")
            self.setEnabled(False)

    def on_partial_result(self, result: object) -> None:
        """There are none."""

    def on_done(self, result: str) -> None:
        self._finished()
        self.saved.emit(result)

    def on_exception(self, ex: Exception) -> None:
        self._finished()
        self.failed.emit(explanation(ex))

    def _finished(self) -> None:
        self.setText(f"{self._title}…")
        self.offer(self.content)


class WorkbookButton(SaveButton):
    """The Save Workbook button."""

    def __init__(self, name: str = "Findings") -> None:
        tip = "An Excel working paper, with a summary, the totals and the findings."
        super().__init__("Save Workbook", tip)
        self._path = Path.home() / f"{name}.xlsx"

    def ask(self) -> None:
        self.pick(self._path.with_suffix(".xlsx"), "Excel workbook")

    def save(self, path: Path) -> None:
        self._path = path
        super().save(path)
