"""The tables that come with Orange, with nothing set."""

import numpy as np
import pytest
from Orange.data import Table
from Orange.evaluation import AUC, F1, CrossValidation
from Orange.widgets.evaluate.owpredictions import OWPredictions
from orangecanvas.scheme.signalmanager import LazyValue
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.columns.roles.labels import normal_index
from orangecontrib.anomaly.widgets.base.options import EXPERT
from tests.tables import flags_of
from tests.widgets.kinds import PU, OWEtaOCSVM, OWPUPretraining, OWRobustOCSVM, OWSelfLearning


@pytest.mark.parametrize(
    ("name", "normal", "kind", "picked"),
    [
        ("iris", "Iris-setosa", OWPUPretraining, False),
        ("iris", "Iris-virginica", OWRobustOCSVM, True),
        ("zoo", "mammal", OWEtaOCSVM, False),
    ],
)
def test_one_class_against_the_rest_agrees_with_scikit_learn(name, normal, kind, picked, drive):
    table = Table(name)
    driven = drive(kind, table, normal_value=normal * picked)
    assert f"'{normal}' counts as normal" in driven.summary
    target, learner = table.domain.class_var.values.index(normal), driven["Learner"]
    results = CrossValidation(k=3, store_models=True)(table, [learner])
    assert not any(results.failed)
    rows, models = (
        [table[results.row_indices[fold]] for fold in results.folds],
        results.models[:, 0],
    )
    flags = np.concatenate([flags_of(m.annotate(r)) for m, r in zip(models, rows, strict=True)])
    is_normal = results.actual == target
    assert F1(results, target=target)[0] == pytest.approx(f1_score(is_normal, flags == 0))
    for fold, model, own in zip(results.folds, models, rows, strict=True):
        by_probability = roc_auc_score(is_normal[fold], results.probabilities[0, fold, target])
        assert by_probability == pytest.approx(roc_auc_score(is_normal[fold], -model.score(own)))
    np.testing.assert_allclose(results.probabilities.sum(axis=2), 1)
    if kind is OWPUPretraining:
        assert AUC(results, target=target)[0] > 0.99


@pytest.mark.parametrize("folds", [3, 7, 20, 50])
def test_every_fold_of_equal_classes_takes_the_same_as_normal(folds):
    iris = Table("iris")
    for table in (iris, iris[50:]):
        splits = StratifiedKFold(folds, shuffle=True, random_state=0).split(table.X, table.Y)
        assert {normal_index(table[rows], None) for rows, _ in splits} == {table.Y[0]}


def test_the_normal_class_is_named_outside_the_expert_settings(drive):
    driven = drive(OWRobustOCSVM, Table("iris"))
    assert OWRobustOCSVM.normal_value.group != EXPERT
    assert driven.wait().controls.normal_value.currentText() == "Automatic: Iris-setosa"
    assert "connect the normal rows to Known Normal" in driven.summary
    control = driven.send("Data", Table("housing")).wait().controls.normal_value
    assert not control.isVisibleTo(driven.widget)


@pytest.mark.parametrize("name", ["housing", "iris", "zoo", "titanic"])
def test_predictions_shows_the_flags(name, drive):
    table = Table(name)
    ours = drive(OWRobustOCSVM, table, threshold_from="share")
    predictions = drive(OWPredictions, table).send("Predictors", ours["Model"])
    assert not predictions.messages("Error")
    output = predictions["Predictions"]
    output = output.get_value() if LazyValue.is_lazy(output) else output
    flagged = output.get_column(ours["Model"].name) != ours["Model"].normal_index
    np.testing.assert_array_equal(flagged, flags_of(ours["Data"]))


def test_a_model_of_a_numeric_class_takes_arrays_too():
    housing = Table("housing")
    model = learners.RobustOCSVMLearner(contamination=0.05)(housing)
    in_order = housing.transform(model.domain)
    np.testing.assert_array_equal(model(in_order.X), model(housing))


@pytest.mark.parametrize("kind", PU)
def test_pu_widgets_name_the_species_and_ask_for_no_marks(kind, drive):
    driven = drive(kind, Table("iris"), revealed=30)
    shown = driven.summary + (driven.details if kind is OWSelfLearning else "")
    assert "30% of the rows where 'iris' is 'Iris-setosa'" in shown
    assert "Not checked" not in driven.summary
    assert "Only 15 rows are known" in driven.messages("Warning")
    assert "mark" not in driven.messages("Warning").lower()


def test_anomalies_below_the_line_are_a_lower_bound(drive):
    driven = drive(OWSelfLearning, Table("titanic"))
    assert "Below the line there are at least" in driven.summary
    assert "those that look normal cannot be counted" in driven.summary


def test_thin_evidence_is_named_and_the_highest_rows_are_listed(drive):
    values = np.random.default_rng(1).normal(size=(90, 3))
    table = Table.from_numpy(None, values)
    driven = drive(OWSelfLearning, table).send("Known Normal", table[:30])
    assert not len(driven["Outliers"])
    assert "30 known rows are too few to rule out" in driven.messages("Warning")
    assert driven.wait().top_rows.rows.rowCount() == 50
