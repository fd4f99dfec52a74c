"""Each example runs through the real signal manager, and does what its annotation says.

The examples of the lessons are in test_teaching.py.
"""

import re

import numpy as np
import pandas as pd
from AnyQt.QtCore import Qt
from openpyxl import load_workbook
from Orange.canvas.config import Config
from Orange.evaluation import F1
from orangecanvas.application.examples import workflows
from sklearn.metrics import f1_score

from orangecontrib.anomaly.learners import BoostedPULearner, SelfLearningPULearner
from orangecontrib.anomaly.learners.pu_chain import PUBLISHED
from support.canvas import EXAMPLES
from tests.tables import CHECKED, flags_of

IMPORT = "Import Spreadsheet"


def judged(canvas):
    canvas.settle()
    figures = re.findall(r"(precision|recall|F1) (\d\.\d+)", canvas["Outlier Score"].summary.text())
    return {name: float(value) for name, value in figures}


def swap_in_invoices(canvas, folder):
    """Other names, and another order. Row 7 is far too high, and the last repeats row 3."""
    rng = np.random.default_rng(0)
    vendor = rng.integers(8, size=300)
    columns = {
        "Betrag": (40 * 1.6**vendor * rng.lognormal(0, 0.2, 300)).round(2),
        "Rechnung": [f"R-{7 * row}" for row in range(300)],
        "Lieferant": [f"L{number}" for number in vendor],
        "Datum": pd.date_range("2024-01-01", periods=300),
    }
    columns["Betrag"][7] = 90_000
    pd.DataFrame(columns).iloc[[*range(300), 3]].to_csv(folder / "own.csv", index=False)
    canvas[IMPORT].open_file(folder / "own.csv")
    canvas.settle()
    assert canvas.errors() == []


def test_orange_lists_the_examples():
    assert len(EXAMPLES) == 13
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


def test_pu_comparison(example):
    canvas = example(4)
    results = canvas.output("Test and Score", "Evaluation Results")
    f1 = dict(zip(results.learner_names, F1(results, target=0), strict=True))
    assert len(f1) == 9
    beaten = max(f1[name] for name in ("S-EM", "LPU", "Convex PU"))
    published = {"Self-Learning PU (as published)", "Boosted PU (as published)"}
    for name in (*published, "Automatic PU"):
        assert f1[name] > beaten
    assert f1["Automatic PU"] > f1["Standard OCSVM"]
    assert f1["Automatic PU"] > f1["Random Forest"] - 0.1
    for title in ("Self-Learning (as published)", "Boosted PU (as published)"):
        assert canvas.output(title, "Learner").params["procedure"] == "published"
    assert canvas.output("Boosted PU (as published)", "Learner").feedback
    picker = canvas["Automatic PU"].controls.known
    assert (picker.combo.currentText(), picker.values.item(0).text()) == ("checked", "ok")

    # The paper's estimate of the prior is rough on so few rows, and differs between systems.
    # Given the true share instead, its methods must beat the SVM and come near the forest.
    fold = results.folds[0]
    held = results.row_indices[fold]
    test, train = results.data[held], results.data[np.delete(np.arange(len(results.data)), held)]
    is_unlabeled = [str(row["checked"]) != "ok" for row in train]
    settings = PUBLISHED | {"prior": train.Y[is_unlabeled].mean(), "procedure": "published"}
    feedback = canvas.output("Boosted PU (as published)", "Learner").feedback
    boosted = BoostedPULearner(known_normal=CHECKED, feedback=feedback, **settings)
    del settings["questions"]
    svm, forest = (
        f1_score(test.Y == 0, results.predicted[results.learner_names.index(name), fold] == 0)
        for name in ("Standard OCSVM", "Random Forest")
    )
    for learner in (SelfLearningPULearner(known_normal=CHECKED, **settings), boosted):
        assert f1_score(test.Y == 0, learner(train)(test) == 0) > max(svm, forest - 0.1)


def test_review(example, qtbot):
    canvas = example(5)
    scored = {"Review": "Outlier Score", "Self-Learning": "Outlier Score (PU)"}

    def f1(title):
        return f1_score(canvas[title].data.Y == 0, flags_of(canvas.output(scored[title], "Data")))

    for title in scored:
        widget, before = canvas[title], f1(title)
        for _ in range(2):
            # Otherwise the first key starts a fit that the others overtake.
            widget.auto_apply = False
            for _ in range(25):
                is_normal = widget.data.Y[widget.review.row]
                qtbot.keyClick(widget.review, Qt.Key_N if is_normal else Qt.Key_A)
            widget.commit.now()
            canvas.settle()
        assert len(widget.answers) == 50
        assert f1(title) > before
        assert "among the unanswered rows" in canvas[scored[title]].summary.text()
        qtbot.waitUntil(lambda review=widget.review: review.card.card is not None)
        assert f"{widget.data.domain.class_var.name}: " in widget.review.card.title.text()


def test_messy_spreadsheet(example):
    canvas = example(8)
    left_out = {use.name for use in canvas["Anomaly Detector"].columns.uses if not use.used}
    assert left_out == {"Reading no.", "Taken at", "Checked"}
    outliers = canvas.output("Outlier Score", "Outliers")
    reasons = dict(zip(*map(outliers.get_column, ("Reading no.", "Reason")), strict=True))
    assert sorted(reasons) == ["1058", "1134", "1246", "1319"]
    assert re.match("High Power 13.1; for Flow|Low Flow 24; for Power", reasons["1246"])
    assert flags_of(canvas["Save Model"].data.annotate(canvas.output(IMPORT, "Data"))).sum() == 4


def test_sales_audit(example, qtbot, tmp_path):
    canvas = example(9)
    verdicts = [str(row["Inspection"]) for row in canvas.output("Outlier Score", "Outliers")]
    # The file has copies of reports, and copies that straddle place 30 stay unflagged together.
    scores = canvas.output("Outlier Score", "Data").get_column("Outlier score")
    assert len(verdicts) == (scores > sorted(scores)[-31]).sum()
    # The company inspected only some reports. The example says that nine in ten were frauds.
    assert set(verdicts[:5]) == {"fraud"}
    assert verdicts.count("fraud") >= 10 and verdicts.count("ok") <= 1
    assert str(canvas["Review"].data[canvas["Review"].review.row]["Inspection"]) == "?"
    canvas["Outlier Score"].set_options(amount="Value")
    canvas.settle()
    button = canvas["Outlier Score"].workbook
    with qtbot.waitSignal(button.saved):
        button.save(tmp_path / "audit.xlsx")
    book = load_workbook(tmp_path / "audit.xlsx")
    assert book.sheetnames == ["Summary", "Kinds", "Ranked rows"]
    assert book["Kinds"]["C1"].value == "Total Value"
    assert book["Ranked rows"].max_row == 1 + len(verdicts)
    qtbot.keyClick(canvas["Review"].review, Qt.Key_A)
    assert len(canvas.output("Review", "Answers")) == 1

    swap_in_invoices(canvas, tmp_path)
    assert canvas.output("Outlier Score", "Outliers")[0]["Betrag"] == 90_000
    assert "no column 'Value'" in str(canvas["Outlier Score"].Warning.passed_over)
    assert "Total Betrag" in canvas.output("Outlier Score", "Kinds").domain


def test_cleaning_the_penguins(example, qtbot):
    canvas = example(10)
    panel = canvas["Unexpected Values"].panel
    for place in range(panel.groups.rowCount()):
        panel.group_list.selectRow(place)
        qtbot.keyClick(panel.group_list, Qt.Key_A)
    canvas.settle()
    changes, corrected = (canvas[title].input.table for title in ("Changes", "Corrected Data"))
    # The values of the published table.
    masses = {12: "3700", 87: "3800", 160: "5200", 233: "4625", 290: "4050"}
    truth = {(row, "body_mass_g", mass) for row, mass in masses.items()}
    truth |= {(row, "island", "Torgersen") for row in (18, 73, 125)}
    truth |= {(41, "bill_length_mm", "36.5")}
    made = zip(*map(changes.get_column, ("Row", "Column", "New value")), strict=True)
    assert set(made) == truth
    assert len(corrected) == 344 and corrected[40]["bill_length_mm"] == 36.5
    assert corrected.domain["body_mass_g"].is_continuous and corrected[11]["body_mass_g"] == 3700


def test_incidents(example):
    canvas = example(11)
    log = canvas.output(IMPORT, "Data")
    known = log.get_column("Known incident").astype(float)
    windows, times = np.cumsum(np.diff(known, prepend=0) == 1) * known, log.get_column("Time")

    def known_in_each(sensitivity):
        canvas["Incident Timeline"].set_options(sensitivity=sensitivity)
        incidents = canvas.output("Incident Timeline", "Incidents")
        spans = zip(*map(incidents.get_column, ("Start", "End")), strict=True)
        return [set(windows[(low <= times) & (times <= high)]) - {0} for low, high in spans]

    usual, strict, keen = map(known_in_each, (canvas["Incident Timeline"].sensitivity, 30, 60))
    # Three known incidents come before any false alarm, in a list of "about ten".
    assert all(usual[:3]) and len(set().union(*usual[:3])) == 3
    assert 8 <= len(usual) <= 10
    assert all(strict) and len(set().union(*strict)) >= 2
    assert set().union(*keen[:8]) == {1, 2, 3, 4}
    assert usual.count(set()) < keen.count(set()) <= 10


def test_monthly_incidents(example):
    canvas = example(11)

    def starts(rhythm):
        canvas["Monthly Timeline"].set_options(rhythm=rhythm)
        return [str(row["Start"]) for row in canvas.output("Monthly Timeline", "Incidents")]

    assert starts("auto")[0] == "1957-07-01"
    assert "1957-07-01" not in starts("none")


def test_payments_audit(example, tmp_path):
    canvas = example(12)
    first = canvas.output("Outlier Score", "Outliers")[:2]
    assert first.get_column("Amount").tolist() == [718_765.79] * 2
    assert first.get_column("Money at stake").sum() == 718_765.79
    assert canvas["Review"].review.card.why.text().endswith("At stake: 718,765.79.")

    canvas["Audit Tests"].set_options(party="VendorNum", amount="Amount")
    canvas["Unexpected Values"].set_options(check=["Amount"], given=["VendorNum"])
    swap_in_invoices(canvas, tmp_path)
    listed = canvas.output("Outlier Score", "Outliers").get_column("Rechnung").tolist()
    assert listed.count("R-21") == 2 and "R-49" in listed[:3]
    caution = str(canvas["Audit Tests"].Warning.passed_over)
    assert "no column 'VendorNum', 'Amount'" in caution and "Lieferant (Party)" in caution
