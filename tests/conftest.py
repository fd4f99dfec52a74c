import gc
import os
from dataclasses import replace

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# The tests run in parallel, and their tables are small.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    # Orange collects garbage after each widget, and would walk all that is imported every time.
    gc.freeze()
    # At Python's default of 700, the collector runs many times within one small fit.
    gc.set_threshold(20_000)


@pytest.fixture
def example(qtbot):
    # Imported here, so that the estimators' tests do not wait for the widgets.
    from support.canvas import EXAMPLES, Canvas

    opened = []

    def open_example(number):
        opened.append(Canvas(EXAMPLES[number - 1]))
        assert opened[-1].errors() == []
        return opened[-1]

    yield open_example
    for canvas in opened:
        canvas.close()


@pytest.fixture
def small_forests(monkeypatch):
    """A fifth of the trees, for the many tests that are not about accuracy."""
    # Imported here, once the limit on threads is set.
    from orangecontrib.anomaly.estimators.pu.forest import Forest

    grow = Forest.grow

    def grow_fewer(forest, *data):
        return grow(replace(forest, size=max(forest.size // 5, 2)), *data)

    monkeypatch.setattr(Forest, "grow", grow_fewer)
