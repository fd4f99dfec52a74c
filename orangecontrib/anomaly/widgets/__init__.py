"""The Anomaly category of the Orange canvas."""

from pathlib import Path

NAME = "Anomaly"
DESCRIPTION = "Find the unusual rows of a table."
ICON = "icons/Category.svg"
BACKGROUND = "#DCCFF2"
PRIORITY = 120

# Orange finds each widget's F1 page through the links in this page.
WIDGET_HELP_PATH = ((str(Path(__file__).parents[1] / "help" / "index.html"), None),)
