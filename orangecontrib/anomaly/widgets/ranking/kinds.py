"""The kinds of the flagged rows."""

from collections.abc import Collection

import numpy as np
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ...findings.flagged import Findings
from ...findings.kind_names import ByKind
from ..panels.rows import select_positions, selected_positions
from ..panels.texts import TextTable


def kind_lines(findings: Findings) -> list[list[str]]:
    """The titles, and a line for each kind."""
    lines = [["Kind", "Rows", *(column.title for column in findings.kind_sums)]]
    for at, kind in enumerate(findings.kinds or ()):
        name = "(Set aside) " * (kind.name in findings.aside_limits) + kind.name
        total = [
            "" if np.isnan(sums[at]) else f"{sums[at]:,.{decimals}f}"
            for _, sums, decimals in findings.kind_sums
        ]
        lines.append([name, f"{len(kind.rows):,}", *total])
    return lines


def _names_aside(findings: Findings) -> list[str]:
    """A kind that this table lacks keeps its stored name."""
    aside_limits = ByKind(findings.aside_limits)
    names = {aside_limits.key_of(kind.name): kind.name for kind in findings.kinds or ()}
    return [names.get(key, key) for key in aside_limits]


class KindsPanel(QWidget):
    """The list of kinds, with the buttons that set them aside and bring them back."""

    # Both give names of kinds: those that are selected, and all that are set aside.
    chosen = Signal(list)
    set_aside = Signal(list)

    def __init__(self) -> None:
        super().__init__(minimumWidth=240)
        self._names: list[str] = []
        self._aside: frozenset[str] = frozenset()
        self._filling = False
        self.table = TextTable(0)
        self.table.selectionFinished.connect(self._selected)
        self.aside_button = QPushButton("Set Aside", autoDefault=False, clicked=self._toggle)
        self.aside_button.setToolTip(
            "Take the selected kinds out of the list and of Outliers. A row well beyond these "
            "ones comes back."
        )
        self.all_button = QPushButton("Show All", autoDefault=False)
        self.all_button.clicked.connect(lambda: self.chosen.emit([]))
        layout, buttons = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        buttons.addWidget(self.aside_button)
        buttons.addWidget(self.all_button)
        layout.addWidget(self.table)
        layout.addLayout(buttons)

    @property
    def selection(self) -> list[str]:
        return [self._names[at] for at in selected_positions(self.table)]

    def show_kinds(self, findings: Findings | None, chosen: Collection[str]) -> None:
        self._filling = True
        titles, *lines = kind_lines(findings) if findings else [["Kind", "Rows"]]
        self._names = [kind.name for kind in (findings and findings.kinds) or ()]
        self._aside = frozenset(_names_aside(findings) if findings else ())
        if (titles, lines) != (self.table.titles, self.table.texts):
            self.table.show_texts(titles, lines)
        select_positions(self.table, np.flatnonzero([name in chosen for name in self._names]))
        self._filling = False
        selection = self.selection
        self.aside_button.setText("Bring Back" if self._are_aside(selection) else "Set Aside")
        for button in (self.aside_button, self.all_button):
            button.setEnabled(bool(selection))

    def _are_aside(self, names: list[str]) -> bool:
        return bool(names) and self._aside.issuperset(names)

    def _selected(self) -> None:
        if not self._filling:
            self.chosen.emit(self.selection)

    def _toggle(self) -> None:
        names = set(self.selection)
        self.set_aside.emit(
            sorted(self._aside - names if self._are_aside([*names]) else self._aside | names)
        )
