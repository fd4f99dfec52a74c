"""The settings of earlier workflows, as today's widgets hold them."""

from typing import Any

from ..answers.records import Answer, row_record
from ..columns.digests import new_salt
from ..estimators.threshold import BREAK, SHARE

SETTINGS_VERSION = 3


def keep_threshold(settings: dict[str, Any], version: int | None) -> None:
    """Version 1 flagged a share by default, and in place of a rule that the method lacked."""
    if not _is_first_workflow(settings, version):
        return
    rule = settings.setdefault("threshold_from", SHARE)
    if "method" in settings and rule == (BREAK if settings["method"] == "svm" else "boundary"):
        settings["threshold_from"] = SHARE


def keep_threshold_without_model(settings: dict[str, Any], version: int | None) -> None:
    """In version 1, Outlier Score flagged a share of a plain column of scores."""
    if _is_first_workflow(settings, version):
        settings["rule_without_model"] = SHARE


def _is_first_workflow(settings: dict[str, Any], version: int | None) -> bool:
    """Orange also migrates the defaults for new widgets, which hold only the window's state."""
    are_defaults = "controlAreaVisible" in settings and "auto_apply" not in settings
    return version == 1 and not are_defaults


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
