import re

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table
from Orange.evaluation import CrossValidation
from Orange.regression import LinearRegressionLearner
from sklearn.metrics import f1_score

from orangecontrib.anomaly.estimators import ClassPrior
from orangecontrib.anomaly.learners import SelfLearningPULearner
from orangecontrib.anomaly.widgets.owpubaselines import METHODS
from tests.tables import (
    FEATURES,
    PLANTED,
    SAMPLES,
    flags_of,
    readings,
    scores_of,
    to_table,
    top,
    with_truth,
)
from tests.widgets.kinds import (
    PU_SCORING,
    OWClassPrior,
    OWOutlierScore,
    OWPUBaselines,
    OWPUPretraining,
    OWSelfLearning,
)


def features(model):
    return [variable.name for variable in model.domain.attributes]


def known(table):
    return table.get_column("PU set") == 1


@pytest.mark.parametrize("method", ["Automatic", "Best bin", "Penalised L1 (the paper's)"])
def test_the_prior_is_reported_with_its_interval(method, drive):
    driven = drive(OWClassPrior, to_table(readings())).pick("method", method)
    (prior,) = driven["Prior"]
    assert prior["Normal share, low"] <= prior["Normal share"] <= prior["Normal share, high"]
    assert 0.6 < prior["Normal share"] <= 1
    assert (prior["Known-normal rows"], prior["Unlabeled rows"]) == (38, 82)
    assert "of the 82 unlabeled rows look anomalous" in driven.summary
    assert driven.widget.curve.is_drawn


def test_a_manual_prior_needs_no_refit_and_travels_downstream(drive, monkeypatch):
    driven = drive(OWClassPrior, to_table(readings()))
    driven.wait()
    monkeypatch.setattr(ClassPrior, "fit", None)
    driven.widget.controls.manual.click()
    driven.widget.controls.prior.setValue(75)
    assert driven["Prior"][0]["Normal share"] == 0.75
    later = drive(OWPUPretraining, driven["Data"])
    assert len(later["Reliable Anomalies"]) == round(0.7 * 0.25 * 82)
    assert "the normal share (75%)" in later.summary


def test_picking_a_column_and_its_values(drive):
    frame = readings().drop(columns="checked").assign(site=np.resize(["A", "a ", "B", "C"], 120))
    driven = drive(OWClassPrior, to_table(frame, metas=["site"])).pick("known", "site")
    assert "Tick the values" in driven.messages("Error")
    values = driven.widget.controls.known.values
    assert [values.item(row).text().upper() for row in range(3)] == ["A (60)", "B (30)", "C (30)"]
    values.item(0).setCheckState(Qt.Checked)
    assert known(driven["Data"]).tolist() == [True, True, False, False] * 30
    assert "no column 'site'" in driven.send("Data", to_table(readings())).messages("Error")
    assert known(driven.pick("known", "Automatic: checked")["Data"]).sum() == 38


def test_the_second_input_outranks_a_column(drive):
    table = to_table(readings())
    driven = drive(OWClassPrior, table).send("Known Normal", table[:25])
    assert np.flatnonzero(known(driven["Data"])).tolist() == list(range(25))
    driven.send("Known Normal", to_table(readings()[:30]))
    later = drive(OWSelfLearning, driven["Data"])
    assert "Known normal: 30 " in later.details
    assert len(later["Data"]) == 120


def test_revealing_takes_only_normal_rows(drive):
    table = to_table(with_truth(readings()), "truth")
    driven = drive(OWClassPrior, table).pick("known", "Reveal from the class").set(revealed=25)
    assert known(driven["Data"]).sum() == round(0.25 * 114)
    assert not known(driven["Data"])[PLANTED].any()


@pytest.mark.parametrize("kind", PU_SCORING)
def test_with_no_data_the_learner_reveals_from_the_class(kind, drive):
    learner = drive(kind)["Learner"]
    assert learner.params == type(learner)().params
    fit = learner.train(to_table(with_truth(readings().drop(columns="checked")), "truth"))
    assert fit.training.known.sum() == 57
    assert top(fit.scores, 6) == PLANTED


def chain(drive, table, **first):
    prior = drive(OWClassPrior, table, **first)
    pretraining = drive(OWPUPretraining, prior["Data"], reliable_share=50, loss="double-hinge")
    return drive(OWSelfLearning, pretraining["Data"])


def test_one_wire_carries_labels_settings_and_columns(drive, tmp_path):
    frame = readings().rename(columns={"checked": "site"}).replace({"ok": "A"}).fillna("B")
    first = {"known": {"column": "site", "values": ["A"]}, "use_columns": {"noise": False}}
    last = chain(drive, to_table(frame), method="best-bin", **first)
    expected = {"prior": "best-bin", "loss": "double-hinge", "reliable_share": 0.5}
    assert expected.items() <= last["Learner"].params.items()
    assert features(last["Model"]) == ["heat", "load"]
    assert "upstream: the known-normal rows; the prior's method (Best bin)" in last.details

    last.widget.data.save(str(tmp_path / "chain.tab"))
    reloaded = drive(OWSelfLearning, Table(str(tmp_path / "chain.tab")))
    np.testing.assert_allclose(scores_of(reloaded["Data"]), scores_of(last["Data"]))


def test_the_chain_leaks_nothing_into_the_folds(drive):
    table = to_table(with_truth(readings().drop(columns="checked")), "truth")
    last = chain(drive, table)
    alone = SelfLearningPULearner(seeding="convex", loss="double-hinge", reliable_share=0.5)
    folds = CrossValidation(k=2)
    through_chain = folds(last["Data"], [last["Learner"]], suppresses_exceptions=False)
    np.testing.assert_allclose(through_chain.probabilities, folds(table, [alone]).probabilities)


def test_as_published_is_one_choice(drive):
    prior = drive(OWClassPrior, to_table(readings()))
    driven = drive(OWSelfLearning, prior["Data"], mode="review").pick("procedure", "As published")
    published = {"prior": "penalised-l1", "seeding": "convex", "basis": "raw"}
    published |= {"procedure": "published", "questions": "random"}
    assert published.items() <= driven["Learner"].params.items()
    assert driven["Learner"].name == "Boosted PU (as published)"


def test_steps_are_recorded(drive):
    driven = drive(OWSelfLearning, to_table(with_truth(readings()), "truth"), mode="column")
    driven.widget.controls.budget.setValue(4)
    steps, data = driven["Steps"], driven["Data"]
    at = data.get_column("Labelled at step").astype(float)
    assert np.isnan(at).sum() == 38
    added = steps.get_column("Anomalies added") + steps.get_column("Normals added")
    np.testing.assert_array_equal(added, np.bincount(at[~np.isnan(at)].astype(int), minlength=5))
    answers = data.get_column("Review answer").astype(float)
    assert 0 < steps.get_column("Questions").sum() == np.isfinite(answers).sum() <= 4
    assert set(np.flatnonzero(answers == 1)) <= set(PLANTED)
    assert set(driven.widget.features.names) == set(FEATURES)
    assert driven.widget.taken.is_drawn
    assert driven.widget.f1.is_drawn
    rest = ~np.isnan(at) & np.isnan(answers)
    true = f1_score(np.isin(np.arange(120), PLANTED)[rest], flags_of(data)[rest])
    assert steps.get_column("True F1")[-1] == pytest.approx(true)
    assert steps.get_column("Estimated F1")[-1] == pytest.approx(true, abs=0.2)
    assert "there is no boosting" in driven.details
    assert np.isnan(steps.get_column("Weight")).all()
    assert not driven.widget.weights.is_drawn
    assert "Algorithm 2" in driven.pick("procedure", "As published").details
    assert driven.widget.weights.is_drawn


def test_a_base_learner(drive):
    driven = drive(OWSelfLearning, to_table(readings())).send(
        "Learner", LogisticRegressionLearner()
    )
    assert "Base learner: logistic regression" in driven.details
    message = driven.send("Learner", LinearRegressionLearner()).messages("Error")
    assert "Connect a classifier" in message


def test_every_baseline(drive):
    driven = drive(OWPUBaselines, to_table(readings()))
    for method in METHODS.values():
        assert driven.pick("method", method.name)["Learner"].params == method.learner().params
        assert top(scores_of(driven["Data"]), 6) == PLANTED


def overlapping():
    return Table(str(SAMPLES / "overlap.tab"))[800:1600]


def figures(text):
    found = re.search(r"Of the (\d+) flagged rows about (\d+) \((\d+) to (\d+)\)", text)
    return list(map(int, found.groups()))


def test_the_estimate_of_false_alarms_follows_the_threshold(drive, monkeypatch):
    driven = drive(OWSelfLearning, overlapping())
    flagged, false, fewest, most = figures(driven.summary)
    assert flagged == len(driven["Outliers"])
    assert fewest <= (driven["Outliers"].Y == 1).sum() <= most
    assert figures(driven.report()) == [flagged, false, fewest, most]
    later = drive(OWOutlierScore, driven["Data"])
    assert figures(later.summary) == figures(later.report()) == [flagged, false, fewest, most]

    monkeypatch.setattr(SelfLearningPULearner, "train", None)
    for widget in (driven, later):
        widget.pick("threshold_from", "A share of false alarms").set(false_alarms=8)
        fewer, false, *_ = figures(widget.summary)
        assert 0 < fewer == len(widget["Outliers"]) < flagged
        assert false <= 0.08 * fewer + 0.5
    assert figures(driven.pick("threshold_from", "Automatic").summary)[0] == flagged


def test_only_self_learning_has_a_threshold_of_false_alarms(drive):
    data = drive(OWPUBaselines, overlapping())["Data"]
    message = drive(OWOutlierScore, data, threshold_from="false-alarms").messages("Error")
    assert "Only a Self-Learning model" in message


def test_flags_far_from_the_expected_count_bring_a_warning(drive):
    driven = drive(OWSelfLearning, overlapping())
    assert "are expected" not in driven.messages("Warning")
    driven.set(threshold_from="false-alarms", false_alarms=90)
    assert "anomalies are expected" in driven.messages("Warning")


def test_doubtful_labels_come_out_oddest_first(drive):
    frame = readings()
    frame.loc[117, "checked"] = "ok"
    table = to_table(frame)
    doubtful = drive(OWSelfLearning, table)["Doubtful Labels"]
    assert doubtful.ids[0] == table.ids[117]
    assert set(doubtful.ids) <= set(table.ids[frame.checked.notna()])
