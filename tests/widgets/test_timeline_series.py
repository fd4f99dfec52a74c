"""Incident Timeline on months, wear and events, and the controls that give the last word."""

import ast
from datetime import datetime
from html import unescape

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.tables import read
from tests.widgets.kinds import OWIncidentTimeline


@pytest.fixture
def opened(tmp_path):
    return lambda frame: read(tmp_path, frame.to_csv(index=False))


@pytest.fixture
def workbook(tmp_path, qtbot):
    def saved(driven):
        with qtbot.waitSignal(driven.wait().workbook.saved):
            driven.widget.workbook.save(tmp_path / "incidents.xlsx")
        return openpyxl.load_workbook(tmp_path / "incidents.xlsx")

    return saved


def months(years=8):
    steps = np.arange(12 * years)
    sales = (
        500 + 150 * np.sin(np.pi * steps / 6) + np.random.default_rng(0).normal(0, 8, len(steps))
    )
    sales[15] = 400
    dates = pd.date_range("2010-01-01", periods=len(steps), freq="MS")
    return pd.DataFrame({"month": dates, "sales": sales.round()})


def pumps(worn="B", names="ABC", climb=2):
    hours, rng = pd.date_range("2025-03-03", periods=200, freq="h"), np.random.default_rng(0)
    frames = []
    for name in names:
        level = 2 + climb * (name in worn) * np.linspace(0, 1, len(hours))
        vibration = rng.normal(level, 0.08).round(3)
        frames.append(pd.DataFrame({"when": hours, "pump": name, "vibration": vibration}))
    return pd.concat(frames).sort_values(["when", "pump"])


def found(driven, *names):
    return [tuple(str(row[name]) for name in names) for row in driven["Incidents"]]


def test_monthly_figures_are_dated_and_timed_in_months(drive, opened, workbook):
    driven = drive(OWIncidentTimeline, opened(months()))
    assert "a reading every month" in driven.summary and "yearly rhythm" in driven.summary
    rows = driven.widget.panel.view.rows
    assert [rows.index(0, at).data() for at in (1, 2)] == ["Apr 2011"] * 2
    assert "Apr 2011" in driven.report()
    book = workbook(driven)
    titles, first, *_ = book["Incidents"].rows
    cells = {title.value: cell for title, cell in zip(titles, first, strict=True)}
    assert (cells["Start"].value, cells["Start"].number_format) == (
        datetime(2011, 4, 1),
        "mmm yyyy",
    )
    assert cells["Duration (months)"].value == 1
    assert len(book["Charts"]._charts) == len(driven["Incidents"])
    points = [row for row in book["Chart data"].values if row[0] == "Incident 1: sales"]
    assert [row[2] for row in points] == months().sales.tolist()
    ((_, month, _, low, _, marked, *_),) = (row for row in points if row[5])
    assert (month, marked) == (datetime(2011, 4, 1), 400) and low > 400
    assert "yearly" not in driven.pick("rhythm", "None").summary
    assert ("2011-04-01",) not in found(driven, "Start")


def test_too_few_years_are_said(drive, opened):
    driven = drive(OWIncidentTimeline, opened(months()[:20]))
    assert "Too few years to tell the seasons" in driven.summary


def test_the_plot_opens_on_the_worn_pump_whose_trend_is_named(drive, opened):
    driven = drive(OWIncidentTimeline, opened(pumps()))
    assert found(driven, "pump", "Kind") == [("B", "Drift")]
    assert "Trends: 'vibration' of B from 2 to 4 (a Drift)." in driven.summary
    assert driven.widget.panel.machine_box.currentText() == "B"
    panel = driven.send("Data", opened(pumps("C"))).wait().panel
    assert panel.machine_box.currentText() == "C"
    panel.machine_box.activated.emit(0)
    assert driven.set(sensitivity=55).wait().panel.machine_box.currentText() == "A"
    assert found(driven.pick("trend", "Is normal"), "Kind") == []


def test_every_trend_is_in_the_report_and_the_workbook(drive, opened, workbook):
    driven = drive(OWIncidentTimeline, opened(pumps("ABCDEFG", "ABCDEFG")))
    assert "and 2 more" in driven.summary and "of G" not in driven.summary
    book = workbook(driven)
    assert "'vibration' of G from" in dict(book["Summary"].values)["All trends"]
    assert "'vibration' of G from" in unescape(driven.report())
    assert len(book["Charts"]._charts) == 1


def test_limits_are_typed_drawn_saved_and_cleared(drive, opened):
    frame = pumps("", "A")
    driven = drive(OWIncidentTimeline, opened(frame))
    editor, highest = driven.wait().controls.limits, frame.vibration.max()

    def typed(text):
        editor.edits[1].setText(text)
        editor.edits[1].editingFinished.emit()
        return driven

    limit = round(highest - 0.0005, 4)
    ((kind, reason),) = found(typed(str(limit)), "Kind", "Main reason")
    assert (kind, reason) == ("Limit", f"vibration was {highest}, above its limit of {limit}")
    assert driven.widget.plot.curves[0].lines == (limit,)
    settings = ast.literal_eval(repr(driven.settings()))
    assert found(drive(OWIncidentTimeline, driven.widget.data, **settings), "Kind") == [("Limit",)]
    assert "'high' of 'vibration' is not clear" in typed("high").messages("Error")
    assert found(typed(""), "Kind") == [] and driven.widget.limits == {}


def test_events_are_shown_as_their_counts(drive, opened, workbook):
    rng = np.random.default_rng(0)
    seconds = np.r_[rng.uniform(0, 4 * 86_400, 1000), rng.uniform(50 * 3600, 50.3 * 3600, 150)]
    times = pd.Timestamp("2025-02-03") + pd.to_timedelta(np.sort(seconds).round(), "s")
    driven = drive(OWIncidentTimeline, opened(pd.DataFrame({"time": times})))
    burst = np.count_nonzero(seconds.round() // 3600 == 50)
    assert "a row is an event" in driven.summary
    ((reason,),) = found(driven, "Main reason")
    assert reason.startswith(f"The number of rows per hour jumped to {burst};")
    (curve,) = driven.widget.plot.curves
    assert (curve.name, curve.y.sum(), len(curve.y)) == ("The number of rows per hour", 1150, 96)
    driven.widget.panel.view.selectRow(0)
    assert len(driven["Selected Data"]) == burst
    assert [row[5] for row in workbook(driven)["Chart data"].values if row[5]] == [
        "Incident",
        burst,
    ]
    driven.widget.panel.mark_button.click()
    assert found(driven, "Kind") == []
    assert "no readings" in driven.pick("events", "A reading").messages("Error")
