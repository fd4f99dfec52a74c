"""A setting declared once gives the control, the learner's argument and the report line."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from AnyQt.QtWidgets import QCheckBox, QWidget
from Orange.widgets.settings import Setting

from ...columns.lookup import find
from ...estimators.limits import LIMITS
from .controls import SliderBox, SpinBox, combo_box, fill, line_edit

# The boxes of the control area, from the top.
GROUPS = (
    READING := "Reading",
    PAYMENTS := "Columns",
    TESTS := "Tests",
    FEATURES := "Features",
    SCORES := "Scores",
    TIME := "Timeline",
    INCIDENTS := "Incidents",
    KNOWN := "Known-normal rows",
    METHOD := "Method",
    FEEDBACK := "Feedback",
    THRESHOLD := "Threshold",
    MONEY := "Money",
    KINDS := "Kinds",
    CLASS := "Class",
    TRUTH := "Judge against the truth",
    EXPERT := "Expert settings",
)
OnChange = Callable[[Any], None]


def lacking(widget: Any, names: Iterable[str]) -> list[str]:
    """The names that the widget's table lacks. With no table connected, none is missing."""
    return [] if widget.data is None else [n for n in names if find(widget.data.domain, n) is None]


class Option(Setting):
    """A setting that also makes its control, its argument for the learner and its report line.

    Parameters
    ----------
    when : callable
        Takes the widget, and says whether the option is shown and applies.
    argument : str or None
        The learner's argument, if not the option's own name; None for no argument. Of several
        options that apply to one argument, the last declared wins.
    refits : bool
        False if the last fit stays valid.
    last : bool
        Places the control below those that subclasses declare.
    """

    # Orange would otherwise make the last used values, an example's too, the next defaults.
    schema_only = True
    # Whether the control takes the whole row, under its label.
    wide = False
    _declared = itertools.count()

    def __init__(
        self,
        default: Any,
        label: str,
        tip: str,
        *,
        group: str = METHOD,
        when: Callable[[Any], object] = lambda widget: True,
        argument: str | None = "",
        refits: bool = True,
        last: bool = False,
    ) -> None:
        super().__init__(default)
        self.label, self.tip, self.group = label, tip, group
        self.when, self.argument, self.refits = when, argument, refits
        self.position = last, next(self._declared)

    def control(self, changed: OnChange) -> QWidget:
        raise NotImplementedError

    def display(self, control: Any, widget: Any) -> None:
        """Put the stored value in the control."""
        raise NotImplementedError

    def stored(self, widget: Any) -> Any:
        return getattr(widget, self.name)

    def passed_over(self, widget: Any) -> list[str]:
        """The stored columns that this table lacks. They count again in a table that has them."""
        return []

    def value(self, widget: Any) -> Any:
        """What the learner gets."""
        return self.stored(widget)

    def text(self, widget: Any) -> str:
        return str(self.stored(widget))


class Choice(Option):
    """A combo box that stores a key of `choices`, which may be a function of the widget."""

    wide = True

    def __init__(
        self,
        default: str,
        label: str,
        tip: str,
        choices: Mapping[str, str] | Callable[[Any], Mapping[str, str]],
        **options: Any,
    ) -> None:
        super().__init__(default, label, tip, **options)
        self.choices = choices

    def _choices(self, widget: Any) -> Mapping[str, str]:
        return self.choices(widget) if callable(self.choices) else self.choices

    def control(self, changed: OnChange) -> QWidget:
        combo = combo_box()
        combo.currentIndexChanged.connect(lambda row: changed(combo.itemData(row)))
        return combo

    def display(self, control: Any, widget: Any) -> None:
        fill(control, self._choices(widget), self.stored(widget))

    def value(self, widget: Any) -> Any:
        return self.stored(widget) or None

    def text(self, widget: Any) -> str:
        return self._choices(widget).get(self.stored(widget), self.stored(widget))


class ColumnChoice(Choice):
    """Stores a column's name, "" for automatic, or another key that starts with a space."""

    def passed_over(self, widget: Any) -> list[str]:
        key = self.stored(widget)
        return lacking(widget, [key] if key and not key.startswith(" ") else [])

    def value(self, widget: Any) -> Any:
        return None if self.passed_over(widget) else super().value(widget)

    def text(self, widget: Any) -> str:
        return self._choices(widget)[""] if self.passed_over(widget) else super().text(widget)


class Number(Option):
    """A number in a spin box, with a slider if wanted."""

    def __init__(
        self,
        default: float,
        label: str,
        tip: str,
        limits: tuple[float, float] | None = None,
        decimals: int = 0,
        slider: bool = False,
        zero: str = "",
        **options: Any,
    ) -> None:
        """`zero` is the text for 0, which the learner then gets as None.

        Without `limits`, the control has those of the estimator's setting of the same name.
        """
        super().__init__(default, label, tip, **options)
        self.zero = zero
        self.limits, self.decimals, self.wide = limits, decimals, slider

    def span(self) -> tuple[float, float]:
        if self.limits:
            return self.limits
        low, high = (end * (100 if isinstance(self, Percent) else 1) for end in LIMITS[self.name])
        # The lowest value above 0 that the control can show.
        return 0 if self.zero or not low else max(low, 10**-self.decimals), high

    def control(self, changed: OnChange) -> QWidget:
        spin = SpinBox(self.span(), self.decimals, "%" if isinstance(self, Percent) else "")
        spin.setSpecialValueText(self.zero)
        spin.valueChanged.connect(lambda value: changed(value if self.decimals else int(value)))
        return SliderBox(spin) if self.wide else spin

    def display(self, control: Any, widget: Any) -> None:
        control.setValue(self.stored(widget))

    def value(self, widget: Any) -> Any:
        return None if self.zero and not self.stored(widget) else self.stored(widget)

    def text(self, widget: Any) -> str:
        return self.zero if self.value(widget) is None else f"{self.stored(widget):g}"


class Percent(Number):
    """A number that is shown and stored in percent. The learner gets it as a share."""

    def value(self, widget: Any) -> Any:
        return None if super().value(widget) is None else self.stored(widget) / 100

    def text(self, widget: Any) -> str:
        return super().text(widget) + "%" * (self.value(widget) is not None)


class Flag(Option):
    """A tick box."""

    wide = True

    def control(self, changed: OnChange) -> QWidget:
        box = QCheckBox(self.label)
        box.toggled.connect(changed)
        return box

    def display(self, control: Any, widget: Any) -> None:
        control.setChecked(self.stored(widget))

    def text(self, widget: Any) -> str:
        return "Yes" if self.stored(widget) else "No"


class Text(Option):
    """A line of text, which is empty for automatic."""

    def control(self, changed: OnChange) -> QWidget:
        edit = line_edit("Automatic")
        edit.editingFinished.connect(lambda: changed(edit.text().strip()))
        return edit

    def display(self, control: Any, widget: Any) -> None:
        control.setText(self.stored(widget))

    def text(self, widget: Any) -> str:
        return self.stored(widget) or "Automatic"
