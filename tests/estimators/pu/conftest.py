from dataclasses import replace

import pytest

from orangecontrib.anomaly.estimators.pu.forest import Forest


@pytest.fixture
def small_forests(monkeypatch):
    """A fifth of the trees, for the many tests that are not about accuracy."""
    grow = Forest.grow
    monkeypatch.setattr(Forest, "grow", lambda f, *data: grow(replace(f, size=f.size // 5), *data))
