"""Learning from an analyst's answers, on top of any first ranking."""

from .detector import ActiveDetector

__all__ = ["ActiveDetector"]
