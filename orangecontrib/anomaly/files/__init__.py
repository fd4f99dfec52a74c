"""A file to cells of text and back, for the canvas and the command alike."""

from .messages import Choice, Note, Question, ReadError
from .reading import ColumnReading, Reading, read_file, read_table
from .settings import ReadSettings
from .sheet import Preview
from .source import Source

__all__ = [
    "Choice",
    "ColumnReading",
    "Note",
    "Preview",
    "Question",
    "ReadError",
    "ReadSettings",
    "Reading",
    "Source",
    "read_file",
    "read_table",
]
