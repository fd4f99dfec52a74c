"""Writing a file so that it appears whole or not at all, and replaces nothing."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..estimators.checks import DataError


def check_new(path: Path) -> None:
    if os.path.lexists(path):
        raise DataError(f"{path} exists already. Remove it, or choose another name.")
    if not path.parent.is_dir():
        raise DataError(f"{path}: there is no folder {path.parent}.")


@contextmanager
def appearing_at(path: Path) -> Iterator[Path]:
    partial = path.with_name(f".orange-anomaly-{uuid.uuid4().hex}.partial")
    try:
        partial.touch(exist_ok=False)
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror}.") from None
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        try:
            # Unlike a rename, a link fails if another run has taken the name meanwhile.
            os.link(partial, path)
        except OSError:
            # It also fails on file systems without links.
            check_new(path)
            partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)
