import numpy as np
import pandas as pd
import pytest
from AnyQt.QtCore import QPointF, Qt
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly.findings.score_sources import by_column
from orangecontrib.anomaly.learners import AutoDetectorLearner
from orangecontrib.anomaly.logs.log import Clock, Log
from orangecontrib.anomaly.logs.merged_flags import ScoredLog
from orangecontrib.anomaly.widgets.logs.thinning import TimeCurve, band_outline, envelope
from tests.tables import read, to_table
from tests.widgets.kinds import OWIncidentTimeline

# Readings come every five minutes. One incident has a lull, and one is a single spike.
FAULTS = {**dict.fromkeys([*range(100, 110), *range(114, 120)], 9), 400: 14, 700: -8, 701: -8}


def log():
    heat = np.random.default_rng(0).normal(size=1000)
    heat[list(FAULTS)] = list(FAULTS.values())
    times = pd.date_range("2025-03-01", periods=1000, freq="5min")
    return pd.DataFrame({"when": times, "heat": heat.round(2)})


@pytest.fixture
def timeline(drive, tmp_path):
    def opened(frame, **settings):
        table = read(tmp_path, frame.to_csv(index=False))
        learner = AutoDetectorLearner(len(FAULTS) / 1000, use_columns={"site": False})
        return drive(OWIncidentTimeline, learner(table).annotate(table), **settings)

    return opened


def lines(driven, *names):
    return [tuple(str(row[name]) for name in names) for row in driven["Incidents"]]


def counts(driven):
    return driven["Incidents"].get_column("Flagged rows").tolist()


@pytest.mark.parametrize("order", [slice(None), np.random.default_rng(0).permutation(1000)])
def test_flags_merge_into_ranked_incidents_in_any_order_of_rows(timeline, order):
    driven = timeline(log().iloc[order])
    first, *others = lines(driven, "Start", "End", "Flagged rows", "Main reason")
    assert first[:3] == ("2025-03-01 08:20:00", "2025-03-01 09:55:00", "16")
    assert first[3].startswith("High heat: 9 ")
    assert sorted(line[2] for line in others) == ["1", "2"]
    assert "50 minutes apart" in driven.summary


def test_the_gap_and_the_shortest_length(timeline):
    driven = timeline(log())
    assert sorted(counts(driven.set(gap=20.0))) == [1, 2, 6, 10]
    assert sorted(counts(driven.set(gap=25.0, shortest=10.0))) == [2, 16]
    assert "too short: 1" in driven.summary
    assert counts(driven.set(gap=2.0, shortest=0.0, unit="days")) == [19]
    assert counts(driven.set(shortest=99.0)) == []
    driven.pick("time", "Row order").set(gap=4.0, shortest=7.0)
    assert lines(driven, "Start", "End") == [("101", "110")]


def test_blank_and_repeated_times(timeline):
    frame = log()
    frame["when"] = frame.when.dt.floor("10min").mask(frame.index.isin([5, 400]))
    driven = timeline(frame)
    assert counts(driven) == [16, 2]
    assert "in no incident: 2, of which 1 are flagged" in driven.messages("Warning")
    assert "Not checked: rows without a readable time (2)" in driven.summary


def test_each_site_has_its_own_incidents(timeline):
    driven = timeline(log().assign(site=np.resize(["North", "south", "NORTH", None], 1000)))
    found = lines(driven.pick("split", "site"), "site", "Flagged rows")
    assert {(site.lower(), count) for site, count in found[:3]} == {
        ("north", "8"),
        ("south", "4"),
        ("(blank)", "4"),
    }
    driven.widget.panel.view.selectRow(1)
    assert driven.widget.panel.machine_box.currentText() == found[1][0]
    assert len(driven["Selected Data"]) in (4, 5)


def test_a_selection_zooms_is_sent_and_is_saved(timeline, qtbot):
    driven = timeline(log())
    widget = driven.wait()
    widget.show()
    assert driven["Selected Data"] is None
    widget.panel.view.selectRow(0)
    assert driven["Selected Data"].ids.tolist() == widget.data.ids[100:120].tolist()
    ranges = [panel.viewRange()[0] for panel in widget.plot.panels]
    assert len(ranges) == 2 and ranges[0] == ranges[1]
    assert np.ptp(ranges[0]) < 300 * 300
    assert len(timeline(log(), **driven.settings())["Selected Data"]) == 20

    widget.plot.reset_zoom()
    qtbot.wait(50)
    spike = QPointF(widget.data.get_column("when")[400], 1)
    place = widget.plot.mapFromScene(widget.plot.panels[1].getViewBox().mapViewToScene(spike))
    qtbot.mouseClick(widget.plot.viewport(), Qt.LeftButton, pos=place)
    assert driven["Selected Data"].ids.tolist() == [widget.data.ids[400]]


@pytest.mark.parametrize("year", [1950, 2025])
def test_a_months_name_stands_on_its_first_day(timeline, year):
    days = pd.date_range(f"{year}-01-17", periods=1000, freq="90min")
    plot = timeline(log().assign(when=days)).wait().plot
    plot.grab()
    axis = plot.panels[-1].getAxis("bottom")
    (_, months), (_, others) = axis.tickValues(*axis.range, 900)
    starts = pd.date_range(f"{year}-02-01", periods=2, freq="MS")
    assert list(pd.to_datetime(months, unit="s")) == list(starts)
    assert np.abs(np.subtract.outer(months, others)).min() > 24 * 3600


def test_what_is_missing_is_named(timeline):
    assert "choose the row order" in timeline(log()[["heat"]]).messages("Error")
    assert "no column 'gone'" in timeline(log(), split="gone").messages("Error")
    worded = timeline(log().assign(site=np.resize(["soon", "later"], 1000)), time="site")
    assert "should hold times" in worded.messages("Error")


@given(st.lists(st.tuples(st.integers(0, 60), st.booleans()), min_size=1), st.integers(0, 9))
def test_incidents_are_the_runs_that_a_plain_loop_finds(readings, gap):
    times, flags = map(np.array, zip(*readings, strict=True))
    frame = pd.DataFrame(
        {"at": times, "Outlier score": 1.0 * flags, "Outlier": np.where(flags, "Yes", "No")}
    )
    table, runs = to_table(frame), []
    for time in sorted(times[flags]):
        runs += [[]] if not runs or time - runs[-1][-1] > gap else []
        runs[-1].append(time)
    ordered = Log.of(table, Clock.of(table, [table.domain["at"]]), [])
    found = ScoredLog(ordered, by_column(table, "Outlier score", False), flags).merged(gap, 0)
    expected = [(run[0], run[-1], len(run)) for run in runs]
    assert sorted((one.start, one.end, one.flagged) for one in found.incidents) == expected


@given(st.integers(0, 49_999))
def test_thinning_loses_no_spike(place):
    x, y = np.arange(50_000.0), np.zeros(50_000)
    y[place] = 1
    shown_x, shown_y = envelope(x, y, 0, 50_000)
    assert len(shown_x) < 2_100
    assert abs(shown_x[shown_y.argmax()] - place) <= 51


@pytest.mark.parametrize(
    ("form", "start"),
    [
        ("%b %d, %Y %I:%M %p", "2025-03-01 08:20:00"),
        ("%Y%m%d%H%M%S", "2025-03-01 08:20:00"),
        ("%Y-%m-%dT%H:%M:%S+09:00", "2025-03-01 08:20:00+0900"),
        ("%Y-%m-%d %H:%M:%S+1000", "2025-03-01 08:20:00+1000"),
    ],
)
def test_times_are_found_in_any_spelling_and_keep_their_zone(timeline, form, start):
    driven = timeline(log().assign(when=log()["when"].dt.strftime(form)))
    assert lines(driven, "Start")[0] == (start,)
    assert "50 minutes apart" in driven.summary
    assert not driven.widget.is_order_in_doubt()


def test_an_incident_spans_the_end_of_summer_time(timeline):
    times = pd.date_range("2025-10-25 18:00", periods=1000, freq="5min", tz="Europe/Zurich")
    driven = timeline(log().assign(when=[time.isoformat() for time in times]))
    expected = "2025-10-26 02:20:00+0200", "2025-10-26 02:55:00+0100", "16"
    assert lines(driven, "Start", "End", "Flagged rows")[0] == expected


def test_a_doubtful_order_is_said_and_can_be_chosen(timeline):
    driven = timeline(log().assign(when=log()["when"].dt.strftime("%m/%d/%Y %H:%M")))
    assert driven.wait().is_order_in_doubt()
    assert "read with the month first" in driven.messages("Warning")
    assert lines(driven, "Start")[0] == ("2025-03-01 08:20:00",)
    assert lines(driven.set(date_order="day first"), "Start")[0] == ("2025-01-03 08:20:00",)
    assert not driven.messages("Warning")


def test_excel_serials_are_named(timeline):
    driven = timeline(log()[["heat"]].assign(date=45_718 + np.arange(1000) / 288))
    assert "Excel's numbers for dates" in driven.messages("Error")
    assert "Excel's numbers for dates" in driven.pick("time", "Row order").messages("Warning")


def test_a_first_release_workflow_keeps_the_row_order_and_one_machine(timeline):
    stored = {"__version__": 1, "auto_apply": True, "time": "", "split": ""}
    driven = timeline(log()[["heat"]], **stored)
    assert lines(driven, "Start", "End")[0] == ("101", "120")
    assert "the row order" in driven.summary
    assert lines(timeline(log()[["heat"]], **driven.settings()), "Start")[0] == ("101",)
    assert "Machines: one" in timeline(two_sites(), **stored).summary


def two_sites():
    north = log()[:500].assign(site="North")
    south = log()[500:].assign(site="South", when=north.when.to_numpy() + np.timedelta64(1, "s"))
    return pd.concat([north, south]).sort_values("when")


def test_machines_that_log_a_second_apart_are_split(timeline):
    driven = timeline(two_sites())
    assert "50 minutes apart" in driven.summary
    assert sorted(lines(driven, "site", "Flagged rows")) == [
        ("North", "1"),
        ("North", "16"),
        ("South", "2"),
    ]


@given(st.integers(1, 49_998), st.sampled_from([300, 50_000]))
def test_neither_line_nor_band_bridges_a_gap(place, size):
    x, place = np.arange(float(size)), place % (size - 2) + 1
    x[place:] += size / 10
    curve, middle = (
        TimeCurve.of("", x, np.ones(size), np.array([0 * x, 0 * x + 2])),
        place + size / 20,
    )
    across, up = envelope(curve.x, curve.y, x[0], x[-1])
    is_line = ~np.isnan(up[:-1] + up[1:])
    assert not (is_line & (across[:-1] < middle) & (across[1:] > middle)).any()
    across, _, is_joined = band_outline(curve.x, curve.band, x[0], x[-1])
    assert np.count_nonzero(~is_joined) == 2
    assert np.abs(np.diff(across))[is_joined[:-1]].max() < size / 20
