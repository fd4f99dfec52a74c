"""The model format. Every saved file names `load` in this module, so neither may ever move."""

import copyreg
from typing import Any

from . import old_paths
from .encoding import UnreadableModel, decode, encode
from .tags import CLASSES, OUTERMOST

FORMAT = 5


def dump(stored: Any) -> dict[str, Any]:
    """The object as dicts, lists, text, numbers and bytes."""
    return encode(stored)


def load(version: int, content: Any) -> Any:
    """Unpickling `content` imports nothing, so the version is the first thing to be checked."""
    if version > FORMAT:
        raise UnreadableModel("This model was saved by a newer Orange3-Anomaly. Update the add-on.")
    return decode(content)


def _as_call_to_load(stored: Any) -> tuple[Any, ...]:
    """So no file depends on where a class lives."""
    return load, (FORMAT, dump(stored))


for tag in OUTERMOST:
    copyreg.pickle(CLASSES[tag], _as_call_to_load)
old_paths.install()
