"""The control for picking several columns."""

from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QListWidget, QListWidgetItem, QWidget
from Orange.data import Variable

from ...columns.added import added_columns
from .controls import tick_list
from .options import OnChange, Option, lacking

MOST_LISTED = 1000


class ColumnList(Option):
    """An option that stores the names of the ticked columns. With none, the learner gets None."""

    wide = True
    # What the report says of an empty list.
    nothing = "All columns"

    def offers(self, variable: Variable) -> bool:
        """Whether the list includes this column."""
        return True

    def control(self, changed: OnChange) -> QWidget:
        view = tick_list()
        view.setMaximumHeight(130)
        view.itemChanged.connect(
            lambda: changed(
                [item.text() for item in _items(view) if item.checkState() == Qt.Checked]
            )
        )
        return view

    def display(self, control: Any, widget: Any) -> None:
        """A stored name that the data lacks stays listed, so that it can be unticked."""
        variables = (
            ()
            if widget.data is None
            else (*widget.data.domain.attributes, *widget.data.domain.metas)
        )
        ours = widget.guessed(added_columns) or ()
        names = [
            var.name for var in variables[:MOST_LISTED] if var.name not in ours and self.offers(var)
        ]
        names = list(dict.fromkeys([*names, *self.stored(widget)]))
        if names != [item.text() for item in _items(control)]:
            control.clear()
            control.addItems(names)
        for item in _items(control):
            item.setCheckState(Qt.Checked if item.text() in self.stored(widget) else Qt.Unchecked)

    def passed_over(self, widget: Any) -> list[str]:
        return lacking(widget, self.stored(widget))

    def value(self, widget: Any) -> list[str] | None:
        absent = self.passed_over(widget)
        return [name for name in self.stored(widget) if name not in absent] or None

    def text(self, widget: Any) -> str:
        return ", ".join(self.value(widget) or ()) or self.nothing


class NumberList(ColumnList):
    """A `ColumnList` that offers only numeric columns."""

    nothing = "Automatic"

    def offers(self, variable: Variable) -> bool:
        return variable.is_continuous and not variable.is_time


def _items(view: QListWidget) -> list[QListWidgetItem]:
    return [view.item(row) for row in range(view.count())]
