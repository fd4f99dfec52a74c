import pytest
from orangewidget.tests.base import DummySignalManager
from orangewidget.utils.signals import notify_input_helper

from support.canvas import wait_until, without_status_bar


class Driven:
    """A real widget, with its inputs and outputs by name."""

    def __init__(self, kind, qtbot, settings):
        self.qtbot, self.signals = qtbot, DummySignalManager()
        settings = {"__version__": kind.settings_version} | settings
        self.widget = kind.__new__(kind, signal_manager=self.signals, stored_settings=settings)
        self.widget.__init__()

    def send(self, name, value, key=1):
        (channel,) = (signal for signal in self.widget.get_signals("inputs") if signal.name == name)
        notify_input_helper(channel, self.widget, value, key=key, index=key - 1)
        self.widget.handleNewSignals()
        return self

    def wait(self):
        widget = self.widget

        def is_done():
            is_busy = getattr(widget, "task", None) is not None or widget.isInvalidated()
            # A ranking that an answer has overtaken starts the next from a timer.
            return not is_busy and getattr(widget, "outcome", True) is not None

        assert wait_until(is_done, seconds=120)
        return widget

    def set(self, **options):
        self.widget.set_options(**options)
        return self

    def pick(self, control, text):
        combo = getattr(self.widget.controls, control)
        combo = getattr(combo, "combo", combo)
        assert combo.findText(text) >= 0
        combo.setCurrentIndex(combo.findText(text))
        return self

    def __getitem__(self, name):
        self.wait()
        return self.signals.outputs.get((self.widget, name))

    def outputs(self):
        return {signal.name: self[signal.name] for signal in self.widget.get_signals("outputs")}

    def messages(self, group):
        return "\n".join(map(str, getattr(self.wait(), group).active))

    @property
    def summary(self):
        return self.wait().summary.text()

    @property
    def details(self):
        return self.wait().details.label.text()

    def settings(self):
        return self.widget.settingsHandler.pack_data(self.wait())

    def report(self):
        self.wait().report_html = ""
        self.widget.send_report()
        return self.widget.report_html


@pytest.fixture(autouse=True)
def quick_fits(small_forests):
    """The learners' tests and the examples judge accuracy."""


@pytest.fixture
def status_bar():
    """Whether Orange draws its counts of inputs and outputs, which is slow. A `Canvas` does."""
    return False


@pytest.fixture
def drive(qtbot, caplog, status_bar):
    opened = []

    def open_widget(kind, data=None, **settings):
        opened.append(Driven(kind, qtbot, settings))
        if not status_bar:
            without_status_bar(opened[-1].widget)
        return opened[-1] if data is None else opened[-1].send("Data", data)

    yield open_widget
    for driven in opened:
        driven.widget.onDeleteWidget()
        driven.widget.hide()
        driven.widget.deleteLater()
    assert "Drawing failed" not in [record.message for record in caplog.get_records("call")]
