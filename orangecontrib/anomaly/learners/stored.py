"""How the add-on's objects get into the pickles that Orange writes."""

from typing import Any, Self


class Stored:
    """Pickles as a call to `storage.load`, so that no file depends on where a class lives.

    `storage` knows every stored class, and so is imported only on use.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        from .. import storage

        return storage.load, (storage.FORMAT, storage.dump(self))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Only format 1 comes this way."""
        from ..storage import format1

        format1.become(self, state)
