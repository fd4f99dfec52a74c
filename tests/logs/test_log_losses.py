"""Logs that lack something: a machine, a sensor, a reading, a time or an hour."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.learners import LogLearner
from orangecontrib.anomaly.logs.learner import ROW_ORDER
from orangecontrib.anomaly.logs.log import Clock
from orangecontrib.anomaly.logs.scorer import LogScorer
from orangecontrib.anomaly.logs.summary import found_text
from tests.logs.synthetic import START, log_table
from tests.tables import to_table

STEPS, PUMPS = 96, ["P1", "P2", "P3"]
# The row of P2's spike in heat.
SPIKE = 3 * 60 + 1


def pumps(start=START, spike=False):
    """Two days of readings, one each half hour."""
    rng, times = np.random.default_rng(start.day), pd.date_range(start, periods=STEPS, freq="30min")
    frame = pd.DataFrame({"taken": times.repeat(3), "pump": PUMPS * STEPS})
    frame["heat"] = (np.tile([60, 70, 50], STEPS) + rng.uniform(-1, 1, 3 * STEPS)).round(2)
    frame["shake"] = rng.uniform(2, 3, 3 * STEPS).round(3)
    frame.loc[SPIKE, "heat"] += 30 * spike
    return frame


def later(spike=False):
    return pumps(START + pd.Timedelta(days=7), spike)


def table_of(frame):
    """Readings with a word among them are text, as Orange reads them."""
    frame = frame.assign(taken=frame.taken.astype(str)).reset_index(drop=True)
    texts = [name for name in ("taken", "heat", "shake") if frame[name].dtype.kind != "f"]
    return to_table(frame.astype(dict.fromkeys(texts, str)), metas=texts)


def spoilt(frame, rows, column, value):
    frame = frame.astype({column: object}) if isinstance(value, str) else frame.copy()
    frame.loc[rows, column] = value
    return frame


def charted(frame, model=None):
    table = table_of(frame)
    return (model or LogLearner()(table)).trace(table)


def found(frame, model=None):
    return [(one.kind, one.machine_name) for one in charted(frame, model).incidents(1)]


@pytest.fixture(scope="module")
def model():
    return LogLearner()(table_of(pumps()))


@pytest.fixture(scope="module")
def saved(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("last", [40, 5])
def test_a_machine_that_falls_silent_is_a_gap_to_the_end(last):
    frame = pumps()
    (gap,) = charted(frame[(frame.pump != "P2") | (frame.index <= 3 * last + 1)]).incidents(1)
    assert (gap.kind, gap.machine_name) == ("Gap", "P2")
    assert [gap.start, gap.end] == [frame.taken.iloc[at].timestamp() for at in (3 * last, -1)]


def test_silence_changes_no_score(saved):
    frame = later()
    kept = ((frame.pump != "P2") | (frame.index < 120)).to_numpy()
    alone = saved.score(table_of(frame[kept & (frame.pump == "P2")]))
    np.testing.assert_array_equal(saved.score(table_of(frame[kept]))[1:120:3], alone)


def test_blank_rows_and_then_none_are_one_gap():
    frame = spoilt(pumps(), range(91, 3 * STEPS, 3), ["heat", "shake"], np.nan)
    (gap,) = charted(frame[(frame.pump != "P2") | (frame.index < 200)]).incidents(1)
    assert gap.end == frame.taken.iloc[-1].timestamp()


def test_a_late_start_is_a_gap_only_for_a_machine_that_the_model_knows(saved):
    frame = later().query("pump != 'P2' or index > 120")
    assert found(frame, saved) == [("Gap", "P2")]
    assert found(frame) == []
    assert charted(frame).omissions.late == (("P2", ""),)


def test_a_mistyped_year_or_stacked_rows_silence_nobody():
    frame = spoilt(pumps(), 30, "taken", START + pd.DateOffset(years=27))
    assert {name for _, name in found(frame)} == {"P1"}
    table = to_table(pumps().sort_values("pump", kind="stable").drop(columns="taken"))
    assert len(LogLearner(ROW_ORDER, by="pump")(table).incidents(table)) == 0


def test_with_a_model_an_absent_machine_and_a_blank_sensor_are_gaps(model, saved):
    frame = later().query("pump != 'P2'")
    assert found(frame, model) == [("Gap", "P2")]
    (gap,) = charted(frame, saved).incidents(1)
    assert str(gap) == "No readings for 48 hours: the machine is not in this log"
    assert found(frame, saved.with_normal_stretches([(gap.machine_name, gap.start, gap.end)])) == []
    for nothing in (np.nan, "Bad"):
        (gap,) = charted(spoilt(later(), later().pump == "P3", "heat", nothing), saved).incidents(1)
        assert (gap.machine_name, str(gap)[:32]) == ("P3", "No readings of heat for 48 hours")


def test_an_empty_week_is_not_a_good_one(saved):
    frame = later().assign(heat=np.nan, shake=np.nan)
    assert sorted(found(frame, saved)) == [("Gap", pump) for pump in PUMPS]
    assert found_text(charted(frame, saved), []).startswith("No reading could be checked")
    with pytest.raises(DataError, match="nothing was checked"):
        saved.incidents(table_of(frame)[:0])


@pytest.mark.parametrize(
    ("word", "row"), [("Bad", 0), ("I/O Timeout", 30), ("6O.1", 30), ("-", 30)]
)
def test_a_stray_word_is_one_missing_reading(word, row, saved):
    worded, blank = (table_of(spoilt(later(True), row, "heat", one)) for one in (word, np.nan))
    fresh = LogLearner()(worded)
    np.testing.assert_array_equal(fresh.score(worded), LogLearner()(blank).score(blank))
    np.testing.assert_array_equal(saved.score(worded), saved.score(blank))
    np.testing.assert_array_equal(saved(saved.data_to_model_domain(worded)), saved(blank))
    assert fresh.trace(worded).omissions.unreadable == {"heat": 1}
    assert "1 in 'heat'" in saved.incidents(worded).attributes["Not checked"]


def test_decimal_commas_survive_a_stray_word_and_units_are_still_refused(saved):
    frame = later(True).assign(heat=lambda f: f.heat.astype(str).str.replace(".", ",", regex=False))
    frame = spoilt(frame, 30, "heat", "-")
    assert found(frame) == found(frame, saved) == [("Spike", "P2")]
    with pytest.raises(DataError, match="'heat' should hold numbers"):
        found(later().assign(heat=lambda f: f.heat.astype(str) + " F"), saved)


def test_a_word_among_numbered_machines_is_a_name():
    names = np.array([*map(str, range(11, 23)), "spare"])
    times = pd.date_range(START, periods=20, freq="30min").repeat(13)
    heat = np.random.default_rng(0).uniform(size=260)
    table = log_table(pd.DataFrame({"taken": times, "pump": np.tile(names, 20), "heat": heat}))
    assert LogLearner()(table).trace(table).log.machines == list(names)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    st.sampled_from(["taken", "pump", "heat"]),
    st.sampled_from(["cell", "stretch", "machine", "column"]),
    st.sampled_from(["", "Bad", "-", "9999-12-31", "drop the rows"]),
    st.booleans(),
)
def test_the_finding_stays_or_the_headline_names_what_was_lost(
    saved, column, extent, value, with_model
):
    frame = later(spike=True)
    rows = {
        "cell": [SPIKE],
        "stretch": range(1, SPIKE + 1, 3),
        "machine": range(1, len(frame), 3),
        "column": frame.index,
    }[extent]
    if value == "drop the rows":
        # Nothing can tell of a single row, or of a machine, that was never there.
        frame = frame.drop(range(SPIKE - 60, len(frame), 3))
    else:
        frame = spoilt(frame.astype({"taken": str}), rows, column, value)
    try:
        chart = charted(frame, saved if with_model else None)
    except DataError as refusal:
        assert "time" in str(refusal) or f"'{column}'" in str(refusal)
        return
    incidents = chart.incidents(1)
    headline = found_text(chart, incidents)
    stays = any(one.start <= later().taken[SPIKE].timestamp() <= one.end for one in incidents)
    names = {
        "taken": ["without a readable time"],
        "pump": ["'pump'", "'P2'", f"'{value or '(blank)'}'"],
        "heat": ["'heat'"],
    }[column]
    assert stays or any(name in headline.partition("Not checked")[2] for name in names), headline


def local_log(zone, day, pace, with_offset=False):
    """A smooth reading and a meter, around a change of the clock."""
    start = pd.Timestamp(day, tz=zone) - 150 * pd.Timedelta(pace)
    times, rng = pd.date_range(start, periods=450, freq=pace), np.random.default_rng(0)
    level = 50 + 9 * np.cos(np.arange(450) / 71) + rng.uniform(-0.1, 0.1, 450)
    taken = [at.isoformat() for at in (times if with_offset else times.tz_localize(None))]
    meter = rng.uniform(20, 22, 450).cumsum().round(1)
    return pd.DataFrame({"taken": taken, "level": level.round(2), "kWh": meter})


@pytest.mark.parametrize(
    ("zone", "day", "pace", "with_offset"),
    [
        ("Europe/Zurich", "2025-03-30", "5min", False),
        ("Europe/Zurich", "2025-03-30", "5min", True),
        ("America/Chicago", "2024-03-10", "1min", False),
        ("Australia/Sydney", "2025-10-05", "60min", False),
        ("Europe/Zurich", "2025-10-26", "5min", False),
        ("Europe/Zurich", "2025-10-26", "5min", True),
        ("America/Chicago", "2024-11-03", "1min", False),
        ("Europe/London", "2025-10-26", "60min", False),
    ],
)
def test_a_change_of_the_clock_is_no_incident(zone, day, pace, with_offset):
    frame = local_log(zone, day, pace, with_offset).sample(frac=1, random_state=0)
    table = to_table(frame, metas=["taken"])
    chart = LogLearner()(table).trace(table)
    assert list(map(str, chart.incidents(1))) == []
    assert ("summer time" in "".join(chart.notes())) != with_offset


def test_faults_beside_a_change_of_the_clock_are_found():
    autumn = local_log("Europe/Zurich", "2025-10-26", "5min")
    autumn.loc[190, "level"] += 20
    ordinary = local_log("Europe/Zurich", "2025-03-23", "5min").drop(range(174, 186))
    for frame, expected in ((autumn, "Spike"), (ordinary, "Gap")):
        table = to_table(frame, metas=["taken"])
        assert [row["Kind"].value for row in LogLearner()(table).incidents(table)] == [expected]


def test_an_earlier_model_keeps_its_score_after_the_skipped_hour():
    table = to_table(local_log("Europe/Zurich", "2025-03-30", "5min"), metas=["taken"])
    scorer = LogLearner()(table).pipeline.scorers[0]
    assert isinstance(scorer, LogScorer)
    earlier = replace(scorer, reader=replace(scorer.reader, follows_summer_time=False))
    assert earlier.trace(table).scores[174] == pytest.approx((65 / 50) ** 0.1)


@pytest.mark.parametrize("text", ["3025-03-01 08:20:00+0900", "1950-03-01 08:20:00", "2025-03-01"])
def test_a_clock_shows_any_year(text):
    table = to_table(pd.DataFrame({"taken": [text]}), metas=["taken"])
    clock = Clock.of(table, [table.domain["taken"]])
    assert clock.text(clock.instants[0]) == text
