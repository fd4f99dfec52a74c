"""Messages on the console. Imports nothing heavy, so that --help is quick."""

import io
import sys

PROGRAM = "orange-anomaly"


def escape_unprintable() -> None:
    """A name that the console's encoding lacks must not fail a run that has done its work."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def inform(message: str) -> None:
    print(message, file=sys.stderr)


def warn(message: str) -> None:
    inform(f"{PROGRAM}: warning: {message}")


def fail(message: str, status: int = 1) -> int:
    inform(f"{PROGRAM}: error: {message}")
    return status
