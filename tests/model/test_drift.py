import pickle
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import Table

from orangecontrib.anomaly.findings.score_sources import by_model
from orangecontrib.anomaly.learners import AutoDetectorLearner, RobustOCSVMLearner
from orangecontrib.anomaly.model.profile import Profile
from tests.tables import to_table


def month(seed, rows=500):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "Amount": rng.lognormal(5, 1.2, rows),
            "Balance": rng.normal(0, 50, rows),
            "Fee": rng.exponential(3, rows) * (rng.random(rows) < 0.2),
            "Celsius": rng.normal(20, 4, rows),
            "Vendor": [f"v{n}" for n in rng.zipf(1.6, rows)],
        }
    )


@cache
def model():
    return AutoDetectorLearner(contamination=0.05)(to_table(month(0)))


def warning(frame):
    return " ".join(by_model(to_table(frame), model()).cautions)


@pytest.mark.parametrize("rows", [1, 20, 1000])
def test_fresh_samples_seldom_warn(rows):
    assert sum(bool(warning(month(seed, rows))) for seed in range(1, 21)) <= 1


@settings(max_examples=20)
@given(st.sampled_from(["Amount", "Balance", "Fee"]), st.sampled_from([-3, -2, 2, 3]))
def test_a_change_of_units_is_named_with_its_factor(name, power):
    frame = month(1)
    frame[name] *= 10.0**power
    way = "larger" if power > 0 else "smaller"
    assert f": {name} is about {10 ** abs(power):,} times {way} than in training" in warning(frame)


def test_other_changes_are_named():
    frame = month(1)
    assert "Celsius is " in warning(frame.assign(Celsius=frame.Celsius * 1.8 + 32))
    assert "Celsius is mostly" in warning(frame.assign(Celsius=frame.Celsius + 4))
    assert "Amount is about 2." in warning(frame.assign(Amount=frame.Amount * 2.54))
    assert "Amount is blank in 40%" in warning(frame.assign(Amount=frame.Amount[200:]))
    assert "Amount is 0 in 100%" in warning(frame.assign(Amount=0.0))
    assert "Vendor has a new value in 100%" in warning(frame.assign(Vendor=frame.Vendor + "x"))
    frame.loc[:179, "Celsius"] = 60
    assert "of the rows are flagged, against 5% in training" in warning(frame)


def test_training_on_known_rows_does_not_warn_about_the_same_table():
    frame = month(0)
    frame.loc[:99, "Celsius"] = 40
    table = to_table(frame)
    assert not by_model(table, RobustOCSVMLearner(known_normal=table[300:])(table)).cautions


def test_the_profiles_of_parts_add_up_to_that_of_the_whole():
    table, preparation = to_table(month(1, 3000)), model().pipeline.preparation
    table = table[np.argsort(table.get_column("Amount"))]
    whole, parts = Profile.of(preparation, table), (table[:500], table[500:])
    first, second = (Profile.of(preparation, part) for part in parts)
    for one, other in zip(whole.columns, (first + second).columns, strict=True):
        assert (one.rows, one.blank, one.zero, one.new) == (
            other.rows,
            other.blank,
            other.zero,
            other.new,
        )
        assert (
            np.abs(np.searchsorted(one.knots, other.knots) - np.arange(len(one.knots))).max(
                initial=0
            )
            <= 2
        )


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_older_models_notice_a_change_of_units(folder):
    stored = Path(__file__).parents[1] / "stored" / folder
    old = pickle.loads((stored / "RobustOCSVMLearner.pkcls").read_bytes())
    assert not by_model(Table(str(stored / "readings.csv")), old).cautions
    frame = pd.read_csv(stored / "readings.csv")
    (text,) = by_model(to_table(frame.assign(heat=frame.heat / 100)), old).cautions
    assert "heat is about 100 times smaller" in text
