"""The upgrade of workflows that held the names of kinds, and so values of rows, in clear."""

from typing import Any

from ..findings.kind_names import stored_name


def conceal_kinds(settings: dict[str, Any]) -> None:
    """Up to version 2, Outlier Score kept the names in clear."""
    stored: dict[str, str] = {}

    def conceal(name: str) -> str:
        return stored.setdefault(name, stored_name(name))

    for setting in settings.keys() & {"kinds_aside", "chosen_kinds"}:
        settings[setting] = [conceal(name) for name in settings[setting]]
    if limits := settings.get("aside_reaches"):
        settings["aside_reaches"] = {conceal(name): own for name, own in limits.items()}
