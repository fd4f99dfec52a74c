"""What the values say about a column, where several are called like one field."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from .cells import named_codes, number_codes

# The share that counts as nearly all, or nearly as much.
NEARLY = 0.8
# Agreement that is likelier than this by chance says nothing.
MOST_BY_CHANCE = 0.2
# In a batch, at least this share of the rows are a party's further payments.
FEWEST_FURTHER = 0.02
_ALL_BUT_DIGITS = re.compile(r"^[\D0]+|\D+")


@dataclass(frozen=True)
class Numbering:
    """How well a column would serve as the numbers of invoices."""

    # Its distinct pairs of party and number, as a share of the rows.
    distinct: float
    # Whether two equal amounts have the same digits in it, which a row's key never has.
    has_copies: bool
    # It counts the rows.
    is_row_key: bool
    # Its values gather the payments of several parties.
    is_batch: bool

    @property
    def is_nearly_unique(self) -> bool:
        return self.distinct >= NEARLY

    @classmethod
    def of(
        cls, table: Table, variable: Variable, party: Variable | None, amounts: np.ndarray
    ) -> Self:
        codes, texts = number_codes(variable, table.get_column(variable))
        parties = named_codes(party, table.get_column(party))[0] if party else 0
        rows = pd.DataFrame({"number": codes, "party": parties, "amount": amounts})[codes >= 0]
        if not len(rows):
            return cls(0.0, False, False, False)
        pairs = len(rows.drop_duplicates(["party", "number"]))
        is_shared = rows.groupby("number")["party"].transform("nunique") > 1
        further = len(rows.drop_duplicates()) - pairs
        is_batch = is_shared.mean() > 0.5 and further > FEWEST_FURTHER * len(rows)
        paid = rows[(rows["amount"] > 0) & rows["amount"].duplicated(keep=False)]
        # Without marks and letters, so that a retyped number counts too.
        digits = [_ALL_BUT_DIGITS.sub("", text) or text for text in texts[paid["number"]]]
        has_copies = paid.assign(number=digits).duplicated(["number", "amount"]).any()
        is_row_key = len(texts) == len(rows) and _are_consecutive(texts)
        return cls(pairs / len(table), bool(has_copies), is_row_key, bool(is_batch))


def _are_consecutive(texts: np.ndarray) -> bool:
    numbers = [float(_ALL_BUT_DIGITS.sub("", text)[-15:] or 0) for text in texts[:2_000]]
    return len(numbers) > 1 and bool(np.mean(np.diff(np.sort(numbers)) == 1) >= NEARLY)


def copies(table: Table, number: Variable, amounts: np.ndarray) -> pd.Series:
    """By row, for each that repeats an earlier number and amount: that earlier row."""
    codes = number_codes(number, table.get_column(number))[0]
    rows = pd.DataFrame({"number": codes, "amount": amounts, "row": np.arange(len(table))})
    rows = rows[(codes >= 0) & (amounts > 0)]
    first = rows.groupby(["number", "amount"])["row"].transform("first")
    return first[first != rows["row"]]


def agreement(table: Table, variable: Variable, copies: pd.Series | None) -> float:
    """How many more of the `copies` agree with their first row in this column than by chance."""
    if copies is None or not len(copies):
        return 0.0
    codes = named_codes(variable, table.get_column(variable))[0]
    chance = float(((np.bincount(codes[codes >= 0]) / len(codes)) ** 2).sum())
    later, first = codes[copies.index.to_numpy(int)], codes[copies.to_numpy(int)]
    agreeing = int(np.count_nonzero((later == first) & (later >= 0)))
    return max(agreeing - chance * len(copies), 0.0) if chance**agreeing < MOST_BY_CHANCE else 0.0
