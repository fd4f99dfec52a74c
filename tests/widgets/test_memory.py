"""What a widget has finished with is freed at once, with no help from the garbage collector."""

import gc
import threading
import weakref

import numpy as np
import pytest
from AnyQt.QtCore import QEvent
from Orange.widgets.utils.concurrent import TaskState

from orangecontrib.anomaly.estimators.progress import checkpoint
from orangecontrib.anomaly.widgets.base.background import Outcome
from tests.tables import readings, to_table
from tests.widgets.kinds import OWAnomalyDetector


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
