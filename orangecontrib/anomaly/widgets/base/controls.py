"""Small Qt controls."""

import math
from collections.abc import Mapping
from typing import Any

from AnyQt.QtCore import QModelIndex, Qt
from AnyQt.QtGui import QColor, QPalette
from AnyQt.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QSlider,
    QStyledItemDelegate,
    QWidget,
)

# Stands out on light and dark alike.
MIDDLE_GREY = QColor("#8A8A8A")


def plain_label(text: str = "") -> QLabel:
    """A label of plain text. Qt would otherwise take a column name such as <b>x</b> for markup."""
    label = QLabel(textFormat=Qt.PlainText, wordWrap=True)
    label.setText(text)
    return label


def line_edit(placeholder: str) -> QLineEdit:
    """A text field with a grey placeholder, which Orange's dark theme would leave black."""
    edit, palette = QLineEdit(placeholderText=placeholder), QPalette()
    palette.setColor(QPalette.PlaceholderText, MIDDLE_GREY)
    edit.setPalette(palette)
    return edit


class TickBoxes(QStyledItemDelegate):
    """A delegate that outlines a list's tick boxes in grey, or the dark theme would hide them."""

    def initStyleOption(self, option: Any, index: QModelIndex) -> None:
        super().initStyleOption(option, index)
        option.palette.setColor(QPalette.Window, MIDDLE_GREY.lighter())


def tick_list() -> QListWidget:
    view = QListWidget(horizontalScrollBarPolicy=Qt.ScrollBarAlwaysOff)
    view.setItemDelegate(TickBoxes(view))
    return view


def combo_box() -> QComboBox:
    """A combo box that long column names do not widen."""
    policy = QComboBox.AdjustToMinimumContentsLengthWithIcon
    return QComboBox(sizeAdjustPolicy=policy, minimumContentsLength=13)


def fill(combo: QComboBox, choices: Mapping[str, str], key: str) -> None:
    """Sets the choices. A stored key that is not among them stays visible, marked as missing."""
    items = [*choices.items(), *([] if key in choices else [(key, f"{key} (missing)")])]
    combo.blockSignals(True)
    if items != [(combo.itemData(row), combo.itemText(row)) for row in range(combo.count())]:
        combo.clear()
        for own_key, text in items:
            combo.addItem(text, own_key)
    combo.setCurrentIndex(combo.findData(key))
    combo.blockSignals(False)


class SpinBox(QDoubleSpinBox):
    """A spin box that shows no trailing zeros."""

    def __init__(self, limits: tuple[float, float], decimals: int, suffix: str) -> None:
        super().__init__(decimals=decimals, suffix=suffix, keyboardTracking=False)
        self.setRange(*limits)
        self.setAlignment(Qt.AlignRight)
        self.setMinimumWidth(80)
        if decimals and not suffix:
            self.setStepType(QDoubleSpinBox.AdaptiveDecimalStepType)

    def textFromValue(self, value: float) -> str:
        locale = self.locale()
        text = super().textFromValue(value)
        if self.decimals():
            return text.rstrip(locale.zeroDigit()).rstrip(locale.decimalPoint())
        return text


class SliderBox(QWidget):
    """A slider for a spin box; logarithmic where the range spans many powers of ten."""

    def __init__(self, spin: SpinBox) -> None:
        super().__init__()
        self.spin = spin
        self._logarithmic = spin.maximum() > 10_000 * spin.minimum() > 0
        self.slider = QSlider(Qt.Horizontal)
        self.slider.setRange(self._position(spin.minimum()), self._position(spin.maximum()))
        self.slider.valueChanged.connect(lambda at: spin.setValue(self._value(at)))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.slider, 1)
        layout.addWidget(spin)

    def _position(self, value: float) -> int:
        return round(10 * math.log10(value) if self._logarithmic else value)

    def _value(self, position: int) -> float:
        return 10 ** (position / 10) if self._logarithmic else position

    def setValue(self, value: float) -> None:
        self.spin.setValue(value)
        self.slider.blockSignals(True)
        self.slider.setValue(self._position(value))
        self.slider.blockSignals(False)
