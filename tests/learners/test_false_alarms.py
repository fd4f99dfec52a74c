"""Trained on normal rows, a detector leaves their like alone."""

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.estimators.pu.sample import draw_sample
from orangecontrib.anomaly.findings.false_alarms import false_alarm_lines, odd_known_cautions
from orangecontrib.anomaly.training.folds import known_folds
from tests.tables import CHECKED, to_table

NAMES = "AutoDetector", "RobustOCSVM", "EtaOCSVM", "UnexpectedValues", "LOF", "IsolationForest"


def bands(known, rows=400, columns=12, seed=0):
    """The first rows are known normal, and the last five lie far out."""
    values = np.random.default_rng(seed).normal(size=(rows, columns))
    values[-5:, :4] += 9
    frame = pd.DataFrame(values.round(3)).add_prefix("band ")
    return frame.assign(checked=np.where(np.arange(rows) < known, "ok", None))


def flags(fit):
    return fit.scores > fit.model.threshold


@pytest.mark.parametrize("name", NAMES)
def test_forty_known_rows_flag_the_far_rows_and_few_others(name):
    fit = getattr(learners, f"{name}Learner")(known_normal=CHECKED).train(
        to_table(bands(40, 300, 6))
    )
    assert flags(fit)[-5:].all()
    assert flags(fit)[40:-5].mean() <= 0.05


@pytest.mark.parametrize("rate", [0.01, 0.1])
def test_the_stated_rate_is_the_one_that_new_rows_meet(rate):
    learner = learners.RobustOCSVMLearner(known_normal=CHECKED, false_alarm_rate=rate)
    # A rarer false alarm takes more tables to measure as closely.
    seeds = range(5 if rate < 0.05 else 2)
    fits = [learner.train(to_table(bands(800, 3000, 4, seed))) for seed in seeds]
    assert np.mean([flags(fit)[800:-5] for fit in fits]) == pytest.approx(rate, rel=0.3)


def test_a_share_is_of_held_out_scores_too():
    learner = learners.RobustOCSVMLearner(known_normal=CHECKED, contamination=0.1)
    assert flags(learner.train(to_table(bands(100, 2000))))[100:-5].mean() < 0.15


def test_the_cut_is_the_same_wherever_the_known_rows_stand():
    frame = bands(40)
    table, shuffled = to_table(frame), to_table(frame.sample(frac=1, random_state=0))
    apart = to_table(frame[:40].drop(columns="checked"))
    others = to_table(frame[40:].drop(columns="checked"))
    thresholds = [
        learners.EtaOCSVMLearner(known_normal=known)(data).threshold
        for known, data in ((CHECKED, table), (CHECKED, shuffled), (apart, others))
    ]
    assert thresholds == pytest.approx([thresholds[0]] * 3)


def test_a_pasted_row_is_held_out_with_its_copy():
    frame = bands(40)
    training = (
        learners.KNNLearner(known_normal=CHECKED).train(to_table(pd.concat([frame] * 2))).training
    )
    for fold in known_folds(training):
        np.testing.assert_array_equal(fold.is_held[:40], fold.is_held[40:])


def test_among_only_categories_a_new_combination_stands_out():
    team = np.r_[np.arange(199) % 3, 0]
    frame = "v" + pd.DataFrame({"team": team, "site": np.r_[team[:-1], 1]}).astype(str)
    frame["checked"] = np.where(np.arange(200) < 60, "ok", None)
    fit = learners.RobustOCSVMLearner(known_normal=CHECKED).train(to_table(frame))
    assert np.flatnonzero(flags(fit)).tolist() == [199]


@pytest.mark.parametrize(
    ("known", "words"),
    [
        (3, "too few to tell"),
        (40, "about 2.4% to be flagged (1 in 41). A rate of 2% needs 49 such rows."),
        (199, "about 2% to be flagged (1 in 50). A rate of 0.1% needs 999 such rows."),
    ],
)
def test_it_says_what_to_expect(known, words):
    learner = learners.RobustOCSVMLearner(known_normal=CHECKED)
    fit = learner.train(to_table(bands(known, columns=5)))
    assert words in false_alarm_lines(fit, learner)[0]
    assert not odd_known_cautions(fit, learner)


def test_an_anomaly_among_the_known_rows_is_named():
    frame = bands(60, columns=5)
    frame.iloc[6, :4] += 14
    learner = learners.AutoDetectorLearner(known_normal=CHECKED)
    (caution,) = odd_known_cautions(learner.train(to_table(frame)), learner)
    assert "1 (see row 7). They lift the threshold over 5 more rows" in caution


def test_an_impossible_rate_is_refused():
    with pytest.raises(ValueError, match="false_alarm_rate"):
        learners.RobustOCSVMLearner(false_alarm_rate=0.9)(Table("iris"))


def test_pu_flags_stop_at_few_false_alarms_unless_the_groups_clearly_differ():
    X, known = np.random.default_rng(0).normal(size=(400, 3)), np.arange(400) < 40
    assert draw_sample(X, known, 0).most_to_flag < 0.15
    X[200:] += 4
    assert draw_sample(X, known, 0).most_to_flag == 1
