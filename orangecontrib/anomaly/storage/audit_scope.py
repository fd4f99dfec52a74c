"""The scope of Audit Tests as a workflow stores it."""

from typing import Any

from ..audit.groups import OVER_LIMIT, PAID_EARLIER
from ..columns.digests import concealed_text
from ..columns.parsing.canonical import canonical


def stored_party(name: str) -> str:
    """A party to leave out is stored as a digest, which `AuditTests` takes in place of its name."""
    return concealed_text(canonical(name))


def keep_earlier_tests(settings: dict[str, Any]) -> None:
    """A workflow from before the switches keeps its findings: the tests added since are off."""
    if "chosen_tests" in settings and "skipped" not in settings:
        settings["skipped"] = [*[OVER_LIMIT] * bool(settings.get("limit")), PAID_EARLIER]
