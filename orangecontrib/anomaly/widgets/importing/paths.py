"""A file's path as a workflow stores it, so that the two can be moved together."""

import os
from pathlib import Path


def stored_path(file: Path, folder: str | None) -> str:
    """The way from the workflow's folder to the file, with the slashes that every system reads.

    The path is absolute while the workflow is unsaved, and if the file is on another drive.
    """
    if folder is None or Path(folder).drive.lower() != file.drive.lower():
        return file.as_posix()
    return Path(os.path.relpath(file, folder)).as_posix()


def located(stored: str, folder: str | None) -> Path:
    """The file that a stored path leads to."""
    # Unlike `resolve`, this keeps links and mapped drives as the user knows them.
    return Path(os.path.abspath(Path(folder or "", stored)))
