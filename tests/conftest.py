import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# The tests run in parallel, and their tables are small.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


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
