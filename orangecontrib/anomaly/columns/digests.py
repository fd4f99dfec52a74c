"""Salted digests, which recognise a value or a row without holding it.

Workflows and models store them, so what these functions return is fixed for good.
"""

import re
import secrets
import unicodedata
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
import pandas as pd
from Orange.data import Variable
from Orange.data.variable import MISSING_VALUES

from ..estimators.progress import checkpoint

# Save Data keeps this many decimals, and of a number with more, six digits.
SAVED_DECIMALS = 5
# A text as a workflow stores it: its salt and its digest.
CONCEALED = re.compile(r"\(digest ([0-9a-f]{16}) ([0-9a-f]{16})\)")


def new_salt() -> str:
    return secrets.token_hex(8)


def digest(salt: str, text: str) -> str:
    return blake2b(
        text.encode(errors="surrogatepass"), key=salt.encode(), digest_size=8
    ).hexdigest()


def concealed_text(text: str) -> str:
    """For a setting. It carries its own salt, so it is matched with `stands_for`, not with ==."""
    if not text or CONCEALED.fullmatch(text):
        return text
    salt = new_salt()
    return f"(digest {salt} {digest(salt, text)})"


def stands_for(stored: str, text: str) -> bool:
    """Whether `stored` is this text, concealed or not."""
    found = CONCEALED.fullmatch(stored)
    return stored == text or (found is not None and digest(found[1], text) == found[2])


def as_saved(number: float) -> float:
    """The same before and after a trip through Save Data or Excel."""
    short = round(number, SAVED_DECIMALS)
    return short if abs(short - number) <= 1e-13 * abs(number) else float(f"{number:.6g}")


def spelling(value: float | str | None, is_time: bool = False) -> str:
    """Unlike `canonical`, this keeps 007 apart from 7: they may be two invoices."""
    if isinstance(value, str):
        text = " ".join(unicodedata.normalize("NFC", value).split())
        return "" if text in MISSING_VALUES else text
    if value is None or np.isnan(value):
        return ""
    number = round(value, 3) if is_time else as_saved(value)
    return str(int(number)) if number.is_integer() else repr(number)


def spellings(variable: Variable, values: np.ndarray) -> list[str]:
    if variable.is_continuous:
        return [spelling(value, variable.is_time) for value in values.astype(float).tolist()]
    return [spelling(variable.str_val(value)) for value in values]


def copy_groups(columns: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """A number for each row, the same for rows that are equal in all the columns."""
    groups, shared = np.arange(rows), np.arange(rows)
    keys = np.zeros(rows, np.int64)
    # Each column is looked at only in the rows that the earlier ones could not tell apart.
    for values in columns:
        checkpoint()
        codes = pd.factorize(values[shared])[0] + 1
        keys = pd.factorize(keys * (rows + 1) + codes)[0]
        is_shared = np.bincount(keys)[keys] > 1
        shared, keys = shared[is_shared], keys[is_shared]
        if not len(shared):
            break
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    groups[shared] = shared[first][place]
    return groups
