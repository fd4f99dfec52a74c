"""LogLearner."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import Table

from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.learners import LogLearner
from orangecontrib.anomaly.logs.estimators.control_limits import lasting_level
from orangecontrib.anomaly.logs.learner import ROW_ORDER
from tests.logs.synthetic import START, cpu, log_table
from tests.tables import SAMPLES


def listed(frame, model=None, **settings):
    """The kind, the first and last row, and the sentence of each incident."""
    table = log_table(frame)
    chart = (model or LogLearner(**settings)(table)).trace(table)
    return [
        (one.kind, *chart.log.rows_between(one.machine, one.start, one.end)[[0, -1]], str(one))
        for one in chart.incidents(1)
    ]


def kinds(frame, model=None, **settings):
    return [incident[0] for incident in listed(frame, model, **settings)]


def changed(frame, rows, values, column="CPU"):
    frame = frame.copy()
    frame.loc[rows, column] = values
    return frame


@pytest.mark.parametrize("memory", [0, 0.9, 0.98])
@pytest.mark.parametrize("days", [1, 4, 30])
def test_a_log_without_a_fault_has_no_incident(days, memory):
    assert listed(cpu(days, memory)) == []


def test_a_level_that_wanders_is_no_fault_but_a_jump_in_it_is():
    walks = np.random.default_rng(0).normal(size=(6, 2016)).cumsum(axis=1)
    assert [listed(cpu().assign(CPU=walk)) for walk in walks] == [[]] * 6
    assert kinds(changed(cpu().assign(CPU=walks[0]), 900, walks[0, 900] + 15)) == ["Spike"]


def test_a_long_fault_is_one_incident_that_ends_when_the_readings_recover():
    rows = range(700, 700 + 38 * 6)
    frame = changed(cpu(), rows, np.random.default_rng(1).normal(99, 0.3, len(rows)))
    ((kind, first, last, sentence),) = listed(frame)
    assert kind == "Shift"
    assert abs(first - rows[0]) <= 2 >= abs(last - rows[-1])
    assert sentence.startswith("CPU stayed near 99 for 38 hours; usually 2")


def test_each_kind_is_named():
    frame = changed(cpu(), 300, 75)
    frame = changed(frame, range(600, 630), frame.CPU[600])
    # A day that never gets busy.
    frame = changed(frame, range(1008, 1152), np.random.default_rng(1).normal(30, 1, 144))
    found = {kind: rest for kind, *rest in listed(frame.drop(range(1500, 1530)))}
    assert set(found) == {"Spike", "Stuck", "Rhythm", "Gap"}
    assert found["Spike"][:2] == [300, 300]
    assert found["Stuck"] == [600, 629, f"CPU was stuck at {frame.CPU[600]:g} for 5 hours"]
    assert found["Gap"] == [1499, 1500, "No readings for 5.2 hours; usually one every 10 minutes"]


def test_a_sentence_cites_no_range_that_holds_its_value():
    table = Table(str(SAMPLES / "machine.tab"))
    sentences = " ".join(map(str, LogLearner()(table).trace(table).incidents(0.7)))
    value = r"(?:to|near|was|averaged|reaching) ([\d.]+)"
    cited = re.findall(value + r"[^;T]*; (?:at that time )?usually ([\d.]+) to ([\d.]+)", sentences)
    assert len(cited) >= 5
    assert [one for one in cited if float(one[1]) <= float(one[0]) <= float(one[2])] == []
    assert "which is odd only with the readings around it" in sentences


@pytest.mark.parametrize("level", [0, -1])
def test_a_range_goes_below_zero_only_where_the_readings_do(level):
    frame = cpu().assign(CPU=level + np.random.default_rng(0).exponential(2, 2016).round(2))
    table = log_table(changed(frame, 900, 80))
    model = LogLearner()(table)
    (incident,), (reason,) = model.trace(table).incidents(1), model.explain(table)[900]
    assert f"usually {reason.range[0]:g} to {reason.range[1]:g}" in str(incident)
    assert reason.range[0] < 0 if level else reason.range[0] == 0
    assert reason.range[0] < reason.expected < 5


def test_spikes_on_a_trend_lie_within_the_overall_range():
    days, spikes = np.arange(700), [150, 260, 370, 480, 590]
    orders = 200 + 1.5 * days + np.random.default_rng(0).normal(0, 12, 700)
    orders[spikes] += [200, -200, 200, -200, -200]
    frame = pd.DataFrame({"day": pd.date_range(START, periods=700), "orders": orders.round()})
    assert sorted(found[:3] for found in listed(frame)) == [("Spike", at, at) for at in spikes]


def test_a_meter_is_judged_by_its_rises_and_may_start_again():
    rises, wrong = np.random.default_rng(0).uniform(2, 3, 700), [120, 250, 380, 500, 610]
    total = 5000 + rises.cumsum()
    total[wrong] += [300, -300, 300, -300, 300]
    total[660:] -= total[659]
    frame = pd.DataFrame({"time": START + pd.to_timedelta(range(700), "h"), "kWh": total.round()})
    found = listed(frame)
    assert sorted(first for _, first, _, _ in found) == wrong
    assert found[0][3].startswith("The rise of kWh per hour")


def test_a_column_that_leaves_the_others_is_found_within_its_range():
    frame, rng = cpu(), np.random.default_rng(2)
    frame["CPU"] = 40 + rng.normal(0, 5, len(frame))
    frame["heat"] = 2 * frame.CPU + rng.normal(0, 0.5, len(frame))
    ((_, first, last, sentence),) = listed(
        changed(frame, range(900, 904), 160 - frame.heat[900:904], "heat")
    )
    assert 899 <= first <= last <= 904
    assert "the other columns suggest" in sentence


def test_nights_and_weekends_without_readings_or_change_are_no_faults():
    frame = cpu(28)
    is_open = frame.taken.dt.hour.between(8, 17) & (frame.taken.dt.weekday < 5)
    assert listed(frame[is_open]) == []
    assert listed(frame.assign(CPU=frame.CPU * is_open)) == []
    assert kinds(frame[is_open].drop(range(1350, 1390))) == ["Gap"]


def test_a_sensor_that_falls_silent_is_named():
    frame = cpu().assign(heat=cpu(seed=1).CPU)
    for rows in (range(500, 560), range(1900, len(frame))):
        ((kind, _, _, sentence),) = listed(changed(frame, rows, np.nan, "heat"))
        assert (kind, sentence[:19]) == ("Gap", "No readings of heat")


def test_uneven_repeated_blank_and_unsorted_rows_change_nothing_else():
    frame, rng = changed(cpu(), 300, 75), np.random.default_rng(0)
    frame["taken"] += pd.to_timedelta(rng.integers(-200, 200, len(frame)), "s")
    frame = changed(frame, rng.choice(range(400, 2000), 80), np.nan)
    frame = pd.concat([frame, frame[1000:1020].assign(CPU=lambda part: part.CPU + 1)])
    frame.iloc[5, 0] = pd.NaT
    table, order = log_table(frame), rng.permutation(len(frame))
    assert [found[:3] for found in listed(frame)] == [("Spike", 300, 300)]
    scores = LogLearner()(table).score(table)
    np.testing.assert_array_equal(LogLearner()(table[order]).score(table[order]), scores[order])
    assert np.isnan(scores[5])


def two_machines(names=("north", "south"), seed=0):
    one, other = cpu(seed=seed), cpu(seed=seed + 1, start=START + pd.Timedelta(seconds=1))
    other = changed(other.assign(CPU=other.CPU + 30), 300, 40)
    return pd.concat([one.assign(site=names[0]), other.assign(site=names[1])]).sort_values("taken")


@pytest.mark.parametrize("names", [("north", "south"), (1, 2)])
def test_machines_that_log_a_second_apart_are_split(names):
    table = log_table(two_machines(names))
    (incident,) = LogLearner()(table).incidents(table)
    assert (incident["site"].value, incident["Kind"].value) == (str(names[1]), "Spike")


def test_a_status_or_a_weekday_is_no_machine():
    frame = cpu()
    frame["status"] = np.random.default_rng(0).choice(["idle", "busy"], len(frame))
    assert LogLearner()(log_table(frame)).reader.by == ()
    daily = cpu(300)[::144].assign(weekday=lambda days: days.taken.dt.day_name())
    assert LogLearner()(log_table(daily)).reader.by == ()


def test_a_saved_model_watches_next_week_and_holds_no_names():
    table = log_table(two_machines((70311, 80422)))
    stored = pickle.dumps(LogLearner()(table))
    assert b"70311" not in stored
    model, later = pickle.loads(stored), START + pd.Timedelta(days=14)
    np.testing.assert_array_equal(model.score(table), LogLearner()(table).score(table))
    week = cpu(7, seed=5, start=later).assign(site=70311)
    other = cpu(7, seed=6, start=later).assign(site=80422, CPU=lambda part: part.CPU + 30)
    assert listed(pd.concat([week, other]), model) == []
    # Alone, a log that is wrong all week would look normal.
    assert kinds(pd.concat([week.assign(CPU=week.CPU + 25), other]), model) == ["Shift"]
    assert "own readings: 3" in model.score_with_notes(log_table(week.assign(site=3)))[1][0]


def test_a_stretch_marked_as_normal_is_no_incident_and_hides_no_other():
    frame = changed(changed(cpu(), range(300, 320), range(80, 100)), 900, 70)
    start, end = (frame.taken[at].timestamp() for at in (295, 325))
    assert sorted(kinds(frame)) == ["Shift", "Spike"]
    assert kinds(frame, normal_stretches=[("", start, end)]) == ["Spike"]
    table = log_table(frame)
    assert len(LogLearner(known_normal=table[295:326])(table).incidents(table)) == 1


def test_known_normal_readings_say_what_is_usual_when_most_are_not():
    frame = cpu()
    table = log_table(changed(frame, range(600, len(frame)), frame.CPU[600:] + 20))
    (incident,) = LogLearner(known_normal=table[:580])(table).incidents(table)
    assert incident["Start"].value == pytest.approx(frame.taken[600].timestamp(), abs=1200)


def test_it_never_goes_by_row_order_unasked():
    frame = changed(cpu(), 300, 75)[["CPU"]]
    with pytest.raises(DataError, match=r"No column of times.*row order"):
        listed(frame)
    assert [found[:3] for found in listed(frame, time=ROW_ORDER)] == [("Spike", 300, 300)]


def test_times_may_be_seconds_since_1970_or_a_date_and_a_time_of_day():
    frame = changed(cpu(), 300, 75)
    apart = frame.assign(taken=frame.taken.dt.normalize(), at=frame.taken.dt.strftime("%H:%M"))
    counted = frame[["CPU"]].assign(timestamp=[moment.timestamp() for moment in frame.taken])
    assert listed(apart) == listed(counted) == listed(frame)


def test_a_conversion_in_slices_gives_no_scores():
    table = log_table(cpu())
    scored = LogLearner()(table).annotate(table)
    assert not np.isnan(scored.get_column("Outlier score")).any()
    assert np.isnan(table.transform(scored.domain).get_column("Outlier score")).all()


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (cpu()[:5], "at least 10 readings"),
        (cpu().assign(CPU="busy"), "no readings to judge"),
        (cpu().assign(CPU=np.nan), "no readings to judge"),
    ],
)
def test_what_is_no_log_gets_a_message(frame, message):
    with pytest.raises(DataError, match=message):
        listed(frame)


def test_forty_rows_constants_and_extremes():
    frame = cpu()[:40]
    assert listed(frame) == listed(frame.assign(CPU=5.0)) == []
    assert kinds(changed(frame.assign(CPU=5.0), 20, 6)) == ["Spike"]
    assert [found[:3] for found in listed(changed(cpu(), 300, np.inf))] == [("Spike", 300, 300)]


@given(st.lists(st.floats(-5, 5), min_size=12, max_size=40), st.sampled_from([2, 4]))
def test_a_lasting_level_is_the_smaller_of_two_means_that_agree(values, window):
    levels = lasting_level(np.array(values), window)
    for at in range(window, len(values) - window):
        before, after = np.mean(values[at - window + 1 : at + 1]), np.mean(values[at : at + window])
        assert levels[at] == pytest.approx(np.median([before, after, 0]), abs=1e-9)
