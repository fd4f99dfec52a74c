"""The settings of earlier workflows, as today's widgets hold them."""

from typing import Any

from ..answers.records import Answer, row_record
from ..columns.digests import new_salt

SETTINGS_VERSION = 2


def upgrade_settings(settings: dict[str, Any]) -> None:
    """Version 1 kept every value of an answered row in clear, under `row` or `about`."""
    ignored = {name for name, use in settings.get("use_columns", {}).items() if use is False}
    salt = new_salt()

    def upgraded(answer: Answer) -> Answer:
        cells = answer.get("about", {}) | answer["row"]
        teaching = answer["row"].keys() - ignored
        if answer.get("zero"):
            # The row of a wide table named only the columns that told it from the others.
            teaching |= {name for name, cell in cells.items() if isinstance(cell, float)} - ignored
        said = {key: value for key, value in answer.items() if key not in ("row", "about")}
        return said | row_record(cells, teaching, answer.get("times", ()), salt)

    if "answers" in settings:
        settings["answers"] = [upgraded(a) if "row" in a else a for a in settings["answers"]]
