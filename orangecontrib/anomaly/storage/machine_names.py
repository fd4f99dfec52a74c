"""A log's stretches as a workflow stores them: a digest of the machine's name, then times."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from ..columns.digests import CONCEALED, concealed_text, stands_for
from ..columns.parsing.canonical import canonical

ABSENT = "Another machine"


def with_digests(stretches: Iterable[Sequence[Any]]) -> list[list[Any]]:
    """The stretches as they are stored."""
    conceal = cache(lambda name: concealed_text(canonical(name)))
    return [[conceal(machine), *times] for machine, *times in stretches]


def with_names(stretches: Iterable[Sequence[Any]], machines: Sequence[str]) -> list[Any]:
    """Stored stretches as tuples, each with its machine's name among `machines`."""

    @cache
    def named(stored: str) -> str:
        found = (name for name in machines if stands_for(canonical(stored), canonical(name)))
        return next(found, ABSENT if CONCEALED.fullmatch(stored) else stored)

    return [(named(machine), *times) for machine, *times in stretches]


def conceal_machines(settings: dict[str, Any]) -> None:
    """Up to version 2, Incident Timeline kept the names in clear."""
    for setting in settings.keys() & {"selection", "normal_stretches"}:
        settings[setting] = with_digests(settings[setting])
