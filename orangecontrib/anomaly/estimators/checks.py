"""Refusing data and settings, with a message for the user."""

from numbers import Integral, Real
from typing import Any


class DataError(ValueError):
    """The data or a setting cannot be used. The message names the cause and the remedy."""


def check_number(name: str, value: Any, low: float, high: float, *, whole: bool = False) -> None:
    """Refuse a setting outside [low, high]."""
    if not (isinstance(value, Integral if whole else Real) and low <= float(value) <= high):
        kind = "a whole number" if whole else "a number"
        raise DataError(f"{name} must be {kind} from {low:g} to {high:g}, not {value!r}.")


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    """Refuse a setting that is not one of `choices`."""
    if value not in choices:
        raise DataError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
