"""Progress and cancellation for long computations, without an argument on every call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Takes the share done, or None for "still working". It cancels by raising.
Listener = Callable[[float | None], None]

_listener: ContextVar[Listener] = ContextVar("listener", default=lambda done: None)


def checkpoint(done: float | None = None) -> None:
    """Report the share done of the current range, and give the listener a chance to cancel."""
    _listener.get()(done)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this thread's checkpoints to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def progress_range(start: float, end: float) -> Iterator[None]:
    """Count the enclosed work as the stretch from `start` to `end` of the current range."""
    outer = _listener.get()
    outer(start)
    with listening(lambda done: outer(None if done is None else start + done * (end - start))):
        yield
