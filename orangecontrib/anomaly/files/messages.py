"""What reading a file has to tell or ask. The widget, the command and scripts word it their way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..estimators.checks import DataError

if TYPE_CHECKING:
    from .sheet import Preview

# Stands in a message for the name of a setting, which is a control, an option or an argument.
SETTING = "\0setting\0"


class ReadError(DataError):
    """A file cannot be read. `setting` is the field of `ReadSettings` that may help, if any."""

    # The first rows, if the fault lies below them.
    preview: "Preview | None" = None

    def __init__(self, message: str, setting: str | None = None) -> None:
        super().__init__(message.replace(SETTING, f"the argument {setting}="))
        self._message, self.setting = message, setting

    def naming(self, name_of: Callable[[str], str]) -> str:
        """The message, with the caller's name for the setting."""
        return self._message.replace(SETTING, name_of(self.setting) if self.setting else "")


@dataclass(frozen=True)
class Note:
    """Something that was done in reading. A warning may need the user to act."""

    text: str
    is_warning: bool = False


@dataclass(frozen=True)
class Choice:
    """One way to read what a question is about."""

    # What the setting is to be.
    value: str
    label: str
    # What the question's examples then are. For a sheet, its first row.
    readings: tuple[str, ...]


@dataclass(frozen=True)
class Question:
    """Something that can be read in several ways. `ReadSettings.answered` takes the answer."""

    # A field of `ReadSettings`: "sheet", "decimal", "date_order" or "types".
    setting: str
    # None for the sheet.
    column: str | None
    text: str
    # Cells as they are written.
    examples: tuple[str, ...]
    choices: tuple[Choice, ...]

    def error(self, path: object) -> ReadError:
        """For those who cannot be asked."""
        ways = " or ".join(
            f"'{choice.value}'" + f" ({choice.readings[0]})" * bool(self.examples)
            for choice in self.choices
        )
        example = f" For '{self.examples[0]}', set" if self.examples else " Set"
        return ReadError(f"{path}: {self.text}{example} {SETTING} to {ways}.", self.setting)
