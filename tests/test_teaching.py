"""The lessons' examples do what their notes say, and give the figures on the teachers' page."""

import re
from pathlib import Path

import numpy as np
import pytest
from AnyQt.QtCore import QPointF
from Orange.evaluation import AUC, F1
from sklearn.metrics import f1_score

from orangecontrib.anomaly.learners import EtaOCSVMLearner, RobustOCSVMLearner
from tests.tables import flags_of

PAGE = (Path(__file__).parents[1] / "doc/teaching.md").read_text("utf-8")
OUTLIERS = slice(150, 156)


def page_table(heading):
    """The cells of the table whose first column has this heading."""
    (body,) = re.findall(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)
    return [line.strip("| ").split(" | ") for line in body.splitlines()]


def test_outliers_stretch_the_standard_svm_alone(example):
    canvas = example(6)
    plot = canvas["Boundary Plot"]

    def check():
        canvas.settle()
        standard, robust, eta = plot.comparison.stages
        assert standard[-1].flagged[OUTLIERS].sum() < 3
        assert robust[-1].flagged[OUTLIERS].all()
        assert not eta[0].flagged[OUTLIERS].any()
        assert (eta[-1].flagged & eta[-1].roles["Discarded"])[OUTLIERS].all()

    check()
    vectors = [stages[-1].roles["Support vector"] for stages in plot.comparison.stages]
    assert [mask[OUTLIERS].sum() for mask in vectors] == [3, 1, 0]
    assert plot.editing and plot.player.play.isEnabled()
    assert set(plot.comparison.lines) == {"the model's boundary"}
    for row, (x, y) in enumerate(plot.data.X[OUTLIERS], OUTLIERS.start):
        plot.grab_point(row)
        plot.drop_point(QPointF(x + 0.05, y - 0.75))
    check()


def test_the_svms_settings(example):
    canvas = example(6)
    plot, panels = canvas["Boundary Plot"], ["Standard SVM", "Robust OCSVM", "Eta OCSVM"]
    for number, (title, setting, flagged, outliers) in enumerate(rows := page_table("Panel")):
        symbol, value = setting.rstrip("%").split(" = ")
        name = {"ν": "nu", "λ": "lam", "β": "beta"}[symbol]
        if title != rows[number - 1][0]:
            assert getattr(canvas[title], name) == float(value)
        else:
            canvas[title].set_options(**{name: float(value)})
            canvas.settle()
        flags = plot.comparison.stages[panels.index(title)][-1].flagged
        assert (flags.sum(), flags[OUTLIERS].sum()) == (int(flagged), int(outliers)), setting


def test_where_eta_starts(example):
    canvas = example(6)
    plot, eta = canvas["Boundary Plot"], canvas["Eta OCSVM"]
    for start, gamma, *expected in page_table("First round"):
        eta.controls.first_round.setCurrentText(start)
        eta.controls.gamma_from.setCurrentText(gamma)
        canvas.settle()
        rounds = plot.comparison.stages[2]
        flags = rounds[-1].flagged
        assert [len(rounds), flags.sum(), flags[OUTLIERS].sum()] == list(map(int, expected))
    assert "one round is enough" in plot.story.text()
    model = EtaOCSVMLearner()(plot.data)
    assert np.flatnonzero(flags_of(model.annotate(plot.data))).tolist() == list(range(150, 156))


def test_the_slides_comparison(example):
    canvas = example(3)
    results = canvas.output("Test and Score", "Evaluation Results")
    auc = dict(zip(results.learner_names, AUC(results), strict=True))
    assert len(auc) == 12
    assert min(auc.values()) > 0.85
    assert auc["Eta OCSVM"] > auc["Standard OCSVM"] > auc["Robust OCSVM"] > 0.9
    for name, area, vectors, *_ in page_table("Method"):
        assert auc[name] == pytest.approx(float(area), abs=0.006)
        fit = canvas.output(name, "Learner").train(canvas["File"].data)
        assert len(fit.estimator.support_) == pytest.approx(int(vectors), abs=2)
    data = canvas["File"].data
    malignant = data.domain.class_var.values.index("malignant")
    assert F1(results, target=malignant)[results.learner_names.index("Robust OCSVM")] == 0
    flags = flags_of(RobustOCSVMLearner(gamma="published")(data).annotate(data))
    assert f1_score(malignant == data.Y, flags) == pytest.approx(0.6, abs=0.05)
    assert canvas["Test and Score"].class_selection == "malignant"
    assert canvas["ROC Analysis"].target_cb.currentText() == "malignant"


def test_overlap_and_a_wrong_prior(example):
    canvas = example(7)
    prior, rows, plot = (
        canvas[t] for t in ("Class-Prior Estimation", "Select Rows", "Boundary Plot")
    )

    def column(title, name):
        return canvas.output(title, "Steps").get_column(name)

    (estimate,) = canvas.output("Class-Prior Estimation", "Prior")
    assert estimate["Anomaly share"] == pytest.approx(0.18, abs=0.01)
    added = np.c_[
        column("Self-Learning", "Anomalies added"), column("Self-Learning", "Normals added")
    ]
    np.testing.assert_allclose(
        added, [list(map(int, row[1:])) for row in page_table("Step")], atol=6
    )
    alone, boosted = plot.comparison.stages
    assert [s.roles["Just labelled"].sum() for s in alone] == added.sum(axis=1).tolist()
    assert [s.roles["Asked about"].sum() for s in boosted] == [0, 25, 25, 25, 25]

    overlaps = rows.cond_list.cellWidget(0, 2)
    plot.controls.show_truth.click()
    for overlap, share, *expected in page_table("Overlap"):
        if overlaps.currentText() != overlap:
            overlaps.setCurrentText(overlap)
            rows.conditions_changed()
        if share != "estimated":
            prior.set_options(manual=True, prior=float(share.rstrip("%")))
        canvas.settle()
        titles = "".join(panel.titleLabel.text for panel in plot.plot.panels)
        alone, boosted = map(float, re.findall(r"True F1 (\d\.\d\d)", titles))
        assert [alone, boosted] == pytest.approx(list(map(float, expected)), abs=0.06)
        assert abs(boosted - alone) < 0.06
        assert "judged on 400 rows" in plot.story.text()
    assert column("Self-Learning", "Estimated F1")[-1] > column("Self-Learning", "True F1")[-1]
    assert canvas.errors() == []
