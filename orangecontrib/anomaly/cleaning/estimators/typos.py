"""Rare values that are slips of the pen for common ones."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches

import numpy as np

from ...estimators.progress import checkpoint

# A common value has this many rows, and this many times those of its typo.
COMMON, TIMES_RARER = 4, 4
# Up to this many pairs are compared in full. Beyond, only values one letter apart are found.
MOST_PAIRS = 50_000
# How alike a typo is to its source, if the rest of its row confirms it, and if nothing does.
ALIKE, VERY_ALIKE = 0.5, 0.8
# The same typo comes once or twice, or in this share of its source's rows.
REPEATED = 0.04
# Among many rare values that are real, a short word is often one letter from another by chance.
LONG_WORD, LONGEST_TEXT = 6, 60
# Comparing longer texts takes seconds a pair, and they are prose, not values.
LONGEST_VALUE = 500
# Another column tells of a value if this share of its rows repeat each other there.
TELLING = 0.9


def typo_sources(texts: Sequence[str], codes: np.ndarray, others: list[np.ndarray]) -> np.ndarray:
    """For each text, the one that it stands for: mostly itself.

    `codes` gives each row's text, and `others` its values in other columns; −1 is a blank.
    """
    counts, sources = np.bincount(codes[codes >= 0], minlength=len(texts)), np.arange(len(texts))
    is_value = np.array([len(text) <= LONGEST_VALUE for text in texts], bool)
    common = np.flatnonzero(is_value & (counts >= COMMON))
    rare = np.flatnonzero(is_value & (counts > 0) & (TIMES_RARER * counts <= counts.max(initial=0)))
    if not len(common) or not len(rare):
        return sources
    find = _closest if len(common) * len(rare) <= MOST_PAIRS else _one_letter_apart
    found = [
        pair
        for pair in find(texts, counts, common, rare)
        if _may_be_typo(*(texts[p] for p in pair))
    ]
    if not found:
        return sources
    typos, origins = np.array(found).T
    is_apart, is_confirmed = _context(typos, origins, codes, others)
    is_closed = (
        np.mean(np.isin(np.flatnonzero(counts < COMMON), typos[~is_apart]).tolist() or 1) > 0.5
    )
    for at, (typo, origin) in enumerate(found):
        one, other = texts[typo], texts[origin]
        is_plain = _likeness(one, other) >= VERY_ALIKE
        if is_closed:
            is_typo = is_confirmed[at] or is_plain
        else:
            is_typo = is_plain and _is_slip_in_a_long_word(one, other)
        if is_typo and not is_apart[at] and counts[typo] <= max(2, REPEATED * counts[origin]):
            sources[typo] = origin
    return sources[sources]


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def _closest(
    texts: Sequence[str], counts: np.ndarray, common: np.ndarray, rare: np.ndarray
) -> Iterator[tuple[int, int]]:
    """None for a value that is as near to two."""
    for typo in rare.tolist():
        checkpoint()
        commoner = common[counts[common] >= TIMES_RARER * counts[typo]].tolist()
        # Long texts are told apart by their starts and ends, and compared in full afterwards.
        short = {_shortened(texts[at]): at for at in commoner}
        near = [short[text] for text in get_close_matches(_shortened(texts[typo]), short, 2, ALIKE)]
        likeness = {at: _likeness(texts[typo], texts[at]) for at in near}
        if len(set(likeness.values())) == len(near) > 0:
            yield typo, max(near, key=likeness.__getitem__)


def _shortened(text: str) -> str:
    return (
        text
        if len(text) <= LONGEST_TEXT
        else text[: LONGEST_TEXT // 2] + text[-LONGEST_TEXT // 2 :]
    )


def _one_letter_apart(
    texts: Sequence[str], counts: np.ndarray, common: np.ndarray, rare: np.ndarray
) -> Iterator[tuple[int, int]]:
    """Two such texts are equal with a letter dropped from one or both, so no pair is compared."""
    bearers: dict[str, list[int]] = {}
    for origin in common.tolist():
        for variant in _with_a_letter_dropped(texts[origin]):
            bearers.setdefault(variant, []).append(origin)
    for typo in rare.tolist():
        checkpoint()
        shared = _with_a_letter_dropped(texts[typo]) & bearers.keys()
        near = {origin for variant in shared for origin in bearers[variant]} - {typo}
        if len(near) == 1 and counts[origin := near.pop()] >= TIMES_RARER * counts[typo]:
            yield typo, origin


def _with_a_letter_dropped(text: str) -> set[str]:
    places = range(len(text) if len(text) <= LONGEST_TEXT else 0)
    return {text, *(text[:at] + text[at + 1 :] for at in places if not text[at].isdigit())}


def _may_be_typo(one: str, other: str) -> bool:
    """A slip keeps about the length. Another number, letter or word names another thing."""
    if abs(len(one) - len(other)) > max(1, len(other) // 10):
        return False
    digits, usual = (re.sub(r"\D", "", text) for text in (one, other))
    if digits != usual and not (len(one) == len(other) and len(digits) < len(usual)):
        return False
    if digits == usual and _amounts(one) != _amounts(other):
        return False
    words, usual_words = (set(re.findall(r"\w+", text)) for text in (one, other))
    lost, new = usual_words - words, words - usual_words
    is_initial = len(lost) == 1 == len(new) and len(min(lost)) == 1
    return (not is_initial and _likeness(min(lost, default=""), min(new, default="")) > 0) or len(
        lost
    ) != 1


def _amounts(text: str) -> list[str]:
    """What makes the same digits another amount: a bound, a sign, a decimal mark or a unit."""
    marks = r"[<>≤≥]|(?<!\w)[-−–](?=\d)|\d*[.,](?=\d)"
    found = re.findall(rf"{marks}|(?<=\d) ?(?:[kmcdnµμ]|mc)?[glmvw]\b|(?<=\d) ?[kmgt]b\b", text)
    return [mark.strip() for mark in found]


def _is_slip_in_a_long_word(one: str, other: str) -> bool:
    lost = set(re.findall(r"\w+", other)) - set(re.findall(r"\w+", one))
    is_long = len(lost) == 1 and len(word := lost.pop()) >= LONG_WORD and word.isalpha()
    return is_long and bool(_with_a_letter_dropped(one) & _with_a_letter_dropped(other))


def _context(
    typos: np.ndarray, origins: np.ndarray, codes: np.ndarray, others: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Whether the other columns show each to be another thing, and whether to be the same.

    The rows of a typo have values that those of its source have too.
    """
    place = np.full(codes.max() + 2, -1)
    place[typos] = np.arange(len(typos))
    rows, origin_rows = np.flatnonzero(place[codes] >= 0), np.flatnonzero(np.isin(codes, origins))
    against, confirming = np.zeros((2, len(typos)), int)
    for other in others:
        checkpoint()
        totals, filled = np.bincount(other + 1), origin_rows[other[origin_rows] >= 0]
        pairs, counts = np.unique(codes[filled] * len(totals) + other[filled], return_counts=True)
        owners = pairs // len(totals)
        repeated, whole = (
            np.bincount(owners, n, len(place)) for n in (counts * (counts > 1), counts)
        )
        judged = rows[other[rows] >= 0]
        at = place[codes[judged]]
        is_shared = np.isin(origins[at] * len(totals) + other[judged], pairs)
        shared, seen = np.bincount(at, is_shared, len(typos)), np.bincount(at, None, len(typos))
        is_telling = (repeated >= TELLING * whole)[origins] & (seen > 0) & (whole[origins] > 0)
        against += is_telling & (2 * shared < seen)
        # It is no coincidence if few rows of the table have the source's values.
        chance = np.bincount(owners, totals[pairs % len(totals) + 1], len(place)) / len(other)
        confirming += is_telling & (shared == seen) & (chance[origins] ** seen < 0.2)
    return against >= np.maximum(confirming, 1), confirming > 0
