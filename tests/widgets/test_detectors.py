import numpy as np
import pytest

from orangecontrib.anomaly.estimators import EtaOCSVM
from orangecontrib.anomaly.estimators.contract import Detector
from orangecontrib.anomaly.learners import EtaOCSVMLearner, KNNLearner
from orangecontrib.anomaly.widgets.owanomalydetector import METHODS
from tests.tables import PLANTED, flags_of, readings, scores_of, to_table, top
from tests.widgets.kinds import DETECTING, OWAnomalyDetector, OWEtaOCSVM, OWRobustOCSVM


@pytest.mark.parametrize("kind", DETECTING)
def test_default_settings_are_the_estimators_own(kind, drive):
    learner = drive(kind)["Learner"]
    assert learner.params == type(learner)().params


def test_every_method_runs_with_its_defaults_and_has_a_hint(drive):
    driven, names = drive(OWAnomalyDetector, to_table(readings())), set()
    for method in METHODS.values():
        driven.pick("method", method.name)
        assert driven.set(threshold_from="break")["Learner"].params == method.learner().params
        assert flags_of(driven.set(threshold_from="share")["Data"]).sum() == 6
        assert method.hint in driven.widget.box_notes().values()
        names.add(driven["Learner"].name)
    assert len(names) == 12


def test_automatic_says_what_it_combined(drive):
    driven = drive(OWAnomalyDetector, to_table(readings()))
    assert "agreement" in driven.summary
    assert len(driven.widget.members.names) > 1
    assert not driven.pick("method", "LOF").wait().members.names


@pytest.mark.parametrize("kind", DETECTING)
def test_moving_the_threshold_never_refits(kind, drive, monkeypatch):
    table = to_table(readings())
    driven = drive(kind, table)
    scores = scores_of(driven["Data"])
    monkeypatch.setattr(Detector, "fit", None)
    driven.pick("threshold_from", "A share of the rows")
    driven.widget.controls.contamination.setValue(10)
    assert len(driven["Outliers"]) == flags_of(driven["Model"].annotate(table)).sum() == 12
    assert driven["Learner"].params["contamination"] == 0.1
    driven.widget.histogram.dropped.emit(np.sort(scores)[-4])
    assert len(driven["Outliers"]) == 3


def test_controls_reach_the_estimator(drive):
    table = to_table(readings())
    driven = drive(OWEtaOCSVM, table).pick("gamma_from", "Set by hand")
    driven.widget.controls.beta.slider.setValue(80)
    driven.widget.controls.gamma.spin.setValue(0.25)
    driven.pick("first_round", "All rows, as published")
    driven.pick("threshold_from", "The model's boundary")
    fit = EtaOCSVMLearner(0.8, gamma=0.25, start="all", contamination="boundary").train(table)
    np.testing.assert_allclose(scores_of(driven["Data"]), fit.scores)
    np.testing.assert_array_equal(flags_of(driven["Data"]), fit.scores > 1.00001)
    assert set(driven["Support Vectors"].ids) == set(table.ids[fit.estimator.support_])
    assert "γ = 0.25" in driven.summary


@pytest.mark.parametrize("kernel", ["Linear", "Polynomial"])
def test_one_sided_kernels_say_so(kernel, drive):
    driven = drive(OWRobustOCSVM, to_table(readings())).pick("kernel", kernel)
    assert "only rows with low values" in driven.messages("Warning")
    assert set(top(scores_of(driven["Data"]), 3)) <= set(PLANTED)


@pytest.mark.parametrize("kind", DETECTING)
def test_known_normal_input_is_all_that_is_trained_on(kind, drive):
    table = to_table(readings())
    driven = drive(kind, table).send("Known Normal", table[:60])
    alone = drive(kind, table[:60])["Model"]
    np.testing.assert_allclose(scores_of(driven["Data"]), scores_of(alone.annotate(table)))
    assert "60 known-normal rows" in driven.summary


def test_sampling_is_announced(drive, monkeypatch):
    monkeypatch.setattr(EtaOCSVM, "fit_rows", 100)
    driven = drive(OWEtaOCSVM, to_table(readings()))
    assert "sample of 100" in driven.messages("Information")
    assert np.isfinite(scores_of(driven["Data"])).sum() == 120


def test_past_a_limit_it_refuses_and_suggests(drive, monkeypatch):
    monkeypatch.setattr(KNNLearner._estimator_class, "max_rows", 100)
    message = drive(OWAnomalyDetector, to_table(readings()), method="knn").messages("Error")
    assert "up to 100 rows" in message
    assert "Automatic" in message


def test_without_auto_apply_settings_wait_but_data_does_not(drive):
    driven = drive(OWRobustOCSVM, to_table(readings()), auto_apply=False, threshold_from="share")
    assert len(driven["Outliers"]) == 6
    assert len(driven.set(contamination=10.0)["Outliers"]) == 6
    driven.widget.commit.now()
    assert len(driven["Outliers"]) == 12
