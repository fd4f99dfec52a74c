"""The names of kinds as a workflow stores them: with a digest for any value of the rows."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from ..columns.digests import CONCEALED, concealed_text, stands_for

# In a kind's name, only words and the names of columns come before this.
VALUE_FOLLOWS = " = "

T = TypeVar("T")


def stored_name(name: str) -> str:
    """Such as "Rare Employee = (digest …)". A name that is stored already stays as it is."""
    start, sign, rest = name.partition(VALUE_FOLLOWS)
    return start + sign + concealed_text(rest)


def is_name_of(stored: str, name: str) -> bool:
    start, sign, rest = stored.partition(VALUE_FOLLOWS)
    if not CONCEALED.fullmatch(rest):
        return stored == name
    return name.startswith(start + sign) and stands_for(rest, name.removeprefix(start + sign))


def shown_name(stored: str) -> str:
    return CONCEALED.sub("…", stored)


class ByKind(Mapping[str, T]):
    """A mapping by stored names, in which a kind's own name finds the same entry."""

    def __init__(self, entries: Mapping[str, T]) -> None:
        self._entries = dict(entries)
        self._keys = {key: key for key in entries}

    def key_of(self, name: str) -> str:
        """The name itself if it has no entry."""
        if name not in self._keys:
            self._keys[name] = next((key for key in self._entries if is_name_of(key, name)), name)
        return self._keys[name]

    def __getitem__(self, name: str) -> T:
        return self._entries[self.key_of(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
