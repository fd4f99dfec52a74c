"""The `orange-anomaly` command: score files that are too large for the canvas."""

from .command import main

__all__ = ["main"]
