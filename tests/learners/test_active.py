import pickle

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table
from Orange.evaluation import CrossValidation
from sklearn.metrics import average_precision_score

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.answers.ledger import Ledger
from orangecontrib.anomaly.answers.records import ANOMALY, NORMAL, make_answers
from orangecontrib.anomaly.answers.sheet import to_sheet
from orangecontrib.anomaly.learners import ActiveDetectorLearner, KnownAnomaly
from tests.estimators.test_active import two_kinds
from tests.tables import CHECKED, to_table

COLUMNS = list("abcd")


def month(seed):
    X, truth = two_kinds(seed, 600)
    checked = np.where((np.arange(600) > 100) & (np.arange(600) % 2 == 0), "ok", None)
    frame = pd.DataFrame(X, columns=COLUMNS).assign(checked=checked)
    return to_table(frame.assign(truth=np.where(truth, "bad", "good")), "truth"), truth


def february():
    table, _ = month(0)
    said = (range(15), NORMAL), (range(40, 55), ANOMALY)
    return [answer for rows, code in said for answer in make_answers(table, rows, COLUMNS, code)]


@pytest.mark.parametrize("kind", [ActiveDetectorLearner, learners.BoostedPULearner])
def test_last_months_answers_teach_this_months_model(kind):
    (march, truth), learner = month(1), kind(known_normal=CHECKED)
    before = learner.train(march)
    learner.answers = february()
    after = learner.train(march)
    gain = [average_precision_score(truth, fit.scores) for fit in (before, after)]
    assert gain[1] > gain[0] + 0.03
    assert getattr(after.estimator, "prior_", None) == getattr(before.estimator, "prior_", None)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(after.model)).score(march), after.scores)


def test_answers_may_come_as_a_table_and_the_start_as_a_model():
    march, truth = month(1)
    start = learners.RobustOCSVMLearner()(month(0)[0])
    model = ActiveDetectorLearner(start=start, answers=to_sheet(Ledger.of(None, february())))(march)
    assert average_precision_score(truth, model.score(march)) > 0.5
    assert average_precision_score(truth, start.score(march)) < 0.2


@pytest.mark.parametrize("kind", [ActiveDetectorLearner, learners.BoostedPULearner])
def test_an_answer_about_a_test_row_never_reaches_its_fold(kind):
    table, _ = month(0)
    learner = kind(known_normal=CHECKED, absent_answers_teach=False)
    plain = CrossValidation(k=2)(table, [learner])
    held = plain.row_indices[plain.folds[0]]
    learner.answers = make_answers(table, held[:20], COLUMNS, ANOMALY)
    answered = CrossValidation(k=2)(table, [learner])
    first, second = plain.folds
    np.testing.assert_array_equal(answered.probabilities[0, first], plain.probabilities[0, first])
    assert not np.allclose(answered.probabilities[0, second], plain.probabilities[0, second])


def test_testing_with_answers_that_could_leak_is_refused():
    learner = ActiveDetectorLearner(answers=to_sheet(Ledger.of(None, february())))
    with pytest.raises(ValueError, match="absent_answers_teach=False"):
        CrossValidation(k=2)(month(0)[0], [learner], suppresses_exceptions=False)


def test_a_column_answers_within_its_budget_where_it_is_filled_and_is_no_feature():
    X, truth = two_kinds(0, 300)
    said = np.where(np.arange(300) % 2, np.where(truth, "x", "y"), None)
    table = to_table(pd.DataFrame(X, columns=COLUMNS).assign(said=said))
    fit = ActiveDetectorLearner(12, feedback=KnownAnomaly("said", ["x"])).train(table)
    assert len(fit.simulated) == 12
    assert all(row % 2 and anomaly == truth[row] for row, anomaly in fit.simulated.items())
    assert [variable.name for variable in fit.model.columns] == COLUMNS


@pytest.mark.parametrize("name", ["titanic", "zoo", "heart_disease"])
def test_categories_repeats_and_blanks(name):
    table = Table(name)
    fit = ActiveDetectorLearner(15, feedback="class").train(table)
    assert np.isfinite(fit.scores).all()
    np.testing.assert_allclose(fit.model.score(table), fit.scores, atol=1e-9)


@pytest.mark.parametrize("sparse", [False, True])
def test_an_absent_row_of_a_wide_table_still_teaches(sparse):
    X = (np.random.default_rng(0).random((60, 150)) < 0.1).astype(float)
    table = to_table(pd.DataFrame(X).rename(columns="w{}".format))
    table = table.to_sparse() if sparse else table
    learner = ActiveDetectorLearner()
    learner.answers = make_answers(table, [0], [v.name for v in table.domain.attributes], ANOMALY)
    model = learner(table[1:])
    assert model.score(table).argmax() == 0
