"""The settings of earlier workflows, as today's widgets hold them."""

from typing import Any

from Orange.data import StringVariable

from ..answers.meanings import CODE, meanings_of_text
from ..answers.records import Answer, concealed, kind_record, row_record
from ..columns.digests import new_salt
from ..columns.roles.choice import CATEGORY
from ..columns.roles.guesses import is_named_code
from ..estimators.threshold import BREAK, SHARE

SETTINGS_VERSION = 3
# A whole number from here on is taken for a code, where no table says otherwise.
LEAST_CODE = 1e9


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


def keep_timeline_defaults(settings: dict[str, Any], version: int | None) -> None:
    """In version 1, Incident Timeline only merged flags, and guessed no machines.

    It took the first column of times, or else the row order. The defaults for new widgets, which
    Orange also migrates, have no "time".
    """
    if version == 1 and "time" in settings:
        settings["keeps_row_order"] = True
        # The key of the choice "Nothing".
        settings["split"] = settings.get("split") or " none"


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
        answers = [upgraded(a) if "row" in a else a for a in settings["answers"]]
        chosen = settings.get("use_columns", {})
        answers = [a if "labels" in a else _without_clear_values(a, chosen, salt) for a in answers]
        # An answer that `follows` is about the same finding of Audit Tests as the one before it.
        settings["answers"] = [
            answer | {"was_finding": True}
            if "finding" not in answer and "follows" in answer | following
            else answer
            for answer, following in zip(answers, [*answers[1:], {}], strict=False)
        ]


def _without_clear_values(answer: Answer, chosen: dict[str, Any], salt: str) -> Answer:
    """Earlier releases kept categories and codes in clear, and the values in a kind's name.

    What may be a quantity or a date must stay until a table shows its column's role.
    """
    salt, roles = answer.get("salt", salt), dict[str, str | None]()
    for name, cell in answer["values"].items():
        if chosen.get(name) is False:
            roles[name] = None
        elif isinstance(chosen.get(name), str):
            roles |= {name: CATEGORY} if chosen[name] == CATEGORY else {}
        elif name not in answer.get("times", ()) and _is_label(name, cell):
            roles[name] = CATEGORY
    return concealed(answer, roles, salt, {}) | kind_record(answer, salt)


def _is_label(name: str, cell: float | str | None) -> bool:
    """Whether a stored cell is a category or a code, and not a quantity or a time."""
    if isinstance(cell, str):
        alone = meanings_of_text(name, cell)
        if alone.is_time or cell.lstrip("-") == "inf":
            return False
        if not alone.marks or CODE.fullmatch(cell):
            return True
        cell = float(cell) if cell.isdecimal() else None
    if cell is None or cell % 1 or cell < 0:
        return False
    return cell >= LEAST_CODE or is_named_code(StringVariable(name))
