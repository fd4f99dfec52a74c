from AnyQt.QtCore import QEvent, QPointF, Qt
from AnyQt.QtGui import QMouseEvent
from AnyQt.QtWidgets import QApplication


def move_mouse(widget, point, held=Qt.LeftButton):
    """Qt 5's QTest.mouseMove only moves the cursor, which sends no event without a display."""
    here, on_screen = QPointF(point), QPointF(widget.mapToGlobal(point))
    event = QMouseEvent(QEvent.MouseMove, here, on_screen, Qt.NoButton, held, Qt.NoModifier)
    QApplication.sendEvent(widget, event)
