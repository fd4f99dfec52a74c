"""The corrections of earlier workflows, as Unexpected Values holds them today."""

from typing import Any

import numpy as np

from ..cleaning.corrections.sealing import blinded_digests, sealed_changes, sealed_pattern, unpacked


def seal_decisions(settings: dict[str, Any]) -> None:
    """Hides what earlier decisions showed of their cells."""
    if "decisions" in settings:
        sealed = (_sealed(d) if "title" in d else d for d in settings["decisions"])
        settings["decisions"] = list(map(_with_blinded_rows, sealed))


def _with_blinded_rows(decision: dict[str, Any]) -> dict[str, Any]:
    """An earlier address has plain digests under `rows`, and those would unseal the new values."""
    if "rows" not in (address := dict(decision["address"])):
        return decision
    address["blinded_rows"] = [
        [copies, blinded_digests(np.frombuffer(bytes.fromhex(digests), ">u8").astype(np.uint64))]
        for copies, digests in address.pop("rows")
    ]
    readings = list(map(_with_blinded_rows, decision.get("readings", ())))
    return decision | {"address": address} | ({"readings": readings} if readings else {})


def _sealed(earlier: dict[str, Any]) -> dict[str, Any]:
    """Version 2 kept in clear the new values, the pattern and a title that quoted the cells."""
    decision = {key: value for key, value in earlier.items() if key != "title"}
    decision |= sealed_changes(unpacked(earlier["olds"], 8), earlier.get("news"), earlier["date"])
    if "pattern" in earlier:
        decision["pattern"] = sealed_pattern(earlier["pattern"], earlier["salt"])
    return decision
