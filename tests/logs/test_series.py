"""Seasons, uneven noise, steps, events, wear and the user's settings."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist

from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.learners import LogLearner
from orangecontrib.anomaly.logs.chart import COUNTED
from orangecontrib.anomaly.logs.estimators.control_limits import LONG_WINDOW
from orangecontrib.anomaly.logs.estimators.events import counted
from orangecontrib.anomaly.logs.estimators.series import Series
from orangecontrib.anomaly.logs.estimators.shapes import STRIDE, nearest_window
from tests.logs.synthetic import START, cpu, log_table


def figures(pace, values, start="2021-01-01"):
    times = pd.date_range(start, periods=len(values), freq=pd.tseries.frequencies.to_offset(pace))
    return pd.DataFrame({"when": times, "value": np.round(values, 4)})


def noise(count, size=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, size, count)


def charted(frame, model=None, **arguments):
    table = log_table(frame)
    return (model or LogLearner(**arguments)(table)).trace(table)


def spans(chart):
    return [(one.kind, one.places.start, one.places.stop) for one in chart.incidents(1)]


def traits(chart, machine=0):
    return chart.machines[machine].baseline.columns[0].traits


def saved(frame, **arguments):
    return pickle.loads(pickle.dumps(LogLearner(**arguments)(log_table(frame))))


def seasonal(count, a_year):
    steps = np.arange(count) / a_year
    return 100 * np.exp(0.1 * steps + 0.25 * np.sin(2 * np.pi * steps) + noise(count, 0.02))


@pytest.mark.parametrize(
    ("pace", "a_year", "years"), [("MS", 12, 3), ("MS", 12, 12), ("QS", 4, 10), ("W", 52.18, 4)]
)
def test_a_peak_that_fails_is_found_within_the_usual_range(pace, a_year, years):
    values, at = seasonal(int(a_year * years), a_year), round(1.25 * a_year)
    assert spans(charted(figures(pace, values))) == []
    normal, values[at] = values[at], 0.7 * values[at]
    chart = charted(figures(pace, values))
    assert spans(chart) == [("Spike", at, at + 1)]
    assert chart.incidents(1)[0].expected == pytest.approx(normal, rel=0.07)
    assert traits(chart).rhythms == ("yearly",)
    assert traits(chart).trend[1] > traits(chart).trend[0]


def test_a_saved_model_expects_next_years_seasons():
    values = seasonal(96, 12)
    model = saved(figures("MS", values[:84]))
    values[87] *= 0.6
    assert spans(charted(figures("MS", values), model)) == [("Spike", 87, 88)]


def test_too_few_years_are_named_and_the_user_may_overrule():
    frame = figures("MS", seasonal(24, 12))
    assert "too few years" in charted(frame).notes()[0]
    assert charted(frame, rhythm="none").notes() == []
    assert traits(charted(frame, rhythm="yearly")).rhythms == ("yearly",)


def test_a_rush_that_fails_is_the_incident_and_christmas_is_none():
    days = pd.date_range("2021-01-01", "2024-12-31")
    rush, is_closed = (days.month == 12) & (days.day < 25), (days.month == 12) & (days.day == 25)
    usual = 400 * np.where(days.weekday == 5, 1.8, 1) * np.exp(noise(len(days), 0.06)) * ~is_closed
    chart = charted(figures("D", usual * np.where(rush & (days.year < 2024), 1.7, 1)))
    (incident,) = chart.incidents(1)
    assert [chart.log.clock.text(incident.start), chart.log.clock.text(incident.end)] == [
        "2024-12-01",
        "2024-12-24",
    ]
    assert incident.value / incident.expected == pytest.approx(1 / 1.7, rel=0.15)


def test_noise_that_grows_with_the_level_hides_no_early_spike():
    days, spikes = np.arange(1095), [58, 191, 372, 640, 905]
    orders = 200 * 10 ** (days / 1095) * np.where(days % 7 > 4, 0.5, 1) * (1 + noise(1095, 0.05))
    orders[spikes] *= [0.45, 2, 0.45, 2, 0.45]
    assert sorted(spans(charted(figures("D", orders)))) == [("Spike", at, at + 1) for at in spikes]


@pytest.mark.parametrize("opening", [5, 7])
def test_a_rate_that_is_noisy_by_night_is_judged_closely_by_day(opening):
    rng, hours, spikes = np.random.default_rng(0), np.arange(1008) % 24, [227, 543, 877]
    requests = rng.poisson(np.where((hours >= opening) & (hours < 21), 600, 2)) + 1
    rate = rng.binomial(requests, 0.02) / requests
    rate[spikes] = 0.17
    assert sorted(at for _, at, _ in spans(charted(figures("60min", rate)))[:3]) == spikes


def test_noise_may_follow_the_hour_at_an_even_level():
    values = 50 + noise(2016) * np.where(np.arange(2016) % 24 < 8, 8, 1)
    values[1020] += 12
    assert spans(charted(figures("60min", values))) == [("Spike", 1020, 1021)]


@pytest.mark.parametrize(
    ("pace", "count", "at"), [("D", 150, 90), ("D", 40, 24), ("1min", 150, 75), ("1min", 900, 420)]
)
def test_a_lasting_step_starts_at_the_change(pace, count, at):
    chart = charted(figures(pace, 120 + noise(count, 2) - 42 * (np.arange(count) >= at)))
    assert spans(chart) == [("Shift", at, count)]
    (incident,) = chart.incidents(1)
    assert (incident.value, incident.expected) == pytest.approx((78, 120), abs=3)


def test_in_years_of_figures_a_step_becomes_the_normal_level():
    values = 120 + noise(120, 2) - 42 * (np.arange(120) >= 60)
    values[100] += 30
    assert sorted(found[:2] for found in spans(charted(figures("MS", values)))) == [
        ("Shift", 60),
        ("Spike", 100),
    ]


def requests(burst=0):
    rng = np.random.default_rng(0)
    seconds = np.r_[rng.integers(0, 7 * 86_400, 1700), rng.integers(0, 1200, burst) + 360_600]
    return pd.DataFrame({"when": START + pd.to_timedelta(seconds, "s"), "page": "cart"})


@pytest.mark.parametrize("has_readings", [False, True])
def test_a_burst_of_events_is_an_incident_and_flags_its_rows(has_readings):
    calm, frame = (
        one.assign(ms=200 + noise(len(one), 20)) if has_readings else one
        for one in (requests(), requests(300))
    )
    model, table = saved(calm), log_table(frame)
    assert spans(charted(calm, model)) == []
    for chart in (charted(frame), charted(frame, model)):
        (incident,) = chart.incidents(1)
        rows = chart.log.rows_between(0, incident.start, incident.end)
        assert (incident.column_name, incident.value, incident.flagged) == (
            COUNTED,
            *[len(rows)] * 2,
        )
        assert set(range(1700, 2000)) <= set(rows) == set(np.flatnonzero(chart.scores > 1))
    assert model.explain(table)[1800][0].column == COUNTED


def test_even_readings_are_not_counted_unless_asked():
    assert charted(cpu(2)).machines[0].counts is None
    assert charted(cpu(2), events=True).machines[0].counts.period == 3_600


@settings(max_examples=20)
@given(st.lists(st.integers(0, 10**5), min_size=2, max_size=50), st.sampled_from([600, 3_600]))
def test_counts_are_those_of_resampling(seconds, period):
    times = np.sort(seconds).astype(float)
    series = Series(times, times, times)
    expected = pd.Series(1, pd.to_datetime(times, unit="s")).resample(f"{period}s").sum()
    assert counted(series, series[np.array([0, -1])], period).values[:, 0].tolist() == [*expected]


def pumps(*climbs):
    parts = (
        figures("10min", 2 + climb + noise(len(climb), 0.08, seed)).assign(pump=f"P{seed}")
        for seed, climb in enumerate(climbs, 1)
    )
    return pd.concat(parts)


WEAR = np.linspace(0, 2, 1000)


@pytest.mark.parametrize("repaired", [0, 300])
def test_a_pump_that_leaves_its_fellows_drifts_until_its_repair(repaired):
    wear = np.r_[WEAR, np.zeros(repaired)]
    chart = charted(pumps(0 * wear, wear, 0 * wear))
    (incident,) = chart.incidents(1)
    assert (incident.kind, incident.machine_name) == ("Drift", "P2")
    assert incident.places.start < 100
    assert incident.places.stop == pytest.approx(1000, abs=10)
    assert (incident.value, incident.expected) == pytest.approx((4, 2), abs=0.2)
    assert traits(chart, 1).is_drift


def test_a_shared_trend_is_normal_and_the_user_has_the_last_word():
    assert spans(charted(pumps(WEAR, WEAR))) == []
    assert spans(charted(pumps(0 * WEAR, WEAR), trend="expected")) == []
    assert [found[0] for found in spans(charted(pumps(WEAR), trend="none"))] == ["Drift"]


def test_a_saved_model_excuses_no_endless_climb():
    frame = pumps(np.linspace(0, 8, 4000))
    ((kind, start, stop),) = spans(charted(frame, saved(frame[:1000])))
    assert (kind, stop) == ("Drift", 4000)
    assert 1900 < start < 2200
    assert spans(charted(frame, saved(frame[:1000], trend="expected"))) == []


@pytest.mark.parametrize(
    ("rhythm", "learnt"), [("none", ()), ("daily", ("daily",)), ("weekly", ("daily", "weekly"))]
)
def test_the_rhythm_can_be_set(rhythm, learnt):
    assert traits(charted(cpu(8), rhythm=rhythm)).rhythms == learnt


def test_a_limit_raises_an_incident_at_any_sensitivity_and_is_saved():
    frame = cpu(3)
    is_over, model = frame.CPU.to_numpy() > 50.5, saved(frame, limits={"CPU": (None, 50.5)})
    chart = charted(frame, model)
    np.testing.assert_array_equal(chart.scores > 1, is_over)
    incidents = chart.incidents(100)
    assert {(one.kind, one.expected) for one in incidents} == {("Limit", 50.5)}
    assert sum(one.flagged for one in incidents) == is_over.sum()
    assert max(one.value for one in incidents) == frame.CPU.max()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rhythm": "lunar"}, "no rhythm 'lunar'"),
        ({"limits": {"heat": (0, 1)}}, "limits for 'heat'"),
        ({"limits": {"CPU": (2, 1)}}, "low limit of 'CPU'"),
    ],
)
def test_a_wrong_setting_gets_a_message(arguments, message):
    with pytest.raises(DataError, match=message):
        charted(cpu(1), **arguments)


def test_the_nearest_window_is_that_of_a_full_search():
    values = noise(300 + LONG_WINDOW - 1)
    windows = sliding_window_view(values, LONG_WINDOW)
    distances, places = cdist(windows, windows, "sqeuclidean") / LONG_WINDOW, np.arange(300)
    distances[np.abs(places[:, None] - places) < LONG_WINDOW] = np.inf
    found = nearest_window(values)[LONG_WINDOW // 2 :][:300]
    np.testing.assert_allclose(found[::STRIDE], distances.min(axis=1)[::STRIDE], rtol=1e-4)


def test_an_odd_shape_of_ordinary_values_is_the_first_incident():
    values = 5 * np.sin(np.arange(2000) / 4) + noise(2000, 0.3)
    values[1000:1080] = 5 * np.sin(np.arange(80) / 1.5)
    _, start, stop = spans(charted(figures("1s", values)))[0]
    assert 990 <= start < stop <= 1090
