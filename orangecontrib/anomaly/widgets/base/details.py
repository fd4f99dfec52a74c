"""Lines of text that stay folded away until they are wanted."""

from collections.abc import Sequence

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QToolButton, QVBoxLayout, QWidget

from .controls import plain_label


class Details(QWidget):
    """A button that unfolds lines of text. Without any lines, it takes no room."""

    def __init__(self) -> None:
        super().__init__()
        self.label = plain_label()
        self.button = QToolButton(text="Details", checkable=True, autoRaise=True)
        self.button.setToolButtonStyle(Qt.ToolButtonTextBesideIcon)
        self.button.setToolTip("<p>How this result came about.</p>")
        self.button.toggled.connect(self._unfold)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.button)
        layout.addWidget(self.label)
        self._unfold(False)

    def _unfold(self, is_open: bool) -> None:
        self.button.setArrowType(Qt.DownArrow if is_open else Qt.RightArrow)
        self.label.setVisible(is_open)

    def show_lines(self, lines: Sequence[str]) -> None:
        self.label.setText("\n".join(lines))
        self.setVisible(bool(lines))
