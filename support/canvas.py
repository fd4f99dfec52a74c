"""Run a workflow through Orange's own signal manager, with no canvas window.

The tests, the screenshots and `scripts/run` share it. A QApplication must exist.
"""

import time
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from AnyQt.QtCore import QAbstractEventDispatcher, QEvent, QEventLoop, QTimer
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from orangecanvas.registry import CategoryDescription, WidgetRegistry
from orangecanvas.scheme import SchemeLink
from orangecanvas.scheme.readwrite import PickleFallback
from orangecanvas.scheme.signalmanager import LazyValue
from orangewidget.workflow.discovery import widget_desc_from_module
from orangewidget.workflow.widgetsscheme import WidgetsScheme

from orangecontrib.anomaly import tutorials
from support.ows import KINDS

EXAMPLES = sorted(Path(tutorials.__file__).parent.glob("*.ows"))


@cache
def registry() -> WidgetRegistry:
    """Only the widgets that the examples use: finding all of Orange's takes seconds."""
    found = WidgetRegistry()
    found.register_category(CategoryDescription("Examples"))
    for name in KINDS.values():
        description = widget_desc_from_module(import_module(name.rpartition(".")[0]))
        description.category = "Examples"
        description.background = import_module(description.package).BACKGROUND
        found.register_widget(description)
    return found


def wait_until(is_done: Callable[[], bool], seconds: float) -> bool:
    """Run the event loop until `is_done()`, which is asked whenever the loop runs out of events.

    Polling would answer late, and would keep taking the interpreter from the thread that works.
    """
    if is_done():
        return True
    loop, timeout, dispatcher = QEventLoop(), QTimer(), QAbstractEventDispatcher.instance()
    timeout.timeout.connect(loop.quit)
    timeout.start(round(1000 * seconds))
    check = dispatcher.aboutToBlock.connect(lambda: is_done() and loop.quit())
    loop.exec()
    timeout.stop()
    dispatcher.disconnect(check)
    return is_done()


def without_status_bar(widget: Any) -> Any:
    """Spare Orange the drawing of a widget's counts of inputs and outputs, which is slow."""
    widget.set_partial_input_summary = widget.set_partial_output_summary = lambda *_, **__: None
    return widget


class Canvas:
    """A workflow, with its widgets by title."""

    def __init__(self, path: Path | None = None) -> None:
        self.scheme = WidgetsScheme(env={"basedir": str(path.parent)} if path else {})
        self.signals = self.scheme.signal_manager
        if path:
            with path.open("rb") as stream:
                # This raises where the canvas would show its security prompt.
                self.scheme.load_from(
                    stream, registry=registry(), pickle_fallback=PickleFallback.RESTRICTED
                )
            for node in self.scheme.nodes:
                self.scheme.widget_for_node(node)
            self.settle()

    def node(self, title: str) -> Any:
        (node,) = (node for node in self.scheme.nodes if node.title == title)
        return node

    def __getitem__(self, title: str) -> Any:
        return self.scheme.widget_for_node(self.node(title))

    def add(self, kind: str, title: str = "", **settings: Any) -> Any:
        self.scheme.new_node(registry().widget(KINDS[kind]), title or kind, properties=settings)
        return self[title or kind]

    def link(self, source: str, output: str, sink: str, into: str) -> SchemeLink:
        start, end = self.node(source), self.node(sink)
        return self.scheme.new_link(
            start, start.output_channel(output), end, end.input_channel(into)
        )

    def is_busy(self) -> bool:
        states = self.signals.is_pending, self.signals.is_active, self.signals.is_invalidated
        return any(state(node) for node in self.scheme.nodes for state in states)

    def settle(self, seconds: float = 300) -> None:
        deadline, calm_turns = time.monotonic() + seconds, 0
        # Some of Orange's widgets send from a timer, a turn or two of the event loop later.
        while calm_turns < 5:
            if time.monotonic() > deadline:
                raise TimeoutError("The workflow is still running.")
            QTest.qWait(1)
            is_busy = self.is_busy()
            calm_turns = 0 if is_busy else calm_turns + 1
            if self.signals.node_update_front():
                self.signals.process_next()
            elif is_busy:
                self._wait_for_a_widget()

    def _wait_for_a_widget(self) -> None:
        """Return when a widget starts or ends its work, or after a tenth of a second."""

        def states() -> list[Any]:
            return [node.state() for node in self.scheme.nodes]

        before = states()
        wait_until(lambda: states() != before, 0.1)

    def output(self, title: str, name: str) -> Any:
        self.settle()
        node = self.node(title)
        sent = self.signals._SignalManager__node_outputs[node][node.output_channel(name)].outputs
        value = next(iter(sent.values()), None)
        return value.get_value() if LazyValue.is_lazy(value) else value

    def errors(self) -> list[str]:
        return [str(error) for node in self.scheme.nodes for error in self[node.title].Error.active]

    def close(self) -> None:
        self.scheme.clear()
        QApplication.sendEvent(self.scheme, QEvent(QEvent.Close))
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
