"""What a widget has finished with is freed at once, with no help from the garbage collector."""

import gc
import threading
import weakref

import numpy as np
import pytest
from AnyQt.QtCore import QEvent
from Orange.data import Table
from Orange.widgets.utils.concurrent import TaskState

from orangecontrib.anomaly.answers.records import NORMAL
from orangecontrib.anomaly.estimators.progress import checkpoint
from orangecontrib.anomaly.learners import RobustOCSVMLearner
from orangecontrib.anomaly.widgets.base.background import Outcome
from tests.tables import readings, to_table
from tests.widgets.kinds import (
    WIDGETS,
    OWAnomalyDetector,
    OWBoundaryPlot,
    OWIncidentTimeline,
    OWOutlierScore,
    OWReview,
)


@pytest.fixture
def freed(qtbot, qapp):
    """Waits for weak references to die. A full collection is too rare to rely on."""

    def wait(references):
        def check():
            qapp.sendPostedEvents(None, QEvent.DeferredDelete)
            assert [type(held()) for held in references if held() is not None] == []

        assert references
        qtbot.waitUntil(check)

    gc.disable()
    yield wait
    gc.enable()


@pytest.mark.parametrize("ending", ["done", "failed", "cancelled", "superseded", "unheeded"])
def test_a_task_leaves_nothing_behind(ending, drive, qtbot, freed, monkeypatch):
    driven = drive(OWAnomalyDetector, to_table(readings()))
    widget, references, go_on = driven.wait(), [], threading.Event()

    def watched():
        array = np.zeros(1)
        references.append(weakref.ref(array))
        return array

    def rest():
        working = watched()
        while not go_on.wait(0.001):
            if ending != "unheeded":
                checkpoint()
        if ending == "failed":
            raise ValueError
        return Outcome({"Unsent": working})

    with monkeypatch.context() as patched:
        patched.setattr(widget, "job", lambda: lambda: Outcome({"Unsent": watched()}, then=rest))
        widget.commit.now()
    qtbot.waitUntil(lambda: len(references) == 2)
    if ending == "cancelled":
        widget.cancel_button.click()
    elif ending in ("done", "failed"):
        go_on.set()
        driven.wait()
    widget.commit.now()
    if ending == "unheeded":
        go_on.set()
    assert driven.summary
    freed(references)
    assert not widget.findChildren(TaskState)


def watch(outcome):
    """The result, the tables that were sent, and their arrays of metas."""
    tables = [sent for sent in outcome.outputs.values() if isinstance(sent, Table)]
    return [weakref.ref(held) for held in (outcome.result, *tables, *(t.metas for t in tables))]


@pytest.mark.parametrize("kind", WIDGETS)
def test_the_last_table_is_freed_by_the_next(kind, drive, freed):
    driven, model = drive(kind), RobustOCSVMLearner()(to_table(readings()))
    if kind is OWBoundaryPlot:
        driven.send("Learners", RobustOCSVMLearner())
    if kind is OWIncidentTimeline:
        driven.set(time=" rows")

    def send():
        table = to_table(readings())
        needs_scores = kind in (OWOutlierScore, OWIncidentTimeline)
        driven.send("Data", model.annotate(table) if needs_scores else table)
        return weakref.ref(driven.wait().data), watch(driven.widget.outcome)

    table, results = send()
    send()
    freed(results)
    freed([table])


def test_an_answer_frees_the_ranking_before_it(drive, freed):
    driven, references = drive(OWReview, to_table(readings())), []
    widget = driven.wait()
    for _ in range(3):
        references += watch(widget.outcome)
        widget.review.mark(NORMAL)
        driven.wait()
    freed(references)


def test_a_new_threshold_frees_the_findings_before_it(drive, freed):
    table, references = to_table(readings()), []
    driven = drive(OWOutlierScore, table).send("Model", RobustOCSVMLearner()(table))
    for top in (3, 8, 5):
        references += watch(driven.wait().outcome)
        driven.set(threshold_from="top", top=top).wait()
    freed(references)
