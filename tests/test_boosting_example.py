"""The example of a wrong prior does what its annotation says."""

import pytest
from Orange.evaluation import F1, Recall


def test_boosting_repairs_a_wrong_prior_and_adds_little_to_the_estimate(example):
    canvas = example(13)
    results = canvas.output("Test and Score", "Evaluation Results")
    assert len(results.folds) == 2
    f1, recall = (
        dict(zip(results.learner_names, score(results, target=0), strict=True))
        for score in (F1, Recall)
    )
    assert f1["Estimated π, boosted"] == pytest.approx(f1["Estimated π, no answers"], abs=0.06)
    lost = f1["Estimated π, no answers"] - f1["Wrong π, no answers"]
    assert lost == pytest.approx(0.2, abs=0.07)
    assert recall["Wrong π, no answers"] < 0.5
    assert f1["Wrong π, boosted"] - f1["Wrong π, no answers"] > lost / 2

    data = canvas["File"].data
    is_unlabeled = [str(row["checked"]) != "ok" for row in data]
    assert data.Y[is_unlabeled].mean() == pytest.approx(0.63, abs=0.005)
    assert canvas["Wrong π, boosted"].weights.is_drawn
    assert "anomalies are expected" in str(canvas["Wrong π, boosted"].Warning.caution)
