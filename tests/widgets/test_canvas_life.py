"""Seeded random actions on a real workflow, with no pause for the fits to end."""

import random
import threading

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.anomaly.learners import EtaOCSVMLearner, RobustOCSVMLearner
from orangecontrib.anomaly.widgets.base.labels import Labels
from orangecontrib.anomaly.widgets.base.options import Choice, Flag, Number
from support.canvas import Canvas, wait_until, without_status_bar
from tests.tables import readings, to_table, with_truth
from tests.widgets.kinds import WIDGETS, OWBoundaryPlot, OWOutlierScore

ACTIONS = 40


def change_a_setting(widget, rng):
    option = rng.choice(widget.form.active())
    control = getattr(widget.controls, option.name)
    if isinstance(option, Choice | Labels):
        combo = getattr(control, "combo", control)
        combo.setCurrentIndex(rng.randrange(combo.count()))
    elif isinstance(option, Number):
        getattr(control, "spin", control).stepBy(rng.choice([-10, -1, 1, 3]))
    elif isinstance(option, Flag):
        control.click()


def contents(value):
    if isinstance(value, Table):
        return [str(row) for row in value]
    return getattr(value, "threshold", None), getattr(value, "params", None)


@pytest.mark.parametrize("kind", WIDGETS)
def test_random_actions_leave_nothing_stale_or_running(kind, qtbot, drive):
    rng, threads = random.Random(kind.name), set(threading.enumerate())
    table = to_table(with_truth(readings()), "truth")
    tables = [table, table, table[::2], table[:0], table[:2], Table("iris"), None]
    before = [None if each is None else each.copy() for each in tables]
    second_input = {
        OWOutlierScore: ("Model", RobustOCSVMLearner()(table)),
        OWBoundaryPlot: ("Learners", EtaOCSVMLearner()),
    }.get(kind)

    canvas = Canvas()
    source, widget = without_status_bar(canvas.add("Data Table")), canvas.add(kind.name)
    send = source.Outputs.selected_data.send
    link = canvas.link("Data Table", "Selected Data", kind.name, "Data")
    if kind is OWOutlierScore:
        widget.set_model(second_input[1])
    elif kind is OWBoundaryPlot:
        widget.insert_learner(0, second_input[1])
    widget.show()

    def rewire():
        nonlocal link
        canvas.scheme.remove_link(link)
        link = canvas.link("Data Table", "Selected Data", kind.name, "Data")

    actions = [lambda: send(rng.choice(tables))] * 3 + [lambda: change_a_setting(widget, rng)] * 4
    actions += [rewire, widget.cancel_button.click]
    for _ in range(ACTIONS):
        rng.choice(actions)()
        if canvas.signals.node_update_front():
            canvas.signals.process_next()
        qtbot.wait(1)
        wait_until(lambda: not canvas.is_busy(), seconds=rng.choice([0, 0, 0.01, 0.06]))
        assert "computation failed" not in "".join(canvas.errors())

    send(table)
    canvas.settle()
    fresh = drive(kind, **widget.settingsHandler.pack_data(widget))
    if second_input:
        fresh.send(*second_input)
    for name, expected in fresh.send("Data", table).outputs().items():
        assert contents(canvas.output(kind.name, name)) == contents(expected)
    assert widget.summary.text() == fresh.summary
    fresh.widget.onDeleteWidget()

    widget.commit.now()
    if WIDGETS.index(kind) % 2:
        canvas.scheme.remove_node(canvas.node(kind.name))
    canvas.close()
    qtbot.waitUntil(lambda: set(threading.enumerate()) <= threads)
    for each, copy in zip(tables[:-1], before, strict=False):
        np.testing.assert_array_equal(each.X, copy.X)
        assert each.domain == copy.domain
