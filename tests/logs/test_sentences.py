"""An incident's sentence is true of the readings and the band that are plotted."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.anomaly.learners import LogLearner
from orangecontrib.anomaly.logs.claims import Excerpt, claim_about, limit_claim, stuck_claim
from orangecontrib.anomaly.logs.incident_text import claim_text
from orangecontrib.anomaly.logs.wording import length_text, period_text
from tests.logs.synthetic import log_table

NUMBER = r"(-?\d[\d,]*(?:\.\d+)?)"
DAY = 86_400


def rounds_to(text, value):
    """Whether a number as written is the value, to its last digit."""
    step = 10.0 ** -len(text.partition(".")[2])
    return abs(float(text.replace(",", "")) - value) <= step * 0.501


def check(sentence, values, band, before):
    """Reads a sentence as its user would, and holds it against the plot."""

    def cited(pattern):
        found = re.search(pattern.replace("#", NUMBER), sentence)
        return found and [text for text in found.groups() if text]

    def numbers(texts):
        return [float(text.replace(",", "")) for text in texts]

    low, high = band
    if usual := cited("(?:usually|suggest) #(?: to #)?"):
        least, most = numbers([usual[0], usual[-1]])

    def covers(bottom, top):
        """The cited range is this part of the band, rounded outwards by a little."""
        slack = (top - bottom) / 10 + 1e-6
        return -1e-4 <= bottom - least <= slack and -1e-4 <= most - top <= slack

    if "odd only" in sentence:
        assert not usual and ((low <= values) & (values <= high)).all()
        (said,) = cited("(?:was|averaged) #")
        assert any(rounds_to(said, v) for v in ([values.mean()] if "aver" in sentence else values))
        return
    if said := cited("(?:jumped to|dropped to|was|reaching) #"):
        places = [
            at for at, v in enumerate(values) if rounds_to(said[0], v) and covers(*band[:, at])
        ]
        if "jumped" in sentence or "dropped" in sentence:
            side = 1 if "jumped" in sentence else -1
            assert (numbers(said)[0] - least) * side > 0
            places = [at for at in places if (values[at] - np.r_[before, values][at]) * side > 0]
        assert places
        if share := cited("in # of # readings"):
            is_out = values > high if "too high" in sentence else values < low
            assert numbers(share) == [is_out.sum(), len(values)]
    elif said := cited("averaged #"):
        assert rounds_to(said[0], values.mean()) and covers(low.mean(), high.mean())
    elif said := cited("ran between #(?: and #)?"):
        assert numbers(said)[0] - 1e-4 <= values.min() and values.max() <= numbers(said)[-1] + 1e-4
        assert covers(low.min(), high.max())
    elif said := cited("stayed near #"):
        away = np.abs(values - values.clip(least, most)).min()
        assert np.abs(values - numbers(said)[0]).max() < away / 2 and covers(low.min(), high.max())
    else:
        first, last = numbers(cited("(?:climbed|sank) from # to #"))
        said, tenth = cited("from .* to # in"), max(round(len(values) / 10), 1)
        assert (last > first) == ("climbed" in sentence) == (last > most)
        assert rounds_to(said[0], np.median(values[-tenth:]))
    assert all(number < least or number > most for number in numbers(said))


@given(
    st.integers(0, 10_000),
    st.sampled_from(["Spike", "Rhythm", "Shift", "Drift"]),
    st.integers(1, 40),
    st.sampled_from([0.01, 1, 500]),
)
@settings(max_examples=300)
def test_a_sentence_is_true_of_any_readings_in_any_band(seed, kind, count, unit):
    rng = np.random.default_rng(seed)
    middle = rng.choice([0, 12, 1000]) + rng.choice([0, 5]) * rng.normal(size=count)
    course = rng.choice([-20, -1, 0, 1, 20]) * np.linspace(rng.choice([0, 1]), 1, count)
    values = unit * (middle + course + rng.choice([0.1, 1, 4]) * rng.normal(size=count))
    band, before = unit * (middle + np.array([[-1.3], [1.3]])), values[0] + unit * rng.normal()
    claim = claim_about(Excerpt(np.arange(count), values, band, before), kind)
    check(claim_text(claim, "a while", "usually"), values, band, before)


def shop(seed):
    """Daily sales with busy Saturdays, a rush that the model cannot foresee, and two odd days."""
    rng, days = np.random.default_rng(seed), pd.date_range("2024-03-01", periods=240)
    sales = 1000 * np.where(days.weekday == 5, 1.6, 1) * rng.normal(1, 0.04, len(days))
    sales[150:175] *= 1.7
    sales[[43, 90]] *= [0.75, 1.8]
    return pd.DataFrame({"day": days, "sales": sales.round()})


@pytest.mark.parametrize("seed", range(3))
def test_a_logs_sentences_are_true_of_its_plot_at_any_sensitivity(seed):
    table = log_table(shop(seed))
    chart = LogLearner()(table).trace(table)
    (machine,), values = chart.machines, table.get_column("sales")
    for threshold in (0.4, 1, 1.5):
        incidents = chart.incidents(threshold)
        assert incidents
        for one in incidents:
            rows = chart.log.rows_between(0, one.start, one.end)
            band = machine.drawn_band(0, threshold)[:, rows]
            check(one.reason, values[rows], band, np.r_[np.nan, values][rows[0]])
            assert one.duration == len(rows) * DAY
    (rush,) = (one for one in chart.incidents(1) if one.kind == "Shift")
    assert chart.log.rows_between(0, rush.start, rush.end)[[0, -1]].tolist() == [150, 174]


def excerpt(values, low=9.0, high=11.0, before=10.0):
    band = np.array([[low], [high]]).repeat(len(values), axis=1)
    return Excerpt(np.arange(len(values)), np.array(values, float), band, before)


def test_a_reading_that_rose_has_not_dropped():
    def said(before):
        return claim_text(claim_about(excerpt([7], before=before), "Spike"), "", "usually")

    assert said(10) == "dropped to 7; usually 9 to 11"
    assert said(5) == "was 7; usually 9 to 11"


def test_a_mean_inside_the_band_is_not_the_reason():
    claim = claim_about(excerpt([14, 7, 13, 10, 6.5]), "Shift")
    assert claim_text(claim, "5 days", "usually") == (
        "was too high in 2 of 5 readings over 5 days, reaching 14; at that time usually 9 to 11"
    )


def test_limits_and_repeats_are_counted():
    def said(values):
        return claim_text(limit_claim(excerpt(values), (-np.inf, 12.5)), "3 hours", "")

    assert said([12.51]) == "was 12.51, above its limit of 12.5"
    assert said([13, 15, 14]) == "was above its limit of 12.5 for 3 hours, reaching 15"
    assert "in 2 of 3 readings" in said([13, 12, 14])
    assert stuck_claim(excerpt([3, 3, 4, 5, 5, 5, 3, 3])).places.tolist() == [3, 4, 5]


@pytest.mark.parametrize(
    ("days", "interval", "text"),
    [
        (31, 31, "1 month"),
        (59, 31, "2 months"),
        (273, 92, "3 quarters"),
        (14, 7, "2 weeks"),
        (731, 365, "2 years"),
        (56, 28, "56 days"),
        (31, 1, "31 days"),
    ],
)
def test_a_duration_is_in_the_periods_of_the_figures(days, interval, text):
    assert length_text(days * DAY, interval * DAY) == text


def test_a_figure_is_dated_by_its_period():
    moment = pd.Timestamp("1951-09-30").timestamp()
    named = [period_text(moment, days * DAY) for days in (31, 91, 365, 7)]
    assert named == ["Sep 1951", "Q3 1951", "1951", None]
