"""The range of each setting, for the estimators' checks and the widgets' controls alike."""

from typing import Any

from .checks import check_number

# Whole numbers at both ends mean that the setting is a whole number.
LIMITS: dict[str, tuple[float, float]] = {
    "asked_share": (0.0, 1.0),
    "beta": (0.001, 1.0),
    "budget": (0, 5_000_000),
    "coef0": (0.0, 1e6),
    "contamination": (0.0, 1.0),
    "degree": (1, 8),
    "false_alarm_rate": (0.0001, 0.2),
    "gamma": (1e-30, 1e30),
    "labelled_share": (0.0, 1.0),
    "lam": (0.0, 1e6),
    "n_bins": (2, 1000),
    "n_clusters": (1, 1_000_000_000),
    "n_estimators": (1, 2000),
    "n_neighbors": (1, 1_000_000_000),
    "nu": (1e-9, 1.0),
    "reliable_share": (0.0, 1.0),
    "spy_share": (0.01, 0.5),
    "step_size": (1, 5_000_000),
    "steps": (1, 100),
    "trees": (1, 10_000),
}


def check_setting(name: str, value: Any) -> None:
    low, high = LIMITS[name]
    check_number(name, value, low, high, whole=isinstance(low, int))
