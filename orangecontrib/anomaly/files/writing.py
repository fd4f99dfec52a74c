"""Writing a file so that it appears whole or not at all.

The content goes to a hidden file in the same folder, which gets its name once it is on the disk.
"""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..estimators.checks import DataError


@contextmanager
def _partial_beside(target: Path) -> Iterator[Path]:
    """An unused name in the target's folder. A file that is left under it is removed."""
    partial = target.with_name(f".orange-anomaly-{uuid.uuid4().hex}.partial")
    try:
        yield partial
    finally:
        with suppress(OSError):
            partial.unlink()


def replace_file(path: Path, content: bytes) -> None:
    """Writes over any file at `path`. After a failure, that file is as it was."""
    target = Path(os.path.realpath(path))
    exists = os.path.isfile(target)
    # Replacing asks only for the right to change the folder, so it would ignore a read-only file.
    if exists and not os.access(target, os.W_OK):
        raise DataError(f"'{path}' cannot be written: it is read-only. Pick another name.")
    remedy = "Pick another place."
    try:
        with _partial_beside(target) as partial:
            with partial.open("xb") as file:
                if exists:
                    with suppress(OSError):  # Some drives have no permissions.
                        shutil.copymode(target, partial)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if exists:
                remedy = "Close it if it is open in Excel, or pick another name."
            os.replace(partial, target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            remedy = "Free some space on the disk, or pick another place."
        kept = " The earlier file is unchanged." * exists
        cause = error.strerror or error
        raise DataError(f"'{path}' cannot be written: {cause}. {remedy}{kept}") from error


def check_new(path: Path) -> None:
    if os.path.lexists(path):
        raise DataError(f"{path} exists already. Remove it, or choose another name.")
    if not path.parent.is_dir():
        raise DataError(f"{path}: there is no folder {path.parent}.")


@contextmanager
def appearing_at(path: Path) -> Iterator[Path]:
    """Gives a file to write, which then appears at `path`. It never replaces another."""
    with _partial_beside(path) as partial:
        try:
            partial.touch(exist_ok=False)
        except OSError as error:
            raise DataError(f"{path} cannot be written: {error.strerror}.") from None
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
