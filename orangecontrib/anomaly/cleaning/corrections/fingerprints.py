"""Salted fingerprints of whole columns, for decisions on too many cells to digest one by one.

Workflows store parts of them, so what is computed here is fixed for good.
"""

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ...columns.digests import SAVED_DECIMALS, digest, spelling
from ...estimators.progress import checkpoint
from .sealing import blinded, mixed
from .values import BLANK, literals


def lowest(keys: np.ndarray, width: int) -> np.ndarray:
    return keys & np.uint64(256**width - 1)


class Fingerprints:
    """A number for each cell of a table. It outlasts a trip through a file."""

    def __init__(self, table: Table, salt: str) -> None:
        self._table, self._salt = table, salt
        self._columns: dict[tuple[str, bool], np.ndarray] = {}
        self._olds: dict[str, np.ndarray] = {}

    def of_text(self, text: str) -> np.uint64:
        return np.uint64(int(digest(self._salt, text), 16))

    def column(self, variable: Variable, exact: bool = False) -> np.ndarray:
        """Unless `exact`, texts that differ only in their spaces are the same."""
        key = variable.name, exact and not variable.is_continuous
        if key not in self._columns:
            checkpoint()
            values = self._table.get_column(variable)
            self._columns[key] = (
                self._of_numbers(values.astype(float), variable.is_time)
                if variable.is_continuous
                else self._of_texts(variable, values, exact)
            )
        return self._columns[key]

    def olds(self, variable: Variable) -> np.ndarray:
        """What a decision would store of each cell's value."""
        if variable.name not in self._olds:
            self._olds[variable.name] = blinded(self.column(variable, exact=True))
        return self._olds[variable.name]

    def _of_numbers(self, numbers: np.ndarray, is_time: bool = False) -> np.ndarray:
        saved = numbers.round(3) if is_time else _as_saved(numbers)
        keys = mixed((saved + 0.0).view(np.uint64) ^ self.of_text("number"))
        return np.where(np.isnan(numbers), self.of_text(BLANK), keys)

    def _of_texts(self, variable: Variable, values: np.ndarray, exact: bool) -> np.ndarray:
        places, distinct = pd.factorize(values)
        texts = [str(t) if exact else spelling(str(t)) for t in literals(variable, distinct)]
        texts.append(BLANK)
        digests = bytes.fromhex("".join([digest(self._salt, text) for text in texts]))
        keys = np.frombuffer(digests, ">u8").astype(np.uint64)
        # One stray text makes File load a column's numbers as texts.
        numbers = {at: float(text) for at, text in enumerate(texts) if _is_plain_number(text)}
        keys[list(numbers)] = self._of_numbers(np.array(list(numbers.values()), float))
        return keys[places]


def _is_plain_number(text: str) -> bool:
    digits = text.removeprefix("-").replace(".", "", 1)
    return digits.isdecimal() and spelling(float(text)) == text


def _as_saved(numbers: np.ndarray) -> np.ndarray:
    """`digests.as_saved`, for a whole column."""
    with np.errstate(all="ignore"):
        short = numbers.round(SAVED_DECIMALS)
        power = 5 - np.floor(np.log10(np.abs(numbers)))
        up, down = 10 ** power.clip(0, 300), 10 ** (-power).clip(0, 300)
        six_digits = np.rint(numbers * up / down) * down / up
        saved = np.where(np.abs(short - numbers) <= 1e-13 * np.abs(numbers), short, six_digits)
        return np.where(numbers == np.rint(numbers), numbers, saved)
