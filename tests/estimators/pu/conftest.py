import pytest

from orangecontrib.anomaly.estimators.pu.forest import Forest


@pytest.fixture
def small_forests(monkeypatch):
    """A fifth of the trees, for the many tests that are not about accuracy."""
    full = Forest.__init__

    def small(self, trees, *args, **kwargs):
        full(self, trees // 5, *args, **kwargs)

    monkeypatch.setattr(Forest, "__init__", small)
