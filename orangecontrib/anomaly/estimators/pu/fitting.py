"""The conditions under which every PU fit runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context

from ..blocks import single_threaded_blas
from ..progress import checkpoint, listening


@contextmanager
def fitting() -> Iterator[None]:
    """Use one BLAS thread, and never let progress go back.

    A `Sample` computes its properties on first use, which may fall in any progress range.
    """
    outside, furthest = copy_context(), 0.0

    def forward(done: float | None) -> None:
        nonlocal furthest
        furthest = max(furthest, done or 0)
        outside.run(checkpoint, furthest)

    with single_threaded_blas(), listening(forward):
        yield
