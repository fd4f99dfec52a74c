"""Step, step back, play and speed."""

from AnyQt.QtCore import Qt, QTimer
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QComboBox, QHBoxLayout, QPushButton, QSlider, QWidget

# Milliseconds a step.
SPEEDS = {"Slow": 4000, "Medium": 1500, "Fast": 500}


class Player(QWidget):
    """The buttons and the slider that move through the steps of a fit."""

    moved = Signal()

    def __init__(self, speed: str) -> None:
        super().__init__()
        self.timer = QTimer(self, interval=SPEEDS[speed], timeout=self._advance)
        self.back = QPushButton("Step Back", autoDefault=False, toolTip="Show the step before.")
        self.forward = QPushButton(
            "Step", autoDefault=False, toolTip="Show the next step; after the last, the first."
        )
        self.play = QPushButton("Play", checkable=True, autoDefault=False)
        self.slider = QSlider(Qt.Horizontal, pageStep=1, tickPosition=QSlider.TicksBelow)
        self.slider.setToolTip("Eta's rounds and the self-learning steps.")
        self.speed = QComboBox(toolTip="How fast Play goes.")
        self.speed.addItems(SPEEDS)
        self.speed.setCurrentText(speed)
        self.back.clicked.connect(lambda: self._step(-1))
        self.forward.clicked.connect(lambda: self._step(1))
        self.play.toggled.connect(self._play)
        self.slider.valueChanged.connect(self._moved)
        self.speed.currentTextChanged.connect(lambda name: self.timer.setInterval(SPEEDS[name]))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for part in (self.back, self.forward, self.play, self.slider, self.speed):
            row.addWidget(part)

    @property
    def step(self) -> int:
        return self.slider.value()

    def set_steps(self, count: int) -> None:
        """Stays at an earlier step, so that a change can be watched there. It sends no signal."""
        was_last = self.step == self.slider.maximum()
        self.play.setChecked(False)
        self.slider.blockSignals(True)
        self.slider.setMaximum(max(count - 1, 0))
        if was_last:
            self.slider.setValue(self.slider.maximum())
        self.slider.blockSignals(False)
        self.setEnabled(count > 1)
        self.back.setEnabled(self.step > 0)

    def _moved(self) -> None:
        self.back.setEnabled(self.step > 0)
        self.moved.emit()

    def _step(self, by: int) -> None:
        self.play.setChecked(False)
        self.slider.setValue((self.step + by) % (self.slider.maximum() + 1))

    def _play(self, playing: bool) -> None:
        self.play.setText("Pause" if playing else "Play")
        if not playing:
            self.timer.stop()
            return
        if self.step == self.slider.maximum():
            self.slider.setValue(0)
        self.timer.start()

    def _advance(self) -> None:
        self.slider.setValue(self.step + 1)
        self.play.setChecked(self.step < self.slider.maximum())
