"""What every widget does."""

import ast
import threading
from dataclasses import replace
from html import escape
from pathlib import Path

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel
from Orange.preprocess import Normalize
from orangecanvas.registry import WidgetRegistry
from orangewidget.io import PngFormat, SvgFormat
from orangewidget.workflow.discovery import WidgetDiscovery

from orangecontrib.anomaly import widgets
from orangecontrib.anomaly.audit import AuditTests
from orangecontrib.anomaly.columns.encoding.preparation import Preparation
from orangecontrib.anomaly.estimators.limits import LIMITS
from orangecontrib.anomaly.estimators.progress import checkpoint
from orangecontrib.anomaly.learners import RobustOCSVMLearner
from orangecontrib.anomaly.storage.workflows import SETTINGS_VERSION
from orangecontrib.anomaly.widgets.base.options import Number, Percent
from orangecontrib.anomaly.widgets.plots.frame import Plot
from tests.tables import (
    MARKUP,
    MISREAD,
    PLANTED,
    SAME_SCORES,
    UNTIDY,
    flags_of,
    read,
    readings,
    scores_of,
    to_table,
    top,
)
from tests.widgets.kinds import (
    CATEGORY,
    FITTING,
    PU,
    SCORING,
    WIDGETS,
    OWAuditTests,
    OWBoundaryPlot,
    OWIncidentTimeline,
    OWOutlierScore,
    OWReview,
    OWUnexpectedValues,
)

every_widget = pytest.mark.parametrize("kind", WIDGETS)


@pytest.fixture
def ready(drive):
    """Opens a widget with all that it needs but its data."""

    def open_widget(kind, table):
        driven = drive(kind)
        if kind is OWOutlierScore:
            driven.send("Model", RobustOCSVMLearner()(table))
        if kind is OWIncidentTimeline:
            model, send = RobustOCSVMLearner()(table), driven.send
            scores = model.score(table)

            def scored(name, data):
                own = data is not None and data.domain == table.domain and len(data)
                return send(name, model.annotate(data, scores[-len(data) :]) if own else data)

            driven.send = scored
            driven.set(plotted=[table.domain[0].name], time=" rows")
        if kind is OWBoundaryPlot:
            driven.send("Learners", RobustOCSVMLearner())
        return driven

    return open_widget


def reading_step(kind):
    return (AuditTests, "run") if kind is OWAuditTests else (Preparation, "apply")


def is_empty(driven, but=()):
    return all(value is None for name, value in driven.outputs().items() if name not in but)


def test_orange_finds_every_widget(qapp):
    registry = WidgetRegistry()
    WidgetDiscovery(registry).process_category_package(widgets)
    assert {found.name for found in registry.widgets("Anomaly")} == {kind.name for kind in CATEGORY}
    for icon in (widgets.ICON, *(kind.icon for kind in CATEGORY)):
        assert "current-color-scheme" in (Path(widgets.__file__).parent / icon).read_text()


@every_widget
@pytest.mark.parametrize("status_bar", [True])
def test_report_image_settings_and_size(kind, ready, tmp_path):
    frame = readings().rename(columns=MARKUP)
    table = to_table(frame)
    driven = ready(kind, table).send("Data", table)
    widget = driven.wait()
    widget.form.expert_button.click()
    widget.show()
    assert not driven.messages("Error")
    assert widget.minimumSizeHint().width() <= widget.width() <= 1366
    assert widget.height() <= 700

    report = driven.report()
    assert "<img" in report
    assert escape("<b>x</b>") in report
    assert "<b>x</b>" not in report
    for label in widget.findChildren(QLabel):
        assert "<b>x</b>" not in label.text() or label.textFormat() == Qt.PlainText
    for writer, start in ((PngFormat, b"\x89PNG"), (SvgFormat, b"<?xml")):
        writer.write(str(tmp_path / "plot"), widget.graph)
        assert (tmp_path / "plot").read_bytes().startswith(start)
        assert (tmp_path / "plot").stat().st_size > 2000

    settings = driven.settings()
    assert ast.literal_eval(repr(settings)) == settings
    assert settings["__version__"] == SETTINGS_VERSION
    assert all(getattr(widget.controls, option.name).toolTip() for option in widget.form.options)
    np.testing.assert_array_equal(table.X, to_table(frame).X)

    driven.send("Data", None)
    assert is_empty(driven, but=["Learner"])
    assert "Connect a table" in driven.messages("Information")
    assert not driven.summary
    assert "<img" not in driven.report()

    widget.resize(widget.minimumSizeHint())
    widget.grab()
    for plot in widget.findChildren(Plot):
        assert not plot.isVisible() or plot.plotItem.width() <= plot.width()


@every_widget
def test_cancel_or_a_failure_empties_the_outputs_and_says_so(kind, ready, qtbot, monkeypatch):
    table = to_table(readings())
    driven = ready(kind, table).send("Data", table)
    driven.wait()
    started, stopped = threading.Event(), threading.Event()

    def endless(*_, **__):
        assert threading.current_thread() is not threading.main_thread()
        started.set()
        try:
            while not stopped.wait(0.001):
                checkpoint()
        finally:
            stopped.set()

    with monkeypatch.context() as patched:
        patched.setattr(*reading_step(kind), endless)
        driven.send("Data", table[1:])
        qtbot.waitUntil(started.is_set)
        driven.widget.cancel_button.click()
        qtbot.waitUntil(stopped.is_set)
    assert is_empty(driven)
    assert "Cancelled" in driven.messages("Warning")
    driven.widget.cancel_button.click()
    assert driven.summary
    assert "Cancelled" not in driven.messages("Warning")

    monkeypatch.setattr(*reading_step(kind), lambda *_, **__: 1 / 0)
    assert "computation failed" in driven.send("Data", table).messages("Error")
    assert is_empty(driven)


@every_widget
def test_bad_tables_give_a_message_and_empty_outputs(kind, ready, tmp_path):
    table = to_table(readings())
    driven = ready(kind, table).send("Data", table)
    bad = [table[:0], to_table(readings()[["checked"]])]
    bad += [read(tmp_path, text) for text in MISREAD.values()]
    fits = kind not in (OWOutlierScore, OWIncidentTimeline, OWAuditTests)
    for data in bad + [table[:1], table[:2]] * fits:
        driven.wait()
        message = driven.send("Data", data).messages("Error")
        assert message
        assert "computation failed" not in message
        assert is_empty(driven)
    assert not driven.send("Data", table).messages("Error")


@pytest.mark.parametrize("kind", FITTING)
def test_files_as_people_save_them_give_the_same_result(kind, drive, tmp_path):
    def result(driven):
        return scores_of(driven["Data"]) if kind in (*SCORING, OWReview) else driven["Prior"].X

    driven = drive(kind, to_table(readings()))
    expected = result(driven)
    # The learners' tests take the untidy file's faults one by one.
    texts = [SAME_SCORES["one-or-blank"]] * (kind in PU)
    # Unexpected Values alone reads the time.
    texts += [SAME_SCORES["timestamp"]] * (kind is not OWUnexpectedValues)
    for text in [*texts, UNTIDY]:
        np.testing.assert_allclose(result(driven.send("Data", read(tmp_path, text))), expected)
    assert "'no'" in driven.messages("Information")


@pytest.mark.parametrize("kind", SCORING)
def test_outputs_agree(kind, drive):
    table = to_table(readings())
    driven = drive(kind, table)
    if kind is not OWUnexpectedValues:
        driven.send("Preprocessor", Normalize())
    data = driven["Data"]
    assert top(scores_of(data), 6) == top(-data.get_column("Outlier rank"), 6) == PLANTED
    np.testing.assert_array_equal(data.ids, table.ids)
    assert driven.summary.startswith(f"{flags_of(data).sum()} of 120 rows are flagged")
    for model in (driven["Model"], driven["Learner"](table)):
        np.testing.assert_allclose(scores_of(model.annotate(table)), scores_of(data))
    if "Outliers" in driven.outputs():
        assert sorted(driven["Outliers"].ids) == data.ids[flags_of(data)].tolist()
        assert (np.diff(scores_of(driven["Outliers"])) <= 0).all()


@pytest.mark.parametrize("kind", SCORING)
def test_equal_rows_get_a_warning(kind, drive):
    driven = drive(kind, to_table(readings().assign(heat=1.0, load=2.0, noise=3.0)))
    assert "cannot tell the rows apart" in driven.messages("Warning")
    assert not flags_of(driven["Data"]).any()


@pytest.mark.parametrize("kind", FITTING)
def test_the_columns_tab_overrides_a_guess(kind, drive):
    frame = readings().assign(no=range(120))
    driven = drive(kind, to_table(frame[["no", "checked"]]))
    assert "no usable column" in driven.messages("Error")
    model = driven.widget.columns.model
    assert model.index(0, 2).data() == "looks like an ID"
    model.setData(model.index(0, 0), Qt.Checked, Qt.CheckStateRole)
    assert not driven.messages("Error")
    assert driven.settings()["use_columns"] == {"no": True}
    driven.widget.columns.reset_button.click()
    assert driven.messages("Error")


@pytest.mark.parametrize("kind", PU)
def test_no_known_normal_rows(kind, drive):
    driven = drive(kind, to_table(readings().drop(columns="checked")))
    assert "no known-normal rows" in driven.messages("Error")
    assert is_empty(driven)


def test_a_long_why_is_shown_whole(drive):
    widget = drive(OWReview, to_table(readings())).wait()
    first, *others = widget.columns.uses
    widget.columns.show_uses([replace(first, why="long " * 60), *others], {})
    assert widget.columns.view.rowHeight(0) > 2 * widget.columns.view.rowHeight(1)


def test_a_role_is_picked_in_the_columns_tab(drive):
    driven = drive(FITTING[0], to_table(readings()))
    panel = driven.wait().columns
    index = panel.model.index(1, 1)
    panel.view.edit(index)
    combo = panel.view.indexWidget(index)
    combo.activated.emit(combo.findText("Category or code"))
    assert driven.settings()["use_columns"] == {"load": "category"}
    assert "Category or code" in driven.report()


@pytest.mark.parametrize("kind", FITTING)
def test_no_control_goes_past_its_estimators_limits(kind, drive):
    for option in drive(kind).widget.form.options:
        if option.name in LIMITS and isinstance(option, Number):
            scale, (low, high) = 100 if isinstance(option, Percent) else 1, LIMITS[option.name]
            least, most = option.span()
            assert (option.zero or low * scale <= least) and most <= high * scale
