"""Invoices that were paid more than once. In each group, all but the earliest are at stake."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from ..estimators.progress import checkpoint
from .fields import AMOUNT, DATE, LINE, NUMBER, PARTY, PAYER, ROUNDED
from .groups import DUPLICATE, MEDIUM, NEAR_DUPLICATE, STRONG, WEAK, members
from .invoices import CHARGE, NEXT_YEAR

# More equal payments than this at once are a batch of standard charges rather than an error.
MOST_COPIES = 4
# Among more payments of one amount, two numbers differ by a swap through chance alone.
MOST_FOR_SWAPS = 12
SHORTEST_TELLING, LONGEST_NUMBER = 4, 40
# In days: the shortest rhythm of a regular payment, and how far apart one invoice is paid twice.
SHORTEST_RHYTHM, LONGEST_WAIT = 6, 90
MONTH_APART = 26, 35
# How many pairs on one day a party's other payments of the amount may be expected to give.
MOST_BY_CHANCE = 0.25

_MARKS = re.compile(r"[\W_]+")
_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_AFFIXES = (
    re.compile(r"(?<=\d)[\W_]*[^\W\d_]+\W*$"),
    re.compile(r"(?<=\w)[\W_]+\d{1,2}\W*$"),
    re.compile(r"^\D+"),
)


def duplicates(paid: pd.DataFrame, numbers: np.ndarray) -> pd.DataFrame:
    rows, group = _repeated(paid[paid[NUMBER] >= 0], [PARTY, NUMBER, AMOUNT, CHARGE])
    size = group.groupby(group).transform("size")
    is_word = np.array([not any(map(str.isdigit, text)) for text in numbers[rows[NUMBER]]], bool)
    gaps = rows[DATE].groupby(group).diff().groupby(group)
    shortest = gaps.transform("min")
    is_one_day = gaps.transform("max") == 0
    weak = {
        ", but the number is rounded and proves nothing": rows[ROUNDED] & ~is_one_day,
        ", at regular intervals": _is_regular(rows, group),
        ", but the number is a word, a month apart": is_word & shortest.between(*MONTH_APART),
    }
    medium = {
        ", on one day, but the number is rounded": rows[ROUNDED],
        ", but the number is a word": is_word,
        ", many times": size > MOST_COPIES,
        ", but about a year or more apart": shortest >= NEXT_YEAR,
        ", but on different lines": rows[LINE].groupby(group).transform("nunique") == size,
        ", but perhaps lines of one invoice": is_one_day & _has_lines(rows, paid),
    }
    doubts = [np.asarray(is_doubted, bool) for is_doubted in (weak | medium).values()]
    remark = np.select(doubts, list(weak | medium), "").astype(object)
    evidence = np.select(doubts, [WEAK] * len(weak) + [MEDIUM] * len(medium), STRONG)
    reason = "The same party, number and amount" + remark
    return members(DUPLICATE, rows, group, evidence, reason, group.duplicated())


def _has_lines(rows: pd.DataFrame, paid: pd.DataFrame) -> pd.Series:
    """Marks the `rows` with no line number whose invoice has other amounts too."""
    invoices = paid[paid[NUMBER].isin(rows[NUMBER])].groupby([PARTY, NUMBER])[AMOUNT]
    return (invoices.transform("nunique").loc[rows.index] > 1) & (rows[LINE] < 0)


def retyped(paid: pd.DataFrame, numbers: np.ndarray) -> pd.DataFrame:
    """`paid` has no exact duplicates. Numbers are looked up, and never compared in pairs."""
    rows, price = _repeated(_numbered(paid), [PARTY, AMOUNT, CHARGE])
    sizes = price.groupby(price).transform("size").tolist()
    links = np.array(list(_links(price.tolist(), sizes, numbers[rows[NUMBER]])), int).reshape(-1, 3)
    graph = coo_matrix((np.ones(len(links)), (links[:, 0], links[:, 1])), (len(rows) + 1,) * 2)
    family = connected_components(graph, directed=False)[1][:-1]
    rows, group = _repeated(rows.assign(family=family), ["family"])
    is_kept = ~_is_regular(rows, group) & (group.groupby(group).transform("size") <= MOST_COPIES)
    rows, group = rows[is_kept], group[is_kept]
    changes = pd.Series(links[:, 2]).groupby(family[links[:, 0]]).max()
    change = rows["family"].map(changes).to_numpy(int)
    hows = ["other zeros or marks", "a prefix or suffix", "two digits swapped"]
    reasons = np.array([f"The same party and amount, and the number with {how}" for how in hows])
    evidence = np.where(change == 0, STRONG, MEDIUM)
    return members(NEAR_DUPLICATE, rows, group, evidence, reasons[change], group.duplicated())


def _bare(number: str) -> str:
    return _ZEROS.sub("", _MARKS.sub("", number))


def _links(prices: list[int], sizes: list[int], numbers: np.ndarray) -> Iterator[tuple[int, ...]]:
    """The places of two numbers that are alike, and the change: 0, 1 or 2."""
    by_bare: dict[tuple[int, str], int] = {}
    by_text: dict[tuple[int, str], int] = {}
    for at, (price, size, number) in enumerate(zip(prices, sizes, numbers, strict=True)):
        if not at % 20_000:
            checkpoint(at / len(prices) / 2)
        if (first := by_bare.setdefault((price, _bare(number)), at)) != at:
            yield first, at, 0
        elif size <= MOST_FOR_SWAPS and SHORTEST_TELLING <= len(number) <= LONGEST_NUMBER:
            # Running numbers such as 1012 and 1021 swap their last digits all the time.
            for swapped in _swaps(number, len(number) - 1 - (size > 2)):
                if (price, swapped) in by_text:
                    yield by_text[price, swapped], at, 2
            by_text[price, number] = at
    for at, (price, number) in enumerate(zip(prices, numbers, strict=True)):
        if not at % 20_000:
            checkpoint(0.5 + at / len(prices) / 2)
        # One of the two must be the plain number: 123A and 123B are two invoices.
        for affix in _AFFIXES if not number.isdigit() and len(number) <= LONGEST_NUMBER else ():
            stem = affix.sub("", number)
            is_telling = stem != number and len(stem := _bare(stem)) >= SHORTEST_TELLING - 1
            if is_telling and by_bare.get((price, stem), at) != at:
                yield by_bare[price, stem], at, 1


def _swaps(number: str, places: int) -> Iterator[str]:
    for at in range(places):
        if number[at] != number[at + 1] and number[at : at + 2].isdigit():
            yield number[:at] + number[at + 1] + number[at] + number[at + 2 :]


def other_party(paid: pd.DataFrame, numbers: np.ndarray) -> pd.DataFrame:
    """A number that more than two parties use, such as a date, does not name one invoice."""
    numbered = _numbered(paid)
    rows, _ = _repeated(numbered, [NUMBER, AMOUNT])
    users = numbered[numbered[NUMBER].isin(rows[NUMBER])].groupby(NUMBER)[PARTY].nunique()
    rows = rows[rows[NUMBER].map(users) == 2]
    is_telling = [sum(map(str.isdigit, n)) >= SHORTEST_TELLING for n in numbers[rows[NUMBER]]]
    rows, group = _repeated(rows[np.array(is_telling, bool)], [NUMBER, AMOUNT, CHARGE])
    dates = rows[DATE].groupby(group)
    is_kept = ~(dates.transform("max") - dates.transform("min") > LONGEST_WAIT)
    rows, group = rows[is_kept], group[is_kept]
    reason = "The same number and amount, paid to another party"
    return members(NEAR_DUPLICATE, rows, group, MEDIUM, reason, group.duplicated())


def same_day(paid: pd.DataFrame) -> pd.DataFrame:
    """Unless the amount is a price that this party often charges, or often twice a day."""
    dated = paid[paid[DATE].notna()]
    rows, group = _repeated(dated, [PARTY, PAYER, AMOUNT, DATE, CHARGE])
    size = group.groupby(group).transform("size")
    others = dated.groupby([PARTY, AMOUNT])[AMOUNT].transform("size")[rows.index] - size
    days = (~group.duplicated()).groupby([rows[PARTY], rows[AMOUNT]]).transform("sum")
    by_chance = others * (others - 1) / (2 * max(dated[DATE].nunique(), 1))
    is_kept = (size <= MOST_COPIES) & (days == 1) & (by_chance <= MOST_BY_CHANCE)
    rows, group = rows[is_kept], group[is_kept]
    is_numbered = (rows[NUMBER] >= 0).groupby(group).transform("all").to_numpy(bool)
    reason = "The same party, date and amount" + np.where(
        is_numbered, ", under a new number", ""
    ).astype(object)
    return members(NEAR_DUPLICATE, rows, group, MEDIUM, reason, group.duplicated())


def _numbered(paid: pd.DataFrame) -> pd.DataFrame:
    return paid[(paid[NUMBER] >= 0) & ~paid[ROUNDED]]


def _repeated(rows: pd.DataFrame, keys: list[str]) -> tuple[pd.DataFrame, pd.Series]:
    """The rows that share their keys with another, and a number for each such group."""
    checkpoint()
    rows = rows[rows.duplicated(keys, keep=False)] if len(rows) else rows
    return rows, rows.groupby(keys, sort=False).ngroup()


def _is_regular(rows: pd.DataFrame, group: pd.Series) -> np.ndarray:
    """Marks the groups of three or more that come at about even intervals, as rent does."""
    gaps = rows[DATE].groupby(group).diff().groupby(group)
    shortest, longest = gaps.transform("min"), gaps.transform("max")
    is_even = (shortest >= SHORTEST_RHYTHM) & (longest <= 1.5 * shortest)
    return (is_even & (gaps.transform("count") >= 2)).to_numpy(bool)
