"""The control area, built from a widget's options."""

from functools import partial
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QGridLayout, QLabel, QToolButton, QWidget
from Orange.widgets import gui

from ...columns.formatting.wording import quoted
from .controls import plain_label
from .options import EXPERT, GROUPS, Flag, Option


class Form:
    """The controls of a widget's options, in their boxes, kept in step with the settings."""

    def __init__(self, widget: Any) -> None:
        self.widget = widget
        settings = widget.settingsHandler.provider.settings.values()
        options = [setting for setting in settings if isinstance(setting, Option)]
        self.options = sorted(options, key=lambda o: (GROUPS.index(o.group), o.position))
        self._rows: dict[str, list[QWidget]] = {}
        self._boxes: dict[str, QWidget] = {}
        self._notes: dict[str, QLabel] = {}
        self._displaying = False
        self.expert_button = QToolButton(text=EXPERT, checkable=True, autoRaise=True)
        self.expert_button.setToolButtonStyle(Qt.ToolButtonTextBesideIcon)
        self.expert_button.toggled.connect(self.refresh)
        for group in dict.fromkeys(option.group for option in self.options):
            self._add_box(group)
        gui.rubber(widget.controlArea)

    def _add_box(self, group: str) -> None:
        area, grid = self.widget.controlArea, QGridLayout()
        if group == EXPERT:
            area.layout().addWidget(self.expert_button)
        self._boxes[group] = gui.widgetBox(area, group == EXPERT or group, orientation=grid)
        grid.setVerticalSpacing(4)
        for option in (option for option in self.options if option.group == group):
            control = option.control(partial(self._changed, option))
            setattr(self.widget.controls, option.name, control)
            labelled = option.label and not isinstance(option, Flag)
            parts = [*([QLabel(option.label)] if labelled else []), control]
            row = grid.rowCount()
            for index, part in enumerate(parts):
                part.setToolTip(f"<p>{option.tip}</p>")
                grid.addWidget(part, *((row + index, 0, 1, 2) if option.wide else (row, index)))
            self._rows[option.name] = parts
        self._notes[group] = plain_label()
        grid.addWidget(self._notes[group], grid.rowCount(), 0, 1, 2)

    def _changed(self, option: Option, value: Any) -> None:
        if not self._displaying and value != option.stored(self.widget):
            self.widget.set_options(**{option.name: value})

    def active(self) -> list[Option]:
        return [option for option in self.options if self.widget.applies(option)]

    def refresh(self) -> None:
        """Show the options that apply, with their stored values."""
        active, notes = self.active(), self.widget.box_notes()
        self._displaying = True
        for option in self.options:
            for part in self._rows[option.name]:
                part.setVisible(option in active)
            if option in active:
                option.display(self._rows[option.name][-1], self.widget)
        self._displaying = False
        unfolded = self.expert_button.isChecked()
        self.expert_button.setArrowType(Qt.DownArrow if unfolded else Qt.RightArrow)
        for group, box in self._boxes.items():
            self._notes[group].setText(notes.get(group, ""))
            self._notes[group].setVisible(group in notes)
            filled = group in notes or any(option.group == group for option in active)
            box.setVisible(filled and (unfolded or group != EXPERT))

    def value(self, name: str) -> Any:
        return next(option for option in self.options if option.name == name).value(self.widget)

    def arguments(self) -> dict[str, Any]:
        """The learner's arguments, from the options that apply."""
        return {
            option.argument or option.name: option.value(self.widget)
            for option in sorted(self.active(), key=lambda option: option.position)
            if option.argument is not None
        }

    def fit_settings(self) -> list[Any]:
        """The values of the settings on which the fit depends."""
        return [option.stored(self.widget) for option in self.options if option.refits]

    def passed_over(self) -> str:
        """A caution about the stored columns that the table lacks, if any."""
        lacked = {option: option.passed_over(self.widget) for option in self.active()}
        names = dict.fromkeys(name for names in lacked.values() for name in names)
        now = (f"{o.text(self.widget)} ({o.label or o.group})" for o in lacked if lacked[o])
        caution = f"The data has no column {quoted(names)}. Used instead: {'; '.join(now)}."
        return caution if names else ""

    def report_lines(self) -> list[tuple[str, str]]:
        return [
            (option.label or option.group, option.text(self.widget)) for option in self.active()
        ]
