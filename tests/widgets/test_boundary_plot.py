import ast

import numpy as np
import pytest
from AnyQt.QtCore import QPointF, Qt
from Orange.classification import MajorityLearner
from Orange.data import Table
from orangecanvas.gui.test import mouseMove
from sklearn.metrics import f1_score

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.learners.surfaces import Plane, surfaces
from tests.tables import (
    CHECKED,
    LEARNERS,
    SAMPLES,
    flags_of,
    make,
    readings,
    scores_of,
    to_table,
    with_truth,
)
from tests.widgets.kinds import OWBoundaryPlot


@pytest.fixture
def plotting(drive):
    driven = drive(OWBoundaryPlot, to_table(readings()))
    driven.send("Learners", learners.EtaOCSVMLearner(start="all"), 1)
    driven.send("Learners", learners.SelfLearningPULearner(steps=4, known_normal=CHECKED), 2)
    driven.wait().show()
    return driven


@pytest.mark.parametrize("kind", LEARNERS)
def test_the_surface_is_the_score_of_a_fit_on_two_features(kind):
    table = to_table(readings())
    plane = Plane.of(table, table.domain["heat"], table.domain["noise"], 1000)
    last = surfaces(make(kind), table, plane)[-1]
    model = make(kind)(to_table(readings().drop(columns="load")))
    np.testing.assert_allclose(last.grid.ravel(), scores_of(model.annotate(plane.grid())))
    np.testing.assert_array_equal(last.flagged, flags_of(model.annotate(table)))


def legend(widget):
    return {label.text for _, label in widget.plot._key.items}


def test_play_steps_through_the_stages(plotting, qtbot):
    widget = plotting.widget
    assert "fitted here on 'heat' and 'load' alone" in plotting.summary
    assert {"Support vector", "Discarded", "Labelled earlier"} <= legend(widget)
    assert not widget.controls.show_truth.isEnabled()
    widget.player.speed.setCurrentText("Fast")
    assert (widget.speed, widget.player.timer.interval()) == ("Fast", 500)
    widget.player.timer.setInterval(1)
    widget.player.play.click()
    titles = [panel.titleLabel.text for panel in widget.plot.panels]
    assert "Round 1" in titles[0]
    assert "Seeding" in titles[1]
    assert {"Unlabeled", "Known normal", "Now labelled anomaly"} <= legend(widget)
    assert not {"Discarded", "Labelled earlier"} & legend(widget)
    qtbot.waitUntil(lambda: not widget.player.play.isChecked())
    assert "Step 4" in widget.plot.panels[1].titleLabel.text
    widget.player.slider.setValue(4)
    widget.player.back.click()
    assert "Self-Learning PU, step 3: Added" in widget.story.text()
    assert "step 3: Added" in plotting.report()
    assert "Now labelled normal" in legend(widget)
    widget.player.forward.click()
    assert "step 4: Split the rest" in widget.story.text()
    widget.player.slider.setValue(widget.player.slider.maximum())
    widget.player.forward.click()
    assert "round 1: Fitted to all rows" in widget.story.text()
    assert not widget.player.back.isEnabled()


@pytest.mark.parametrize("asking", [learners.BoostedPULearner, learners.ActiveDetectorLearner])
def test_the_true_f1_leaves_out_every_known_or_answered_row(drive, asking, small_forests):
    table = Table(str(SAMPLES / "overlap.tab"))[1600::4]
    asker = asking(budget=20, feedback="class", known_normal=CHECKED)
    driven = drive(OWBoundaryPlot, table, show_truth=True)
    driven.send("Learners", learners.EtaOCSVMLearner(contamination=0.1), 1)
    widget = driven.send("Learners", asker, 2).wait()
    answered = widget.comparison.stages[1][-1].answered
    assert (answered & ~CHECKED.read(table)[0]).sum() == 20
    rows = ~answered & ~CHECKED.read(table)[0]
    for panel, stages in zip(widget.plot.panels, widget.comparison.stages, strict=True):
        expected = f1_score(table.Y[rows] == 0, stages[-1].flagged[rows])
        assert f"True F1 {expected:.2f}" in panel.titleLabel.text
    assert {"Anomaly missed", "Answered, not counted"} <= legend(widget)
    assert "Support vector" not in legend(widget)
    assert f"judged on {rows.sum()} rows" in driven.report()
    # Review takes the known-normal rows for answers too.
    assert f"the {answered.sum()} answered rows" in driven.report()
    widget.controls.show_truth.click()
    assert "Support vector" in legend(widget) and "Anomaly missed" not in legend(widget)


def test_zoom_is_linked(plotting):
    first, second = (panel.getViewBox() for panel in plotting.widget.plot.panels)
    before = second.viewRange()
    first.scaleBy((0.5, 0.5))
    first.sigRangeChangedManually.emit([True, True])
    assert np.allclose(first.viewRange(), second.viewRange())
    assert not np.allclose(before, second.viewRange())


def test_dragging_selects_rows(plotting, qtbot):
    view = plotting.widget.plot
    qtbot.wait(50)
    box = view.panels[1].getViewBox()
    path = [view.mapFromScene(box.mapViewToScene(QPointF(*p))) for p in ((80, 4), (85, 5), (90, 6))]
    qtbot.mousePress(view.viewport(), Qt.LeftButton, pos=path[0])
    for point in path[1:]:
        qtbot.wait(30)
        mouseMove(view.viewport(), Qt.LeftButton, pos=point)
    qtbot.mouseRelease(view.viewport(), Qt.LeftButton, pos=path[-1])
    assert plotting["Selected Data"].ids.tolist() == [plotting.widget.data.ids[114]]
    assert len(plotting.pick("y_feature", "noise")["Selected Data"]) == 1
    assert plotting.send("Data", to_table(readings()))["Selected Data"] is None


@pytest.fixture
def editing(drive, qtbot):
    driven = drive(OWBoundaryPlot, to_table(readings()), editing=True)
    driven.send("Learners", learners.RobustOCSVMLearner(contamination=0.05)).wait().show()
    qtbot.wait(50)
    return driven


def test_the_mouse_moves_and_adds_points_in_a_copy(editing, qtbot):
    widget, view, source = editing.widget, editing.widget.plot, editing.widget.data
    box, before = view.panels[0].getViewBox(), source.X.copy()
    assert "Centre" in legend(widget)
    assert "top 5% of scores" in view.panels[0].titleLabel.text

    def pixel(x, y):
        return view.mapFromScene(box.mapViewToScene(QPointF(x, y)))

    start, middle = before[114, :2], np.median(before[:, :2], axis=0)
    qtbot.mousePress(view.viewport(), Qt.LeftButton, pos=pixel(*start))
    for place in np.linspace(start, middle, 4)[1:]:
        qtbot.wait(30)
        mouseMove(view.viewport(), Qt.LeftButton, pos=pixel(*place))
    # The panel follows before the point is let go, and downstream only after.
    qtbot.waitUntil(lambda: not widget.comparison.stages[0][-1].flagged[114])
    assert editing["Data"] is source
    qtbot.mouseRelease(view.viewport(), Qt.LeftButton, pos=pixel(*middle))
    editing.wait()
    qtbot.mouseClick(view.viewport(), Qt.LeftButton, pos=pixel(*start))
    data = editing["Data"]
    np.testing.assert_allclose(data.X[[114, 120], :2], [middle, start], rtol=0.02)
    assert np.isnan(data.X[120, 2]) and data.X[114, 2] == before[114, 2]
    assert data.ids[:120].tolist() == source.ids.tolist() and data.ids[120] not in source.ids
    assert widget.comparison.stages[0][-1].flagged[120]
    assert "Points added: 1. Moved: 1." in editing.summary
    assert view.panels[0].getViewBox() is box
    np.testing.assert_array_equal(source.X, before)
    widget.undo_button.click()
    assert len(editing["Data"]) == 120
    widget.reset_button.click()
    assert editing["Data"] is source


@pytest.mark.parametrize("is_sparse", [False, True])
def test_edits_are_saved_as_literals_and_stay_with_their_table(editing, drive, is_sparse):
    def table():
        made = to_table(with_truth(readings()), "truth")
        return made.to_sparse() if is_sparse else made

    editing.send("Data", table()).wait().add_point(QPointF(1000, 2))
    settings = ast.literal_eval(repr(editing.settings()))
    reopened = drive(OWBoundaryPlot, table()[1:], edits=settings["edits"])
    reopened.send("Learners", learners.RobustOCSVMLearner())
    assert len(reopened["Data"]) == 119
    assert "another table" in reopened.messages("Information")
    data = reopened.send("Data", table())["Data"]
    assert (data.get_column("heat")[120], data.get_column("load")[120]) == (1000, 2)
    assert np.isnan(data.Y[120])
    assert reopened.widget.comparison.plane.extent[0, 1] >= 1000


def test_six_panels_and_their_legend_fit_a_small_screen(plotting, qtbot):
    for key in range(3, 7):
        learner = learners.RobustOCSVMLearner()
        learner.name = "A long name " * 9
        plotting.send("Learners", learner, key)
    widget = plotting.wait()
    widget.resize(1240, 640)
    qtbot.wait(50)
    # A legend that is filled anew lies in the corner until the layout has placed it.
    qtbot.waitUntil(lambda: widget.plot._key.y() > 0)
    view, key = widget.plot, widget.plot._key.sceneBoundingRect()
    assert widget.width() <= 1280 and widget.height() <= 660
    assert view.width() > 850
    frame = view.mapToScene(view.viewport().rect()).boundingRect().adjusted(-1, -1, 1, 1)
    assert frame.contains(key)
    for panel in view.panels:
        assert frame.contains(panel.sceneBoundingRect())
        assert not key.intersects(panel.getViewBox().sceneBoundingRect())
        assert panel.getViewBox().height() > 90


def test_a_learner_that_cannot_be_shown_is_named(plotting):
    plotting.send("Learners", MajorityLearner(), 3)
    assert "'majority' is not shown" in plotting.messages("Warning")
    assert len(plotting.widget.plot.panels) == 2
