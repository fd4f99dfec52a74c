"""What an example changes from the defaults, in the words of its widgets' own controls."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from orangecontrib.anomaly.widgets.base.background import BackgroundWidget
from support.ows import Sketch, widget_class


def with_changes(flow: Sketch) -> Sketch:
    """A QApplication must exist."""
    nodes = [(kind, title, settings) for kind, title, _, settings in flow.nodes]
    return replace(flow, changes=changes(nodes))


def changes(nodes: Iterable[tuple[str, str, Mapping[str, Any]]]) -> list[str]:
    """From each widget's kind, title and settings. Widgets with the same change share a line."""
    titles = defaultdict(list)
    for kind, title, settings in nodes:
        for change in _changes(kind, title, settings):
            titles[change].append(title)
    groups = defaultdict(list)
    for change, sharing in titles.items():
        groups[", ".join(sharing)].append(change)
    return [f"{names}: {'; '.join(made)}." for names, made in groups.items()] or ["Nothing."]


def _changes(kind: str, title: str, settings: Mapping[str, Any]) -> Iterator[str]:
    cls = widget_class(kind)
    if kind == "Test and Score":
        yield from _sampling(cls, settings)
    elif kind == "Random Forest" and "n_estimators" in settings:
        yield f"{settings['n_estimators']} trees"
    elif issubclass(cls, BackgroundWidget):
        current = {"__version__": cls.settings_version, **settings}
        widget = cls.__new__(cls, stored_settings=current)
        widget.__init__()
        for option in widget.form.options:
            # A widget that is named after its method has said so on the canvas.
            is_in_title = option.name in ("method", "learner_name") and title != kind
            if settings.get(option.name, option.default) != option.default and not is_in_title:
                yield f"{option.label or option.group} = {option.text(widget)}"
        widget.onDeleteWidget()
        widget.deleteLater()


def _sampling(cls: Any, settings: Mapping[str, Any]) -> Iterator[str]:
    if settings.get("resampling") == cls.TestOnTrain:
        yield "tests on the training rows"
    if settings.get("resampling") == cls.TestOnTest:
        yield "tests on the test data"
    if "n_folds" in settings:
        yield f"{cls.NFolds[settings['n_folds']]} folds"
    if "class_selection" in settings:
        yield f"target class = {settings['class_selection']}"
