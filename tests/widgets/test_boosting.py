"""The paper's controls and coefficients, and figures that count no answered row as a success."""

import numpy as np
import pyqtgraph as pg
import pytest
from Orange.data import Table
from sklearn.metrics import f1_score, precision_recall_fscore_support

from orangecontrib.anomaly.columns.roles.labels import KnownAnomaly
from orangecontrib.anomaly.findings.truth import ANSWERS_COUNT, Truth
from orangecontrib.anomaly.widgets.plots.frame import BLUE
from orangecontrib.anomaly.widgets.pu.step_bars import StepBars
from tests.tables import SAMPLES, flags_of, readings, scores_of, to_table, with_truth
from tests.widgets.kinds import OWOutlierScore, OWPUPretraining, OWSelfLearning

BOOSTED = {"procedure": "published", "mode": "column"}


def test_answered_rows_are_left_out_or_said_to_count(drive):
    table = Table(str(SAMPLES / "satellite.tab"))[:300]
    table = table[np.sort(np.unique(table.X, axis=0, return_index=True)[1])]
    driven = drive(OWSelfLearning, table, budget=80, **BOOSTED)
    data = driven["Data"]
    truth, flags = data.Y == 0, flags_of(data)
    rest = np.isnan(data.get_column("Review answer").astype(float))
    unlabeled = ~np.isnan(data.get_column("Labelled at step").astype(float))
    honest, flattering = (f1_score(truth[own], flags[own]) for own in (rest & unlabeled, unlabeled))
    assert driven["Steps"].get_column("True F1")[-1] == pytest.approx(honest)
    assert flattering > honest + 0.02
    assert ANSWERS_COUNT in driven.summary

    figures = precision_recall_fscore_support(truth[rest], flags[rest], average="binary")
    summary = drive(OWOutlierScore, data).summary
    assert "unanswered rows: precision {:.2f}, recall {:.2f}, F1 {:.2f}".format(*figures) in summary
    assert f"80 rows whose answer the model was told, F1 is {f1_score(truth, flags):.2f}" in summary
    # On the table as it came, nothing marks the answered rows.
    unmarked = drive(OWOutlierScore).send("Model", driven["Model"]).send("Data", table).summary
    assert f"F1 {f1_score(truth, flags):.2f}. {ANSWERS_COUNT}" in unmarked
    assert "An ordinary row scores about 0" in unmarked and "e-" not in unmarked

    found = data[~(truth & rest)]
    sentence = Truth(found, KnownAnomaly("status", ["anomaly"]), scores_of(found)).sentence(0.5)
    assert sentence.startswith("No true anomaly is left")


def test_the_papers_controls_take_the_place_of_steps_and_questions(drive):
    driven = drive(OWSelfLearning, mode="column")
    controls, paper = driven.widget.controls, ("asked_share", "step_size", "labelled_share")
    assert all(getattr(controls, name).isHidden() for name in paper)
    assert driven["Learner"].name == "Self-Learning PU (with answers)"
    driven.pick("procedure", "As published")
    assert [driven["Learner"].params[name] for name in paper] == [None] * 3
    for name, value in zip(paper, (25, 3, 90), strict=True):
        getattr(controls, name).setValue(value)
    assert [driven["Learner"].params[name] for name in paper] == [0.25, 3, 0.9]
    assert controls.budget.isHidden() and controls.steps.isHidden()
    driven.send("Data", to_table(with_truth(readings()), "truth"))
    assert driven["Steps"].get_column("Questions").sum() == round(0.25 * 82)


def test_the_result_leads_and_the_report_has_the_details(drive):
    driven = drive(OWSelfLearning, to_table(readings()))
    flagged, false_alarms = driven.summary.splitlines()
    assert "rows are flagged" in flagged and "false alarm" in false_alarms
    assert ANSWERS_COUNT not in false_alarms
    details = driven.widget.details
    assert details.label.isHidden() and not details.isHidden()
    details.button.click()
    assert not details.label.isHidden()
    assert "Expected anomalies" in driven.details and "Expected anomalies" in driven.report()
    assert driven.send("Data", None).wait().details.isHidden()


def test_pretraining_ranks_the_columns_by_their_coefficients(drive):
    frame = readings().assign(site=np.repeat(["A", "B", "C"], 40))
    frame.loc[frame.checked.isna() & (frame.index % 2 == 0), "noise"] -= 50 * frame.noise.std()
    driven = drive(OWPUPretraining, to_table(frame))
    bars = driven.wait().coefficients
    assert not bars.is_drawn
    driven.pick("basis", "Raw (straight boundary)").wait()
    assert bars.names[0].startswith("noise: -") and "lower raises" in bars.names[0]
    (site,) = (name for name in bars.names if name.startswith("site"))
    assert "raises" not in site


def test_a_low_plot_has_room_for_the_value_above_its_tallest_bar(qtbot):
    plot = StepBars("Rows", ",.0f")
    qtbot.addWidget(plot)
    plot.show_steps({"Taken": (np.array([3.0, 1200]), BLUE)})
    plot.resize(400, plot.minimumHeight())
    plot.show()
    plot.grab()
    values = [item for item in plot.plotItem.items if isinstance(item, pg.TextItem)]
    top = plot.getViewBox().sceneBoundingRect().top()
    assert min(value.textItem.sceneBoundingRect().top() for value in values) >= top
