"""The corrections of earlier workflows, as Unexpected Values holds them today."""

from typing import Any

from ..cleaning.corrections.sealing import sealed_changes, sealed_pattern, unpacked


def seal_decisions(settings: dict[str, Any]) -> None:
    """Version 2 kept in clear the new values, the pattern and a title that quoted the cells."""
    if "decisions" in settings:
        settings["decisions"] = [_sealed(d) if "title" in d else d for d in settings["decisions"]]


def _sealed(earlier: dict[str, Any]) -> dict[str, Any]:
    decision = {key: value for key, value in earlier.items() if key != "title"}
    decision |= sealed_changes(unpacked(earlier["olds"], 8), earlier.get("news"), earlier["date"])
    if "pattern" in earlier:
        decision["pattern"] = sealed_pattern(earlier["pattern"], earlier["salt"])
    return decision
