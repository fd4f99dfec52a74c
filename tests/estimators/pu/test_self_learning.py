"""Algorithms 1 and 2: steps, questions and answers."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.estimators.pu import BoostedPU, SelfLearningPU
from orangecontrib.anomaly.estimators.pu.mixture import worthwhile_cut

from .tables import PUBLISHED, blobs, with_unlabeled

pytestmark = pytest.mark.usefixtures("small_forests")


def asking(table, **settings):
    """The model, and every row that it asked about."""
    asked = []

    def feedback(rows):
        asked.extend(rows.tolist())
        return table.anomaly[rows]

    return BoostedPU(**settings).fit(table.X, table.known, feedback), asked


def test_the_count_maximises_expected_f1():
    # With 2.4 anomalies expected, flagging 2, 3 or 4 rows gives an F1 of 0.82, 0.83 or 0.75.
    chance = np.array([0.15, 0.9, 0.45, 0.9])
    assert worthwhile_cut(chance, np.ones(4), 0.1) == pytest.approx(2.25 / 5.4)
    assert worthwhile_cut(np.full(50, 0.02), np.ones(50), 0.1) == 0.1


def test_the_record_of_the_steps_is_consistent():
    X, known, anomaly = blobs()
    X = np.c_[X, np.random.default_rng(1).random(len(X))]
    model = SelfLearningPU(steps=2).fit(X, known)
    np.testing.assert_array_equal(model.labelled_at_ == -1, known)
    assert (model.labelled_anomaly_ == anomaly).mean() > 0.98
    stages = model.stages(X)
    assert [stage.name for stage in stages] == ["Seeding", "Step 1", "Step 2"]
    taken = np.cumsum([step.anomalies_added for step in model.steps_]).tolist()
    assert [len(stage.roles["Reliable anomaly"]) for stage in stages] == taken
    np.testing.assert_array_equal(stages[0].roles["Reliable anomaly"], model.reliable_)
    assert len(stages[-1].roles["Unlabeled"]) == 0
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert model.feature_importances_[2] < 0.1


def test_a_given_classifier_is_used_and_left_unfitted():
    X, known, anomaly = blobs()
    classifier = LogisticRegression()
    model = SelfLearningPU(classifier=classifier).fit(X, known)
    assert model.score_function_.function.model.classifier.coef_.min() > 0
    assert not hasattr(classifier, "coef_")
    assert ((model.predict(X) == -1) == anomaly).mean() > 0.98


@pytest.mark.parametrize(
    ("budget", "settings"),
    [(23, {}), (1000, {}), (23, {"questions": "random"}), (23, PUBLISHED)],
)
def test_budget_is_kept_nothing_is_asked_twice_and_no_answer_is_dropped(budget, settings):
    table = blobs(40, 60, 20, gap=2)
    table = with_unlabeled(table, table.X[-10:])
    model, asked = asking(table, budget=budget, **settings)
    assert len(asked) == len(np.unique(table.X[asked], axis=0)) == min(budget, 80)
    assert sum(step.questions for step in model.steps_) == len(asked)
    assert not table.known[asked].any()
    assert model.answers_ == {row: table.anomaly[row] for row in asked}
    np.testing.assert_array_equal(model.labelled_anomaly_[asked], table.anomaly[asked])
    np.testing.assert_array_equal(model.predict(table.X[asked]) == -1, table.anomaly[asked])
    assert sorted([*asked, *model.review_order_]) == sorted({*asked, *model.review_order_})
    assert len(asked) + len(model.review_order_) == 80
    total = sum(step.weight for step in model.steps_)
    assert total == pytest.approx(1 if settings == PUBLISHED else np.nan, nan_ok=True)
    assert all(0 <= step.error <= 1 for step in model.steps_)


def test_without_answers_boosting_is_self_learning():
    X, known, _ = table = blobs(gap=3)
    model, asked = asking(table, budget=0)
    assert asked == []
    np.testing.assert_array_equal(
        model.training_scores_, SelfLearningPU().fit(X, known).training_scores_
    )


def test_answers_overrule_the_model_and_the_known_mask():
    X, known, _ = blobs()
    answers = {0: True, 100: True, len(X) - 1: False}
    model = BoostedPU().fit(X, known, answers=answers)
    assert model.predict(X[list(answers)]).tolist() == [-1, -1, 1]
    assert model.answers_ == answers
    assert known[0]


def test_answers_clear_a_far_group_of_normal_rows():
    table = blobs()
    group = np.random.default_rng(1).normal([-12, 0], 0.5, size=(25, 2))
    table = with_unlabeled(table, group)
    table.anomaly[-25:] = False
    model, _ = asking(table, budget=12)
    assert (model.predict(group) == 1).all()
    assert (model.predict(table.X[table.anomaly]) == -1).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"prior": 0},
        {"prior": "guess"},
        {"steps": 0},
        {"budget": -1},
        {"questions": "all"},
        {"reliable_share": 70},
        {"classifier": "forest"},
    ],
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(DataError, match=next(iter(settings))):
        BoostedPU(**settings).fit(*blobs()[:2])


def test_bad_answers_are_refused():
    X, known, _ = blobs()
    with pytest.raises(DataError, match="keyed by row"):
        BoostedPU().fit(X, known, answers={len(X): True})
    with pytest.raises(DataError, match="feedback must return"):
        BoostedPU().fit(X, known, feedback=lambda rows: ["yes"] * len(rows))
