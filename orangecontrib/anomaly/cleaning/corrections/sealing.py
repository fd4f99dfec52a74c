"""How a workflow keeps a correction without showing it: the old value is the key to the new one.

A key is the old value's entry in `cell_keys`. Only its `blinded` form may be stored, so the new
value can be read only with a table that has the old one, or by guessing it. The cipher is a
SHAKE-256 key stream, which does not hide a value's length. Workflows store what these functions
return, so it is fixed for good.
"""

import base64
import json
import zlib
from collections.abc import Sequence
from hashlib import shake_256
from typing import Any

import numpy as np
from pandas.util import hash_array

from ...columns.digests import digest


def blinded(keys: np.ndarray) -> np.ndarray:
    """Keys as they may be stored.

    The hash alone could be undone. Adding its input prevents that, as in Davies-Meyer hashes.
    """
    return hash_array(~hash_array(keys)) + keys


def blinded_digests(keys: np.ndarray) -> str:
    """The blinded keys of one row's cells, as digests with spaces between them."""
    return blinded(keys).astype(">u8").tobytes().hex(" ", 8)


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
    """The `olds` and `news` of a decision, from the keys of its old values."""
    changes: dict[str, Any] = {"olds": packed(blinded(keys), 8)}
    if news is not None:
        pairs = enumerate(zip(keys.tolist(), news, strict=True))
        changes["news"] = [_sealed(new, f"{key} {date} {at}") for at, (key, new) in pairs]
    return changes


def unsealed_new(decision: dict[str, Any], at: int, key: int) -> Any:
    return _unsealed(decision["news"][at], f"{key} {decision['date']} {at}")


def sealed_pattern(pattern: Sequence[Sequence[Any]], salt: str) -> dict[str, str]:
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
    """The value's digest is the nonce, so that no two values are sealed with one key stream."""
    text = json.dumps(value)
    nonce = digest(key, text)
    return f"{nonce}:{base64.b64encode(_ciphered(text.encode(), key + nonce)).decode()}"


def _unsealed(text: str, key: str) -> Any:
    """The nonce may be missing."""
    nonce, _, content = text.rpartition(":")
    return json.loads(_ciphered(base64.b64decode(content), key + nonce))


def _ciphered(content: bytes, key: str) -> bytes:
    stream = shake_256(key.encode()).digest(len(content))
    return bytes(a ^ b for a, b in zip(content, stream, strict=True))
