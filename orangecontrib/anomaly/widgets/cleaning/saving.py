"""The Save Corrected File button."""

from ...cleaning.corrections.corrected_file import CorrectedFile
from ...estimators.checks import DataError
from ..panels.export import SaveButton

TIP = "A copy of the file that Import Spreadsheet read, in which only your corrections differ."


class CorrectedFileButton(SaveButton):
    """Saves a corrected copy of the source. If there is no source, it says so at once."""

    def __init__(self) -> None:
        super().__init__("Save Corrected File", TIP)

    def ask(self) -> None:
        assert isinstance(self.content, CorrectedFile)
        try:
            suggested = self.content.suggested_path()
        except DataError as error:
            self.failed.emit(str(error))
        else:
            self.pick(suggested, "Like the source")
