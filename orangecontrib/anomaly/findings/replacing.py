"""Writing a file so that a failure leaves the earlier one as it was."""

import errno
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from ..estimators.checks import DataError


def replace_file(path: Path, content: bytes) -> None:
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".orange-anomaly-{uuid.uuid4().hex}.partial")
    exists = os.path.isfile(target)
    # Replacing asks only for the right to change the folder.
    if exists and not os.access(target, os.W_OK):
        raise DataError(f"'{path}' cannot be written: it is read-only. Pick another name.")
    remedy = "Pick another place."
    try:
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
    finally:
        with suppress(OSError):
            partial.unlink()
