"""The source file with the analyst's corrections."""

from dataclasses import dataclass
from pathlib import Path

from ...columns.formatting.wording import quoted
from ...files.patching import copy_path, save_copy, source_of
from .resolution import Resolution
from .tables import corrections
from .wording import cautions, cells_text


@dataclass(frozen=True)
class CorrectedFile:
    """A copy of the source with the decisions' changes, which is not made until it is saved."""

    resolution: Resolution

    def suggested_path(self) -> Path:
        return copy_path(source_of(self.resolution.suggestions.table))

    def save(self, path: Path) -> str:
        changes = {name: cells["new"] for name, cells in corrections(self.resolution).items()}
        saved = save_copy(self.resolution.suggestions.table, changes, path)
        lines = [f"Changed: {cells_text(saved.changed_cells)}."]
        if saved.spaced_cells:
            count = cells_text(saved.spaced_cells)
            lines.append(f"In {count}, a leading space keeps Excel from running the text.")
        if saved.altered_columns:
            columns = quoted(saved.altered_columns)
            lines.append(f"What earlier widgets made of {columns} is not in the copy.")
        return " ".join([*lines, *cautions(self.resolution)])
