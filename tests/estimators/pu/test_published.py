"""Algorithms 1 and 2 against cases worked out on paper."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly.estimators.pu import BoostedPU, SelfLearningPU
from orangecontrib.anomaly.estimators.pu.classifier import Trainer
from orangecontrib.anomaly.estimators.pu.estimate import Estimate
from orangecontrib.anomaly.estimators.pu.published import boosting_weights, paced, ranked_share
from orangecontrib.anomaly.estimators.pu.rounds import Plan
from orangecontrib.anomaly.estimators.questions import Analyst

from .tables import PUBLISHED, blobs

pytestmark = pytest.mark.usefixtures("small_forests")

# Known-normal rows at -9 to 0, and unlabeled ones at 1 to 20. With π = 0.6, 8 of those are
# anomalies and 12 normal. s = 0.5 gives 4 seeds. A prior set by hand gives r = 0.95, so the two
# ranked steps bring the anomalies to 5.8 and 7.6, and the normal rows to 5.7 and 11.4.
LINE = np.arange(-9.0, 21)[:, None]
KNOWN = LINE[:, 0] <= 0
ON_PAPER = PUBLISHED | {"prior": 0.6, "reliable_share": 0.5, "steps": 3}


class Midpoint:
    """Cuts halfway between the means of the classes."""

    def fit(self, X, y):
        self.cut = (X[y == 0].mean() + X[y == 1].mean()) / 2

    def predict_proba(self, X):
        return 0.5 + (X - self.cut) * [-0.01, 0.01]


def just_labelled(model):
    return [LINE[stage.roles["Just labelled"], 0].tolist() for stage in model.stages(LINE)]


def test_algorithm_1_on_paper():
    model = SelfLearningPU(classifier=Midpoint(), **ON_PAPER).fit(LINE, KNOWN)
    assert just_labelled(model) == [
        [17, 18, 19, 20],
        [1, 2, 3, 4, 5, 6, 15, 16],
        [7, 8, 9, 10, 11, 13, 14],
        [12],
    ]
    # The means are then 1 and 16.5. So 12 is an anomaly by its side of 8.75, though π has no room.
    assert LINE[model.labelled_anomaly_, 0].tolist() == list(range(12, 21))
    # The last classifier alone is the model: its means are 1 and 16.
    assert model.predict([[8.4], [8.6]]).tolist() == [1, -1]
    assert np.isnan([step.weight for step in model.steps_]).all()
    assert model.stages(LINE)[1].story == "Added 2 anomalies and 6 normal rows; 8 still unlabeled."


def test_algorithm_2_on_paper(monkeypatch):
    cuts = iter([16.5, 14.5, 12.5, 10.5])

    def voting_at_the_next_cut(trainer, *_):
        cut = next(cuts) - trainer.centre[0]
        return lambda X: 1.0 * (X[:, 0] > cut), 1.0 * (trainer.X[:, 0] > cut), np.ones(1)

    monkeypatch.setattr(Trainer, "fit", voting_at_the_next_cut)
    answers = {x + 9: x > 12 for x in (9, 11, 13, 15)}
    model = BoostedPU(**ON_PAPER).fit(LINE, KNOWN, answers=answers)
    assert just_labelled(model) == [
        [9, 11, 13, 15, 19, 20],
        [1, 2, 3, 4, 17, 18],
        [5, 6, 7, 8, 10, 14, 16],
        [12],
    ]
    # The cuts miss 13 and 15; 13; nothing; and 11.
    assert [step.error for step in model.steps_] == [0.5, 0.25, 0, 0.25]
    # α is ½ ln of 51/49, 3, 7 and 3: 0.020, 0.549, 0.973 and 0.549, which sum to 2.092.
    weights = [step.weight for step in model.steps_]
    assert weights == pytest.approx([0.010, 0.263, 0.465, 0.263], abs=1e-3)
    between = np.array([[10.2], [11.5], [13.5], [15.5], [17.5]])
    assert model.outlier_score(between) == pytest.approx([0, 0.263, 0.728, 0.990, 1], abs=2e-3)
    # After step 1 the committee has two members: 0.549 of 0.569 votes against 15.5.
    assert model.stages(LINE)[1].score(between)[3] == pytest.approx(0.965, abs=2e-3)


def test_equation_11():
    assert ranked_share(Estimate(0.8, 0.7, 0.85), 0.3) == pytest.approx(0.15 / 0.2)
    assert ranked_share(Estimate(0.4, 0.32, 0.5), 0.3) == pytest.approx(0.32 / 0.4)
    assert ranked_share(Estimate(0.9, 0.5, 1), 0.7) == 0.85
    assert ranked_share(Estimate(0.9, 0.9, 0.9), 1) == 0.95


def test_equation_17_is_finite_and_positive_at_any_error():
    odds = np.exp(2 * boosting_weights(np.array([0, 0.2, 0.5, 1, np.nan]), 10))
    np.testing.assert_allclose(odds, [19, 4, 51 / 49, 51 / 49, 51 / 49])


@pytest.mark.parametrize(
    ("anomalies", "gap", "settings"),
    [(0, 6, {}), (40, 1, {}), (40, 6, {"reliable_share": 1}), (40, 3, {"prior": 0.5})],
)
@pytest.mark.parametrize("budget", [0, 40])
def test_every_step_labels_rows_and_none_most(anomalies, gap, settings, budget):
    X, known, anomaly = blobs(60, 200 - anomalies, anomalies, gap)
    model = BoostedPU(budget, "random", **PUBLISHED | settings).fit(X, known, anomaly.__getitem__)
    added = [step.anomalies_added + step.normals_added for step in model.steps_]
    assert sum(added) == 200
    assert min(added[1:]) > 0
    assert max(added) < 100
    assert [len(stage.roles["Asked about"]) for stage in model.stages(X)] == [0, *[budget / 4] * 4]
    if budget:
        errors, weights = np.array([(step.error, step.weight) for step in model.steps_]).T
        alphas = boosting_weights(errors, budget)
        np.testing.assert_allclose(weights, alphas / alphas.sum())


def test_an_overturned_label_shows_at_both_of_its_steps():
    X, known, anomaly = blobs(60, 90, 10)
    model = BoostedPU(60, "random", **PUBLISHED | {"prior": 0.5}).fit(X, known, anomaly.__getitem__)
    seeding, first, *_ = (stage.roles for stage in model.stages(X))
    assert len(seeding["Reliable anomaly"]) == model.steps_[0].anomalies_added == 35
    overturned = np.setdiff1d(seeding["Reliable anomaly"], first["Reliable anomaly"])
    assert len(overturned) == model.steps_[1].corrected > 0
    assert set(overturned) <= set(first["Just labelled"]) & set(first["Asked about"])


def test_k_and_r_on_paper():
    # r = 0.875 is 7 of the 8 anomalies, so after the 4 seeds K = 2 takes a whole step and a half.
    # The normal rows keep pace: two thirds of 10.5, and then the rest.
    settings = ON_PAPER | {"step_size": 2, "labelled_share": 0.875, "steps": 9}
    model = SelfLearningPU(classifier=Midpoint(), **settings).fit(LINE, KNOWN)
    assert just_labelled(model) == [
        [17, 18, 19, 20],
        [1, 2, 3, 4, 5, 6, 7, 15, 16],
        [8, 9, 10, 14],
        [11, 12, 13],
    ]


@given(
    st.floats(0.01, 1), st.integers(1, 10**6), st.floats(0, 1), st.floats(0, 1), st.integers(1, 999)
)
def test_any_k_and_r_give_a_plan_that_ends(prior, unlabeled, reliable_share, share, size):
    start = Plan(4, reliable_share, False, False, Analyst())
    plan, cautions = paced(start, Estimate(prior, prior, prior), unlabeled, share, size)
    assert 2 <= plan.steps == len(plan.done) <= 100
    assert (plan.done[0], plan.done[-1]) == (0, 1) and (np.diff(plan.done) > 0).all()
    anomalies = max(share - reliable_share, 0) * unlabeled * (1 - prior)
    assert any("Raise K" in caution for caution in cautions) == (anomalies > 99 * size)
    assert any("Raise r" in caution for caution in cautions) == (share < reliable_share)


@pytest.mark.parametrize("share", [0, 0.2, 1])
def test_p_takes_the_place_of_the_budget(share):
    settings = ON_PAPER | {"asked_share": share, "labelled_share": 1}
    model = BoostedPU(1, classifier=Midpoint(), **settings)
    assert len(model.fit(LINE, KNOWN, lambda rows: LINE[rows, 0] > 12).answers_) == 20 * share


@pytest.mark.parametrize("wrong", [{"asked_share": 20}, {"step_size": 0}, {"labelled_share": 85}])
def test_p_k_and_r_are_checked(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        BoostedPU(**wrong).fit(LINE, KNOWN)
