"""The Anomaly category of the Orange canvas."""

from pathlib import Path

# Test & Score and Predictions fail on a score that is defined after they were placed, and this is
# the only module of ours that Orange imports at every start.
from ..findings import average_precision  # noqa: F401

NAME = "Anomaly"
DESCRIPTION = "Find the unusual rows of a table."
ICON = "icons/Category.svg"
BACKGROUND = "#DCCFF2"
PRIORITY = 120

# Orange finds each widget's F1 page through the links in this page.
WIDGET_HELP_PATH = ((str(Path(__file__).parents[1] / "help" / "index.html"), None),)
