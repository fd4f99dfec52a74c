"""What Orange expects of a learner and its model."""

import copy
import inspect
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.base import Model
from Orange.classification import LogisticRegressionLearner
from Orange.data import Domain, Table
from Orange.evaluation import AUC, CrossValidation
from Orange.preprocess import Discretize, Normalize
from Orange.projection import PCA
from sklearn import metrics
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info, threadpool_limits

from orangecontrib.anomaly import estimators, learners
from orangecontrib.anomaly.answers.records import ANOMALY, NORMAL, make_answers
from orangecontrib.anomaly.estimators.blocks import single_threaded_blas
from orangecontrib.anomaly.estimators.calibration import Calibration
from orangecontrib.anomaly.findings.average_precision import RareAveragePrecision
from orangecontrib.anomaly.findings.truth import Truth
from tests.tables import (
    CHECKED,
    FEATURES,
    LEARNERS,
    PLANTED,
    SAMPLES,
    clean_fit,
    flags_of,
    make,
    readings,
    scores_of,
    to_table,
    top,
    with_truth,
)

every_learner = pytest.mark.parametrize("kind", LEARNERS)


def test_every_estimator_has_a_learner_with_its_arguments():
    for name in set(estimators.__all__) - {"ClassPrior"}:
        own = inspect.signature(getattr(estimators, name)).parameters
        assert set(own) <= set(inspect.signature(getattr(learners, f"{name}Learner")).parameters)


@every_learner
def test_a_score_depends_on_the_row_and_the_model_alone(kind):
    fit, table = clean_fit(kind), to_table(readings())
    rows = [119, 3, 50]
    np.testing.assert_allclose(scores_of(fit.model.annotate(table)), fit.scores, rtol=1e-9)
    np.testing.assert_allclose(scores_of(fit.model.annotate(table[rows])), fit.scores[rows], 1e-9)


@every_learner
def test_columns_are_computed_for_new_data_after_pickling(kind):
    fit, table = clean_fit(kind), to_table(readings())
    domain = fit.model.annotate(table).domain
    reloaded = pickle.loads(pickle.dumps(domain))
    assert reloaded == domain
    result = table.transform(reloaded)
    np.testing.assert_allclose(scores_of(result), fit.scores)
    np.testing.assert_array_equal(flags_of(result), fit.scores > fit.model.threshold)


@every_learner
def test_shuffling_the_class_changes_no_score(kind):
    frame = with_truth(readings())
    frame["truth"] = np.random.default_rng(0).permutation(frame.truth)
    table = to_table(frame, "truth")
    model = copy.deepcopy(make(kind))(table)
    np.testing.assert_allclose(scores_of(model.annotate(table)), clean_fit(kind).scores)

    values, probabilities = model(table, Model.ValueProbs)
    assert model.domain.class_var == table.domain.class_var
    np.testing.assert_array_equal(values == 0, clean_fit(kind).scores > model.threshold)
    np.testing.assert_array_equal(values == 0, probabilities[:, 0] > 0.5)


@given(st.lists(st.integers(-1000, 1000), min_size=3, max_size=60), st.integers(-1000, 1000))
def test_probabilities_rise_strictly_and_cross_a_half_at_the_threshold(training, threshold):
    calibration = Calibration.fitted(np.array(training, float))
    scores = np.arange(-5000.0, 5000, 7)
    assert (np.diff(calibration.probability(scores, threshold)) > 0).all()
    assert calibration.probability(np.array([threshold]), threshold) == pytest.approx(0.5)


def test_the_normal_value_can_be_picked():
    table = to_table(with_truth(readings()), "truth")
    predicted = learners.KNNLearner(normal_value="bad")(table)(table)
    assert np.flatnonzero(predicted == table.domain.class_var.to_val("good")).tolist() == PLANTED


def test_a_numeric_class_gets_scores_but_cannot_be_tested():
    table, learner = Table("housing"), learners.EtaOCSVMLearner()
    assert "one categorical class" in learner.incompatibility_reason(table.domain)
    assert np.isfinite(scores_of(learner(table).annotate(table))).all()
    assert "one categorical class" in str(CrossValidation(k=2)(table, [learner]).failed[0])


def test_a_known_unknown_class_is_cautioned_against():
    frame = readings().fillna({"checked": "unknown"})
    fit = learners.ConvexPULearner(known_normal=CHECKED).train(to_table(frame, "checked"))
    assert "would measure the wrong thing" in fit.cautions[0]


@pytest.mark.parametrize("step", [Normalize(), lambda table: PCA(n_components=3)(table)(table)])
def test_preprocessors_are_applied_to_new_data(step):
    table = to_table(readings())
    fit = learners.ConvexPULearner(known_normal=CHECKED, preprocessors=[step]).train(table)
    assert top(fit.scores, 6) == PLANTED
    np.testing.assert_allclose(scores_of(fit.model.annotate(to_table(readings()))), fit.scores)


def test_a_discretised_column_counts_as_categories():
    fit = learners.HBOSLearner(preprocessors=Discretize()).train(to_table(readings()))
    assert all(var.is_discrete for var in fit.model.domain.attributes)


def test_known_rows_from_a_second_table():
    table, other = to_table(readings()), to_table(readings()[:50])
    inside = learners.KNNLearner(known_normal=table[:50]).train(table)
    outside = learners.KNNLearner(known_normal=other).train(table)
    assert len(inside.training.X) == len(outside.training.X) == 50
    np.testing.assert_allclose(inside.scores, outside.scores)
    assert top(learners.ConvexPULearner(known_normal=other).train(table).scores, 6) == PLANTED


def test_known_rows_of_the_test_fold_stay_out_of_training():
    table = to_table(readings())
    learner = copy.deepcopy(learners.KNNLearner(known_normal=table[:50]))
    assert len(learner.train(table[20:]).training.X) == 30


def test_an_orange_classifier_as_the_base_learner():
    table = Table(str(SAMPLES / "overlap.tab"))[:800]
    base = LogisticRegressionLearner()
    model = learners.SelfLearningPULearner(classifier=base, known_normal=CHECKED)(table)
    assert metrics.f1_score(table.Y == 0, model(table) == 0) > 0.9
    assert b"Orange.data.table" not in pickle.dumps(model)


def test_arrays_and_instances_can_be_predicted():
    model, table = clean_fit(learners.RobustOCSVMLearner).model, to_table(readings())
    X = table.transform(Domain(model.domain.attributes)).X
    assert np.flatnonzero(model(X)).tolist() == PLANTED
    assert (model(table[119]), model(table[0])) == (1, 0)


def test_scores_of_evaluation_match_scikit_learn():
    table = Table(str(SAMPLES / "tumours.tab"))
    results = CrossValidation(k=3)(table, [learners.RobustOCSVMLearner()])
    truth, chance = results.actual == 0, results.probabilities[0, :, 0]
    assert RareAveragePrecision(results) == pytest.approx(
        metrics.average_precision_score(truth, chance)
    )
    assert AUC(results) > 0.93

    judge = Truth(
        table[results.row_indices], learners.KnownAnomaly("diagnosis", "malignant"), chance
    )
    expected = metrics.precision_recall_fscore_support(truth, chance > 0.4, average="binary")
    assert judge.precision_recall_f1(0.4) == pytest.approx(expected[:3])


@pytest.mark.parametrize("name", ["iris", "housing"])
def test_a_model_flags_its_own_training_table_whatever_the_class(name):
    table = Table(name)
    model = learners.HBOSLearner()(table)
    flagged = model.score(table) > model.threshold
    np.testing.assert_array_equal(model(table), flagged)
    np.testing.assert_array_equal(model(table, Model.Value), flagged)
    np.testing.assert_array_equal(model(table, Model.ValueProbs)[1][:, 1] > 0.5, flagged)


def test_the_matrix_of_data_in_the_models_domain_scores_as_the_table():
    frame = readings().assign(shift=np.resize(["day", "night"], 120))
    model = learners.KNNLearner()(to_table(frame))
    frame.loc[:2, "shift"] = "Sunday", "DAY", None
    frame.loc[3, "heat"] = np.inf
    table = to_table(frame[frame.columns[::-1]])
    converted = model.data_to_model_domain(table)
    assert [var.name for var in converted.domain.attributes] == ["heat", "load", "noise", "shift"]
    np.testing.assert_array_equal(model(converted.X, Model.Probs), model(table, Model.Probs))
    np.testing.assert_array_equal(model.score(converted), model.score(table))
    assert np.flatnonzero(model(converted.X)).tolist() == [0, 3, *PLANTED]
    with pytest.raises(ValueError, match="lacks columns that the model needs: 'load'"):
        model.data_to_model_domain(to_table(frame.drop(columns="load")))


def test_another_threshold_gives_a_new_model_with_the_same_scores():
    model, table = clean_fit(learners.KNNLearner).model, to_table(readings())
    scores, before = model.score(table), model.threshold
    lower = model.with_threshold(np.median(scores))
    assert (lower(table).sum(), model.threshold) == (60, before)
    np.testing.assert_array_equal(lower.score(table), scores)
    with pytest.raises(ValueError, match="threshold"):
        model.with_threshold(np.nan)


@pytest.mark.parametrize("kind", [learners.LOFLearner, learners.LPULearner])
def test_any_model_stands_by_the_answers(kind):
    table, learner = to_table(readings()), make(kind)
    given = (1, ANOMALY), (119, NORMAL)
    learner.answers = [make_answers(table, [row], FEATURES, code)[0] for row, code in given]
    model = pickle.loads(pickle.dumps(learner(table)))
    assert model(table)[[1, 118, 119]].tolist() == [1, 1, 0]


def test_scikit_learn_never_sees_a_limit_on_threads_that_another_fit_may_lift(monkeypatch):
    """Another fit holds the limit as k-means starts, and ends while it runs."""
    other, fit = single_threaded_blas(), KMeans.fit

    def overlapped(*arguments, **options):
        other.__enter__()
        with threadpool_limits(1, "blas"):
            other.__exit__()
            return fit(*arguments, **options)

    monkeypatch.setattr(KMeans, "fit", overlapped)
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        learners.CBLOFLearner()(to_table(readings()))
        assert threadpool_info() == before
