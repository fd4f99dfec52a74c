"""Salted digests, which recognise a value or a row without holding it.

A cell's `digest` is the keyed BLAKE2b hash of its `spelling`. Where whole columns are needed,
`cell_keys` gives the same digests as 64-bit integers, and `row_keys` combines those. BLAKE2b is too
slow for a million distinct numbers, so these two hash numbers with pandas, which is not one-way.

Workflows and models store the results, so what these functions return is fixed for good.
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
from pandas.util import hash_array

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


def text_keys(salt: str, texts: Iterable[str]) -> np.ndarray:
    """The digests of the texts, as 64-bit integers."""
    digests = bytes.fromhex("".join([digest(salt, text) for text in texts]))
    return np.frombuffer(digests, ">u8").astype(np.uint64)


def concealed_text(text: str) -> str:
    """A text's digest with its own salt, for a setting. Compare it with `stands_for`, not ==."""
    if not text or CONCEALED.fullmatch(text):
        return text
    salt = new_salt()
    return f"(digest {salt} {digest(salt, text)})"


def stands_for(stored: str, text: str) -> bool:
    """Whether `stored` is this text, concealed or not."""
    found = CONCEALED.fullmatch(stored)
    return stored == text or (found is not None and digest(found[1], text) == found[2])


def as_saved(number: float) -> float:
    """The number, rounded so that a trip through Save Data or Excel does not change it."""
    short = round(number, SAVED_DECIMALS)
    return short if abs(short - number) <= 1e-13 * abs(number) else float(f"{number:.6g}")


def spelling(value: float | str | None, is_time: bool = False) -> str:
    """The text that is digested for a value. It keeps 007 and 7 apart: they may be two invoices."""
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


def cell_keys(salt: str, variable: Variable, values: np.ndarray, exact: bool = False) -> np.ndarray:
    """A 64-bit key for each cell, which is the same after a trip through a file.

    Unless `exact`, texts that differ only in their spaces have one key.
    """
    checkpoint()
    if variable.is_continuous:
        return _number_keys(salt, values.astype(float), variable.is_time)
    places, distinct = pd.factorize(values)
    if variable.is_discrete:
        distinct = np.array(variable.values, object)[distinct.astype(int)]
    texts = [str(text) if exact else spelling(str(text)) for text in distinct]
    # A blank's place is -1, and so it takes the last key.
    keys = text_keys(salt, [*texts, ""])
    # One stray text makes File load a column's numbers as texts.
    numbers = {at: float(text) for at, text in enumerate(texts) if _is_plain_number(text)}
    keys[list(numbers)] = _number_keys(salt, np.array(list(numbers.values()), float))
    return keys[places]


def row_keys(salt: str, columns: Iterable[tuple[str, np.ndarray]], rows: int) -> np.ndarray:
    """A 64-bit key for each row, from its columns' names and `cell_keys`, in any order."""
    keys = np.zeros(rows, np.uint64)
    for name, cells in columns:
        keys += hash_array(cells ^ text_keys(salt, [name]))
    return keys


def _number_keys(salt: str, numbers: np.ndarray, is_time: bool = False) -> np.ndarray:
    saved = numbers.round(3) if is_time else _column_as_saved(numbers)
    seed, blank = text_keys(salt, ["number", ""])
    # Adding zero turns -0.0 into 0.0.
    return np.where(np.isnan(numbers), blank, hash_array((saved + 0.0).view(np.uint64) ^ seed))


def _is_plain_number(text: str) -> bool:
    digits = text.removeprefix("-").replace(".", "", 1)
    return digits.isdecimal() and spelling(float(text)) == text


def _column_as_saved(numbers: np.ndarray) -> np.ndarray:
    """`as_saved` for a whole column. Its last bit may differ, so neither can replace the other."""
    with np.errstate(all="ignore"):
        short = numbers.round(SAVED_DECIMALS)
        power = 5 - np.floor(np.log10(np.abs(numbers)))
        up, down = 10 ** power.clip(0, 300), 10 ** (-power).clip(0, 300)
        six_digits = np.rint(numbers * up / down) * down / up
        saved = np.where(np.abs(short - numbers) <= 1e-13 * np.abs(numbers), short, six_digits)
        return np.where(numbers == np.rint(numbers), numbers, saved)


def copy_groups(columns: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """A number for each row, the same for rows that are equal in all the columns."""
    groups, shared = np.arange(rows), np.arange(rows)
    keys = np.zeros(rows, np.int64)
    # Each column is looked at only in the rows that the earlier ones could not tell apart.
    for values in columns:
        checkpoint()
        codes = pd.factorize(values[shared])[0] + 1
        keys = pd.factorize(keys * (rows + 1) + codes)[0] if keys.any() else codes
        is_shared = np.bincount(keys)[keys] > 1
        shared, keys = shared[is_shared], keys[is_shared]
        if not len(shared):
            break
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    groups[shared] = shared[first][place]
    return groups
