import numpy as np
import pytest
from AnyQt.QtCore import QPointF, Qt
from Orange.classification import MajorityLearner
from orangecanvas.gui.test import mouseMove

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.learners.surfaces import Plane, surfaces
from tests.tables import CHECKED, LEARNERS, flags_of, make, readings, scores_of, to_table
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
    assert {"Support vector", "Discarded", "Known normal", "Reliable anomaly"} <= legend(widget)
    widget.timer.setInterval(1)
    widget.play_button.click()
    titles = [panel.titleLabel.text for panel in widget.plot.panels]
    assert "Round 1" in titles[0]
    assert "Seeding" in titles[1]
    assert "Unlabeled" in legend(widget)
    qtbot.waitUntil(lambda: not widget.play_button.isChecked())
    assert "Step 4" in widget.plot.panels[1].titleLabel.text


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


def test_a_learner_that_cannot_be_shown_is_named(plotting):
    plotting.send("Learners", MajorityLearner(), 3)
    assert "'majority' is not shown" in plotting.messages("Warning")
    assert len(plotting.widget.plot.panels) == 2
