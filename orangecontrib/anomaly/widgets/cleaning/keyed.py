"""Buttons that one key presses, while the focus is in a certain view."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtCore import QEvent, QObject, Qt
from AnyQt.QtGui import QKeySequence
from AnyQt.QtWidgets import QCheckBox, QPushButton, QWidget

RULE_TIP = "<p>Keep your next decisions on several cells as rules, for later files too.</p>"


def rule_box() -> QCheckBox:
    return QCheckBox("Also in later files (a rule)", toolTip=RULE_TIP)


class KeyedButtons(QObject):
    """An event filter that turns a view's key presses into clicks on buttons."""

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._keys: dict[int, QPushButton] = {}
        self._shortcuts: list[tuple[Any, QPushButton]] = []
        # A view would take the letters for a search.
        view.installEventFilter(self)

    def add(self, name: str, key: str, tip: str, action: Callable[[], None]) -> QPushButton:
        button = QPushButton(f"{name} ({key})", autoDefault=False, focusPolicy=Qt.TabFocus)
        button.setToolTip(f"<p>{tip}</p>")
        button.clicked.connect(lambda: action())
        self.share(button, key)
        return button

    def add_undo(
        self, undo: Callable[[], None], redo: Callable[[], None]
    ) -> tuple[QPushButton, QPushButton]:
        buttons = (
            self.add("Undo", "U", "Take back the last step.", undo),
            self.add("Redo", "R", "Do it again.", redo),
        )
        self.share_undo(*buttons)
        return buttons

    def share_undo(self, undo: QPushButton, redo: QPushButton) -> None:
        self.share(undo, "U", QKeySequence.Undo)
        self.share(redo, "R", QKeySequence.Redo)

    def share(self, button: QPushButton, key: str, shortcut: Any = None) -> None:
        self._keys[getattr(Qt, f"Key_{key}")] = button
        if shortcut is not None:
            self._shortcuts.append((QKeySequence.StandardKey(shortcut), button))

    def eventFilter(self, watched: QObject, event: Any) -> bool:
        if event.type() != QEvent.KeyPress:
            return False
        plain = not event.modifiers() & (Qt.ControlModifier | Qt.AltModifier | Qt.MetaModifier)
        button = self._keys.get(event.key()) if plain else None
        button = next((b for keys, b in self._shortcuts if event.matches(keys)), button)
        # A key that is held down must not decide for cells that nobody has seen.
        if button is not None and not event.isAutoRepeat():
            button.click()
        return button is not None
