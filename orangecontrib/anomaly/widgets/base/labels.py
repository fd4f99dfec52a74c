"""The shared control for a column and some of its values."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QListWidgetItem, QVBoxLayout, QWidget
from Orange.data import Table

from ...columns.lookup import all_variables
from ...columns.parsing.canonical import canonical
from ...columns.roles.labels import ColumnValues, commonest_values
from .controls import combo_box, fill, tick_list
from .options import OnChange, Option, lacking

# Keys of the combo box. A space keeps them apart from the names of columns.
GUESS, OTHER = " guess", " other"
MOST_VALUES = 200
VISIBLE_VALUES = 4


class Labels(Option):
    """Stores None to follow the guess, "other" for the `other` choice, or a column and values.

    Parameters
    ----------
    guess : callable
        Takes the widget, and returns a `kind` or None.
    other : str
        The text of the choice that uses no column.
    """

    wide = True

    def __init__(
        self,
        default: None,
        label: str,
        tip: str,
        kind: type[ColumnValues],
        guess: Callable[[Any], Any],
        other: str,
        **options: Any,
    ) -> None:
        super().__init__(default, label, tip, **options)
        self.kind, self.guess, self.other = kind, guess, other

    def control(self, changed: OnChange) -> QWidget:
        return LabelPicker(changed)

    def value(self, widget: Any) -> Any:
        stored = self.stored(widget)
        if stored is None or self.passed_over(widget):
            return self.guess(widget)
        return self.kind(**stored) if isinstance(stored, dict) else None

    def display(self, control: Any, widget: Any) -> None:
        guess, stored = self.guess(widget), self.stored(widget)
        guessed = guess.column if guess else self.other.lower()
        columns = all_variables(widget.data.domain) if widget.data is not None else ()
        choices = {GUESS: f"Automatic: {guessed}", OTHER: self.other}
        choices |= {variable.name: variable.name for variable in columns}
        key = GUESS if stored is None else stored["column"] if isinstance(stored, dict) else OTHER
        if widget.data is None and isinstance(stored, dict):
            # A Learner output needs no table, and without one no column is missing.
            choices[key] = key
        fill(control.combo, choices, key)
        control.show_values(widget.data, self.value(widget), guess)

    def text(self, widget: Any) -> str:
        return str(self.value(widget) or self.other)


class OptionalLabels(Labels):
    """Labels that the widget can do without, so a table that lacks their column is not refused."""

    def passed_over(self, widget: Any) -> list[str]:
        stored = self.stored(widget)
        return lacking(widget, [stored["column"]] if isinstance(stored, dict) else [])


class LabelPicker(QWidget):
    """A combo box of columns above a list in which to tick that column's values."""

    def __init__(self, changed: OnChange) -> None:
        super().__init__()
        self._changed = changed
        self._listed: tuple[Table | None, str | None] = None, None
        self._guess: Any = None
        self.combo = combo_box()
        self.values = tick_list()
        self.combo.currentIndexChanged.connect(self._column_picked)
        self.values.itemChanged.connect(self._value_ticked)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.combo)
        layout.addWidget(self.values)

    def _items(self) -> list[QListWidgetItem]:
        return [self.values.item(row) for row in range(self.values.count())]

    def show_values(
        self, table: Table | None, picked: ColumnValues | None, guess: ColumnValues | None
    ) -> None:
        self._guess = guess
        column, values = (picked.column, picked.values) if picked else (None, ())
        if table is not self._listed[0] or column != self._listed[1]:
            self._listed = table, column
            self.values.clear()
            counts = commonest_values(table, column, MOST_VALUES) if table and column else {}
            texts = {value: f"{value} ({count:,})" for value, count in counts.items()}
            for value, text in ({v: v for v in values} if table is None else texts).items():
                QListWidgetItem(text, self.values).setData(Qt.UserRole, value)
        ticked = set(map(canonical, values))
        for item in self._items():
            is_ticked = canonical(item.data(Qt.UserRole)) in ticked
            item.setCheckState(Qt.Checked if is_ticked else Qt.Unchecked)
        rows = min(self.values.count(), VISIBLE_VALUES)
        self.values.setVisible(rows > 0)
        self.values.setFixedHeight(rows * max(self.values.sizeHintForRow(0), 0) + 6)

    def _column_picked(self) -> None:
        key = self.combo.currentData()
        if key in (GUESS, OTHER):
            self._changed(None if key == GUESS else OTHER.strip())
        else:
            guessed = self._guess is not None and self._guess.column == key
            self._changed({"column": key, "values": list(self._guess.values) if guessed else []})

    def _value_ticked(self) -> None:
        ticked = [i.data(Qt.UserRole) for i in self._items() if i.checkState() == Qt.Checked]
        self._changed({"column": self._listed[1], "values": ticked})
