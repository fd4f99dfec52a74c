"""The control for the stretches of a log that are marked as normal."""

from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QGridLayout, QListWidget, QPushButton, QWidget

from ...storage.machine_names import with_names
from ..base.options import OnChange, Option

VISIBLE_STRETCHES = 3


class StretchesOption(Option):
    """The normal stretches, each stored as a digest of the machine, a start and an end."""

    wide = True

    def control(self, changed: OnChange) -> QWidget:
        return StretchList(changed)

    def display(self, control: Any, widget: Any) -> None:
        control.show_stretches(self.stored(widget), self._texts(widget))

    def value(self, widget: Any) -> list[tuple[str, float, float]]:
        return [(machine, start, end) for machine, start, end in self.stored(widget)]

    def text(self, widget: Any) -> str:
        return "; ".join(self._texts(widget))

    def _texts(self, widget: Any) -> list[str]:
        shown = widget.timeline.columns.time_text if widget.timeline else "{:.15g}".format
        machines = widget.timeline.log.machines if widget.timeline else ()
        return [
            f"{machine}{': ' * bool(machine)}{shown(start)} to {shown(end)}"
            for machine, start, end in with_names(self.stored(widget), machines)
        ]


class StretchList(QWidget):
    """The list of the marked stretches, with the buttons that unmark them."""

    def __init__(self, changed: OnChange) -> None:
        super().__init__()
        self._changed = changed
        self._stretches: list[Any] = []
        self.view = QListWidget(horizontalScrollBarPolicy=Qt.ScrollBarAlwaysOff, wordWrap=True)
        self.view.setTextElideMode(Qt.ElideNone)
        self.view.setFixedHeight((VISIBLE_STRETCHES + 1) * self.fontMetrics().lineSpacing() + 6)
        self.unmark_button = QPushButton("Unmark", autoDefault=False, clicked=self._unmark)
        self.clear_button = QPushButton(
            "Unmark All", autoDefault=False, clicked=lambda: changed([])
        )
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.view, 0, 0, 1, 2)
        layout.addWidget(self.unmark_button, 1, 0)
        layout.addWidget(self.clear_button, 1, 1)

    def show_stretches(self, stretches: list[Any], texts: list[str]) -> None:
        """The latest is selected, so that Unmark takes it back."""
        self._stretches = stretches
        self.view.clear()
        self.view.addItems(texts)
        self.view.setCurrentRow(len(texts) - 1)

    def _unmark(self) -> None:
        chosen = self.view.currentRow()
        self._changed([one for at, one in enumerate(self._stretches) if at != chosen])
