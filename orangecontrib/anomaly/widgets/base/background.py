"""The base of every widget: it works off the GUI thread, and never leaves a stale output."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from AnyQt.QtCore import QSize
from AnyQt.QtWidgets import QTabWidget, QWidget
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin, TaskState
from Orange.widgets.widget import Input, Msg, OWWidget

from ...estimators.checks import DataError
from ...estimators.progress import listening
from ...storage.workflows import SETTINGS_VERSION, upgrade_settings
from .controls import plain_label
from .details import Details
from .form import Form
from .options import Option
from .tasks import TaskMixin


@dataclass(frozen=True)
class Outcome:
    """What a job returns: the outputs, the messages and the result to draw."""

    # By the name of the output; those not listed are sent empty.
    outputs: dict[str, Any] = field(default_factory=dict)
    summary: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # What the widget draws, and may build on while the fit's settings stay the same.
    result: Any = None
    # More work. This outcome is shown meanwhile, and is sent if the rest is cancelled.
    then: Callable[[], "Outcome"] | None = None
    # Lines that follow the summary, folded away.
    details: list[str] = field(default_factory=list)


Job = Callable[[], Outcome]


class JobCancelled(Exception):
    """Ends a job at its next checkpoint, after the user has cancelled it."""

    pass


def listener_of(state: TaskState) -> Callable[[float | None], None]:
    """A listener for `checkpoint`, which shows the progress and stops a cancelled task."""

    def listener(done: float | None) -> None:
        if state.is_interruption_requested():
            raise JobCancelled
        if done is not None:
            state.set_progress_value(100 * done)

    return listener


def _run(job: Job, state: TaskState) -> Outcome:
    with listening(listener_of(state)):
        outcome = job()
        if outcome.then is None:
            return outcome
        state.set_partial_result(outcome)
        return outcome.then()


def explanation(error: BaseException) -> str:
    """The message that the user gets for an error."""
    if isinstance(error, DataError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Use fewer rows (Data Sampler) or columns."
    return f"The computation failed ({error!r}). Try other settings, columns or another method."


class BackgroundWidget(OWWidget, TaskMixin, ConcurrentWidgetMixin, openclass=True):  # type: ignore[call-arg]
    """A widget that works in a thread. A subclass declares options, `job` and `draw`."""

    class Inputs:
        data = Input("Data", Table, default=True)

    class Error(OWWidget.Error):
        failed = Msg("{}")
        not_drawn = Msg(
            "The result could not be shown ({}). The outputs are complete: connect a Data Table."
        )

    class Warning(OWWidget.Warning):
        caution = Msg("{}")
        passed_over = Msg("{}")
        cancelled = Msg("Cancelled. Press Restart to finish the work.")

    class Information(OWWidget.Information):
        note = Msg("{}")

    settings_version = SETTINGS_VERSION
    auto_apply = Setting(True, schema_only=True)
    graph_name = "graph"

    def __init__(self) -> None:
        OWWidget.__init__(self)
        ConcurrentWidgetMixin.__init__(self)
        self.data: Table | None = None
        # None while the work is under way, and after it has failed.
        self.outcome: Outcome | None = None
        self._partial: Outcome | None = None
        self._fitted_with: list[Any] | None = None
        self._reusable: Any = None
        self._plots: list[QWidget] = []
        self._guesses: dict[Callable[[Table], Any], Any] = {}

        self.summary, self.details = plain_label(), Details()
        self.tabs = QTabWidget(tabBarAutoHide=True)
        self.mainArea.layout().addWidget(self.summary)
        self.mainArea.layout().addWidget(self.details)
        self.mainArea.layout().addWidget(self.tabs, 1)
        self.form = Form(self)
        self.cancel_button = gui.button(
            self.buttonsArea, self, "Cancel", self.cancel_or_restart, autoDefault=False
        )
        self.cancel_button.setEnabled(False)
        gui.auto_apply(self.buttonsArea, self)
        self.build()
        # Left to itself, Qt gives a new window at most two thirds of a small screen.
        self.resize(self.sizeHint())
        self.handleNewSignals()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        upgrade_settings(settings)

    def build(self) -> None:
        """Fill the main area."""

    def job(self) -> Job:
        """Read the settings, and return the work to do in the background."""
        raise NotImplementedError

    def draw(self, result: Any) -> None:
        """Show an outcome's result, or nothing for None."""
        raise NotImplementedError

    def inputs_changed(self) -> None:
        """Work out what the controls need to know about the inputs."""

    def guessed(self, guess: Callable[[Table], Any]) -> Any:
        """What `guess` makes of the data, worked out once for each table; None without rows."""
        if guess not in self._guesses:
            self._guesses[guess] = guess(self.data) if self.data else None
        return self._guesses[guess]

    def is_idle(self) -> bool:
        return self.data is None

    def idle(self) -> Outcome:
        """The outcome while there is nothing to work on."""
        return Outcome(notes=["Connect a table to the Data input."])

    def box_notes(self) -> dict[str, str]:
        """Text to show under the options of a box."""
        return {}

    def applies(self, option: Option) -> bool:
        return bool(option.when(self))

    def fit_settings(self) -> list[Any]:
        return self.form.fit_settings()

    def add_plot(self, plot: Any, title: str, page: QWidget | None = None) -> Any:
        self._plots.append(plot)
        page = plot if page is None else page
        if self.tabs.indexOf(page) < 0:
            self.tabs.addTab(page, title)
        return plot

    def show_tab(self, page: QWidget, shown: bool) -> None:
        self.tabs.setTabVisible(self.tabs.indexOf(page), shown)

    @property
    def graph(self) -> Any:
        """The plot that Save Image takes: the one in view, or else the first that is drawn.

        Given a view, Orange paints with Qt. pyqtgraph's own SVG export fails on recent Qt.
        """
        page = self.tabs.currentWidget()
        in_view = [plot for plot in self._plots if page.isAncestorOf(plot) and plot.is_drawn]
        return (in_view or [plot for plot in self._plots if plot.is_drawn] or self._plots)[0]

    def sizeHint(self) -> QSize:
        return QSize(920, 600)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data, self._guesses = data, {}

    def handleNewSignals(self) -> None:
        self._reusable = None
        self._show(Outcome())
        self.inputs_changed()
        self.form.refresh()
        self.commit.now()

    def set_options(self, **values: Any) -> None:
        for name, value in values.items():
            setattr(self, name, value)
        self.form.refresh()
        self.commit.deferred()

    def earlier_result(self) -> Any:
        """The last result, if no input and no setting of the fit has changed since."""
        return self._reusable

    @gui.deferred
    def commit(self) -> None:
        self.clear_messages()
        self.outcome = self._partial = None
        if self._fitted_with != self.fit_settings():
            self._fitted_with, self._reusable = self.fit_settings(), None
        try:
            if self.is_idle():
                self.on_done(self.idle())
                self.cancel()
                return
            job = self.job()
        except DataError as error:
            self.on_exception(error)
            self.cancel()
        else:
            self.start(_run, job)
            self._set_button("Cancel")

    def cancel_or_restart(self) -> None:
        if self.task is None:
            self.commit.now()
            return
        # Downstream wakes when the task is gone, so the outputs must be in place by then.
        self.on_done(self._partial or Outcome())
        self.cancel()
        self.Warning.cancelled()
        self._set_button("Restart")

    def on_partial_result(self, result: Outcome) -> None:
        self._partial, self._reusable = result, result.result
        self._show(result)

    def on_done(self, result: Outcome) -> None:
        self.outcome, self._partial, self._reusable = result, None, result.result
        self._show(result)
        self.Warning.caution("\n".join(result.cautions), shown=bool(result.cautions))
        lacked = "" if result.result is None else self.form.passed_over()
        self.Warning.passed_over(lacked, shown=bool(lacked))
        self.Information.note("\n".join(result.notes), shown=bool(result.notes))
        self._set_button(None)
        self.send_outputs(result.outputs)

    def on_exception(self, ex: Exception) -> None:
        self.on_done(Outcome())
        self.Error.failed(explanation(ex))

    def send_outputs(self, outputs: dict[str, Any]) -> None:
        for output in vars(self.Outputs).values():
            output.send(outputs.get(output.name))

    def _show(self, outcome: Outcome) -> None:
        self.summary.setText("\n".join(outcome.summary))
        self.summary.setVisible(bool(outcome.summary))
        self.details.show_lines(outcome.details)
        try:
            self.draw(outcome.result)
        except Exception as error:
            # Left to Qt, it would stop the outputs from being sent, and show nothing.
            logging.getLogger(__name__).exception("Drawing failed")
            self.Error.not_drawn(repr(error))
            self.draw(None)

    def _set_button(self, text: str | None) -> None:
        self.cancel_button.setText(text or "Cancel")
        self.cancel_button.setEnabled(text is not None)

    def send_report(self) -> None:
        self.report_items([(name, escape(text)) for name, text in self.form.report_lines()])
        outcome = self.outcome or Outcome()
        for line in (*outcome.summary, *outcome.details, *outcome.cautions, *outcome.notes):
            self.report_paragraph(escape(line))
        if outcome.result is not None:
            for plot in self._plots:
                if plot.is_drawn:
                    self.report_plot(plot.scene())

    def report_rows(self, title: str, rows: Sequence[Sequence[str]]) -> None:
        self.report_table(title, [[escape(cell) for cell in row] for row in rows], header_rows=1)

    def onDeleteWidget(self) -> None:
        self.shutdown()
        super().onDeleteWidget()
