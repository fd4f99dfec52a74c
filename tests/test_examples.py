"""Each example runs through the real signal manager, and does what its annotation says."""

import re

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from openpyxl import load_workbook
from Orange.canvas.config import Config
from Orange.evaluation import AUC, F1
from orangecanvas.application.examples import workflows
from sklearn.metrics import f1_score

from support.canvas import EXAMPLES, Canvas
from tests.tables import flags_of


@pytest.fixture
def example(qtbot):
    opened = []

    def open_example(number):
        opened.append(Canvas(EXAMPLES[number - 1]))
        assert opened[-1].errors() == []
        return opened[-1]

    yield open_example
    for canvas in opened:
        canvas.close()


def judged(canvas):
    canvas.settle()
    figures = re.findall(r"(precision|recall|F1) (\d\.\d+)", canvas["Outlier Score"].summary.text())
    return {name: float(value) for name, value in figures}


def test_orange_lists_the_examples():
    assert len(EXAMPLES) == 11
    assert set(map(str, EXAMPLES)) <= {found.abspath() for found in workflows(Config())}


def test_find_outliers(example):
    canvas = example(1)
    before = judged(canvas)
    assert before["precision"] > 0.4
    plot = canvas["Scatter Plot"]
    assert plot.attr_color.name == "Outlier score"
    assert plot.get_subset_mask().sum() == len(canvas.output("Outlier Score", "Outliers"))
    canvas["Outlier Score"].set_options(threshold_from="share", share=15.0)
    assert judged(canvas)["recall"] > before["recall"]
    assert judged(canvas)["precision"] < before["precision"]


def test_known_normal_rows(example):
    canvas = example(2)
    assert 0.08 < canvas.output("Class-Prior Estimation", "Prior")[0]["Anomaly share"] < 0.13
    assert judged(canvas)["F1"] > 0.9
    assert canvas["Scatter Plot"].get_subset_mask().sum() > 80


def test_compare_methods(example):
    canvas = example(3)
    results = canvas.output("Test and Score", "Evaluation Results")
    assert len(results.learner_names) == 4
    automatic, robust, eta, lof = AUC(results)
    assert automatic > max(robust, eta) > 0.65
    # The lesson: anomalies that lie in groups hide from a local method.
    assert automatic > lof + 0.1
    assert (F1(results, target=0) < np.minimum(AUC(results), F1(results, average="weighted"))).all()
    assert canvas["Test and Score"].class_selection == "anomaly"
    assert canvas["ROC Analysis"].target_cb.currentText() == "anomaly"


def test_pu_comparison(example):
    results = example(4).output("Test and Score", "Evaluation Results")
    f1 = dict(zip(results.learner_names, F1(results, target=0), strict=True))
    assert len(f1) == 8
    for name in ("Self-Learning PU", "Boosted PU"):
        assert f1[name] > max(f1["Random Forest"] - 0.1, f1["Standard OCSVM"])


@pytest.mark.parametrize(
    ("title", "score"), [("Review", "Outlier Score"), ("Boosted PU", "Outlier Score (PU)")]
)
def test_review(example, qtbot, title, score):
    canvas = example(5)
    widget = canvas[title]

    def f1():
        return f1_score(widget.data.Y == 0, flags_of(canvas.output(score, "Data")))

    before = f1()
    for count in range(50):
        qtbot.keyClick(widget.review, Qt.Key_N if widget.data.Y[widget.review.row] else Qt.Key_A)
        if count % 10 == 9:
            canvas.settle()
    assert len(widget.answers) == 50
    assert f1() > before
    qtbot.waitUntil(lambda: widget.review.card.card is not None)
    assert f"{widget.data.domain.class_var.name}: " in widget.review.card.title.text()


@pytest.mark.parametrize("corner", [(0.85, 0.85), (0.9, 0.1)])
def test_paint_outliers(example, corner):
    canvas = example(6)
    paint = canvas["Paint Data"]
    points = np.random.default_rng(0).normal(corner, 0.025, (6, 2))
    paint.data = [*paint.data, *([x, y, 0.0] for x, y in points)]
    paint.commit.now()
    canvas.settle()
    standard, robust, eta = canvas["Boundary Plot"].comparison.stages
    assert not standard[-1].flagged[-6:].all()
    assert robust[-1].flagged[-6:].all()
    assert eta[-1].flagged[-6:].all()
    assert eta[0].roles["Discarded"].sum() < eta[-1].roles["Discarded"].sum()


def test_overlap_and_prior(example):
    canvas = example(7)

    def choose(index):
        canvas["Select Rows"].cond_list.cellWidget(0, 2).setCurrentIndex(index)
        canvas["Select Rows"].conditions_changed()
        (prior,) = canvas.output("Class-Prior Estimation", "Prior")
        width = prior["Normal share, high"] - prior["Normal share, low"]
        return judged(canvas) | {"share": prior["Anomaly share"], "width": width}

    little, much, some = choose(1), choose(3), choose(2)
    assert little["share"] == pytest.approx(0.2, abs=0.03)
    assert little["F1"] > max(0.9, some["F1"]) and some["F1"] > much["F1"]
    assert little["width"] < min(some["width"], much["width"])
    canvas["Class-Prior Estimation"].set_options(manual=True, prior=50.0)
    assert judged(canvas)["precision"] < some["precision"] - 0.1
    assert canvas.errors() == []


def test_messy_spreadsheet(example):
    canvas = example(8)
    left_out = {use.name for use in canvas["Anomaly Detector"].columns.uses if not use.used}
    assert left_out == {"Reading no.", "Taken at", "Checked"}
    outliers = canvas.output("Outlier Score", "Outliers")
    reasons = dict(zip(*map(outliers.get_column, ("Reading no.", "Reason")), strict=True))
    assert sorted(reasons) == [1058, 1134, 1246, 1319]
    assert re.match("High Power 13.1; for Flow|Low Flow 24; for Power", reasons[1246])
    assert flags_of(canvas["Save Model"].data.annotate(canvas["File"].data)).sum() == 4


def test_sales_audit(example, qtbot, tmp_path):
    canvas = example(9)
    assert judged(canvas)["precision"] == 1
    button = canvas["Outlier Score"].workbook
    with qtbot.waitSignal(button.saved):
        button.save(tmp_path / "audit.xlsx")
    book = load_workbook(tmp_path / "audit.xlsx")
    assert book.sheetnames == ["Summary", "Kinds", "Ranked rows"]
    assert (book["Kinds"]["C1"].value, book["Ranked rows"].max_row) == ("Total Value", 31)
    qtbot.keyClick(canvas["Review"].review, Qt.Key_A)
    assert len(canvas.output("Review", "Answers")) == 1


def test_cleaning_the_penguins(example):
    cells = example(10).output("Unexpected Values", "Cells")
    assert list(dict.fromkeys(cells.get_column("Row")))[:3] == [301, 41, 201]
    assert "Gentoo" in cells.get_column("Expected value")


def test_incidents(example):
    canvas = example(11)
    incidents, log = canvas.output("Incident Timeline", "Incidents"), canvas["File"].data
    # A list short enough to read, with every known incident near its top.
    assert len(incidents) <= 13
    known = log.get_column("Known incident").astype(float)
    windows, times = np.cumsum(np.diff(known, prepend=0) == 1) * known, log.get_column("Time")
    spans = zip(*map(incidents[:8].get_column, ("Start", "End")), strict=True)
    met = {window for low, high in spans for window in windows[(low <= times) & (times <= high)]}
    assert met - {0} == {1, 2, 3, 4}
