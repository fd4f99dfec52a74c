"""The model format. Every saved file names `load` in this module, so neither may ever move."""

import pickle
from typing import Any

from ..estimators.checks import DataError

FORMAT = 3


class UnreadableModel(DataError, pickle.UnpicklingError):
    """Orange's Load Model shows a message for an UnpicklingError, and crashes on most others."""


def dump(stored: Any) -> dict[str, Any]:
    """The object as dicts, lists, text, numbers and bytes."""
    from .encoding import encode

    return encode(stored)


def load(version: int, content: Any) -> Any:
    """Unpickling `content` imports nothing, so the version is the first thing to be checked."""
    if version > FORMAT:
        raise UnreadableModel("This model was saved by a newer Orange3-Anomaly. Update the add-on.")
    from .encoding import decode

    return decode(content)
