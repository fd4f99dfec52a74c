"""How a workflow keeps a correction without showing it: the old value is the key to the new one.

A key is the fingerprint of the old value. Only its `blinded` form is stored, so the new value can
be read only with a table that has the old one, or by guessing it. Workflows store what these
functions return, so it is fixed for good.
"""

import base64
import json
import zlib
from collections.abc import Sequence
from hashlib import shake_256
from typing import Any

import numpy as np

from ...columns.digests import digest


def mixed(keys: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64: each bit of a key bears on all bits of the result."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return keys ^ (keys >> np.uint64(31))


def blinded(keys: np.ndarray) -> np.ndarray:
    """Mixing alone could be undone. Adding the input prevents that, as in Davies-Meyer hashes."""
    return mixed(~mixed(keys)) + keys


def packed(keys: np.ndarray, width: int) -> str:
    """The lowest `width` bytes of each key, as text."""
    planes = keys.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :width].T
    return base64.b64encode(zlib.compress(planes.tobytes(), 1)).decode()


def unpacked(text: str, width: int) -> np.ndarray:
    planes = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8).reshape(width, -1)
    keys = np.zeros((planes.shape[1], 8), np.uint8)
    keys[:, :width] = planes.T
    return keys.view("<u8").ravel()


def sealed_changes(keys: np.ndarray, news: Sequence[Any] | None, date: str) -> dict[str, Any]:
    """The `olds` and `news` of a decision. Its date keeps two decisions' ciphers apart."""
    changes: dict[str, Any] = {"olds": packed(blinded(keys), 8)}
    if news is not None:
        pairs = enumerate(zip(keys.tolist(), news, strict=True))
        changes["news"] = [_sealed(new, f"{key} {date} {at}") for at, (key, new) in pairs]
    return changes


def unsealed_new(decision: dict[str, Any], at: int, key: int) -> Any:
    return _unsealed(decision["news"][at], f"{key} {decision['date']} {at}")


def sealed_pattern(pattern: Sequence[Sequence[str]], salt: str) -> dict[str, str]:
    """What stands around the old text's numbers is the key to what stands around the new one's."""
    key = _form_key(pattern[0], salt)
    return {"old": digest(salt, key), "new": _sealed(list(pattern[1]), key)}


def unsealed_pattern(
    stored: dict[str, str], form: Sequence[str], salt: str
) -> list[list[str]] | None:
    """None if the pattern is for texts of another form."""
    key = _form_key(form, salt)
    if digest(salt, key) != stored["old"]:
        return None
    return [list(form), _unsealed(stored["new"], key)]


def _form_key(form: Sequence[str], salt: str) -> str:
    return digest(salt, json.dumps(list(form)))


def _sealed(value: Any, key: str) -> str:
    return base64.b64encode(_ciphered(json.dumps(value).encode(), key)).decode()


def _unsealed(text: str, key: str) -> Any:
    return json.loads(_ciphered(base64.b64decode(text), key))


def _ciphered(content: bytes, key: str) -> bytes:
    stream = shake_256(key.encode()).digest(len(content))
    return bytes(a ^ b for a, b in zip(content, stream, strict=True))
