"""Rare values that are misspellings of common ones.

Texts are compared by their Indel similarity: the share of their letters that lie in their longest
common subsequence. A changed letter and two swapped letters then cost the same.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA, Indel
from rapidfuzz.process import cdist

from ...estimators.progress import checkpoint
from ..meaning import is_garbled

# A common value has this many rows, and this many times those of its typo.
COMMON, TIMES_RARER = 4, 4
# A typo's least similarity to its source: if the rest of its row confirms it, and if nothing does.
ALIKE, VERY_ALIKE = 0.5, 0.8
# The same typo comes once or twice, or in this share of its source's rows.
REPEATED = 0.04
# Among many rare values that are real, a short word is often one letter from another by chance.
LONG_WORD, LONGEST_TEXT = 6, 60
# Longer texts are prose, not values.
LONGEST_VALUE = 500
# Another column is evidence about a value if this share of its rows repeat each other there.
TELLING = 0.9
# This many rare values give the share of typos among them to within three percentage points.
SAMPLE = 1_000
# Typos are rife if common values fill nearly all rows, and many others resemble them: a share that
# is this much larger than among the common values themselves.
NEARLY_ALL, MANY, BEYOND_CHANCE = 0.9, 5, 0.2
# Similarities are held in memory for this many pairs at a time.
BLOCK_PAIRS = 2_000_000


class Candidate(NamedTuple):
    """A rare value, and the common one that it may stand for, as indices into the texts."""

    typo: int
    source: int
    is_confirmed: bool


class Typos(NamedTuple):
    """What each of a column's texts is taken for."""

    # The index of the text that it misspells, or else its own.
    sources: np.ndarray
    # Whether it is a typo that can hardly be a value of its own.
    is_sure: np.ndarray
    # Whether it is one of a few rows with an unknown value, in a column that is full of typos.
    is_unknown: np.ndarray


def find_typos(texts: Sequence[str], codes: np.ndarray, others: list[np.ndarray]) -> Typos:
    """`codes` gives each row's text, and `others` its values in other columns; −1 is a blank."""
    counts, sources = np.bincount(codes[codes >= 0], minlength=len(texts)), np.arange(len(texts))
    is_sure, is_unknown = np.zeros((2, len(texts)), bool)
    is_value = np.array([len(text) <= LONGEST_VALUE for text in texts], bool)
    common = np.flatnonzero(is_value & (counts >= COMMON))
    rare = np.flatnonzero(is_value & (counts > 0) & (TIMES_RARER * counts <= counts.max(initial=0)))
    if not len(common) or not len(rare):
        return Typos(sources, is_sure, is_unknown)

    def plausible(suspects: np.ndarray) -> list[tuple[int, int]]:
        pairs = _nearest(texts, counts, common, suspects)
        return [pair for pair in pairs if _may_be_typo(texts[pair[0]], texts[pair[1]])]

    uncommon = np.flatnonzero((counts < COMMON) & (counts > 0))
    sample = uncommon[:: len(uncommon) // SAMPLE + 1]
    alike = plausible(np.intersect1d(sample, rare))
    is_rife = (
        len(alike) >= MANY
        and counts[common].sum() >= NEARLY_ALL * counts.sum()
        and len(alike) / len(sample) > _share_alike(texts, counts, common) + BEYOND_CHANCE
    )
    found = _uncontradicted(alike, codes, others, is_rife)
    # A vocabulary is closed if most of its uncommon values are typos, as in a column of countries.
    is_closed = is_rife or 2 * len(found) > len(sample) or not len(sample)
    rest = np.setdiff1d(rare, sample)
    alike = plausible(rest if is_closed else _one_letter_from_common(texts, common, rest))
    found += _uncontradicted(alike, codes, others, is_rife)
    for typo, source, is_confirmed in found:
        one, other = texts[typo], texts[source]
        is_very_alike = Indel.normalized_similarity(one, other) >= VERY_ALIKE
        if is_closed:
            is_typo = is_confirmed or is_very_alike or (is_rife and counts[typo] < COMMON)
        else:
            is_typo = is_very_alike and _is_one_letter_in_a_long_word(one, other)
        if is_typo and counts[typo] <= max(2, REPEATED * counts[source]):
            sources[typo] = source
            is_slip = is_closed and _is_slip_of_the_hand(one, other, is_confirmed)
            is_sure[typo] = is_slip or (is_rife and (is_very_alike or is_garbled(one, other)))
    is_unknown[uncommon] = is_rife & (sources[uncommon] == uncommon)
    return Typos(sources[sources], is_sure, is_unknown)


def _share_alike(texts: Sequence[str], counts: np.ndarray, common: np.ndarray) -> float:
    """The share of the common values that resemble another: high for short codes.

    Typos that are made often are left out.
    """
    sample = common[:: len(common) // SAMPLE + 1]
    own, rows = [texts[at] for at in sample], counts[sample]
    similarity = cdist(own, own, scorer=Indel.normalized_similarity) - np.eye(len(own))
    is_real = ~((similarity >= VERY_ALIKE) & (rows[:, None] <= REPEATED * rows)).any(axis=1)
    similarity *= is_real
    pairs = [(at, similarity[at].argmax()) for at in np.flatnonzero(is_real)]
    alike = (similarity[a, b] >= ALIKE and _may_be_typo(own[a], own[b]) for a, b in pairs)
    return sum(alike) / len(pairs)


def _is_slip_of_the_hand(typo: str, source: str, is_confirmed: bool) -> bool:
    """One edit in a long word. One letter for another may make a real name: the row must agree."""
    is_one_edit = OSA.distance(typo, source) == 1 and len(source) >= LONG_WORD
    return is_one_edit and (
        is_confirmed or len(typo) != len(source) or sorted(typo) == sorted(source)
    )


def _nearest(
    texts: Sequence[str], counts: np.ndarray, common: np.ndarray, suspects: np.ndarray
) -> Iterator[tuple[int, int]]:
    """Each suspect with the most similar of the far commoner values, unless two of those tie."""
    choices, size = [texts[at] for at in common], max(BLOCK_PAIRS // len(common), 1)
    for start in range(0, len(suspects), size):
        checkpoint()
        block = suspects[start : start + size]
        similarity = cdist([texts[at] for at in block], choices, scorer=Indel.normalized_similarity)
        similarity *= counts[common] >= TIMES_RARER * counts[block, None]
        best = similarity.max(axis=1, keepdims=True)
        is_best = similarity == best
        is_clear = (best[:, 0] >= ALIKE) & (np.count_nonzero(is_best, axis=1) == 1)
        nearest = common[is_best.argmax(axis=1)]
        yield from zip(block[is_clear].tolist(), nearest[is_clear].tolist(), strict=True)


def _one_letter_from_common(
    texts: Sequence[str], common: np.ndarray, suspects: np.ndarray
) -> np.ndarray:
    """The suspects that can pass `_is_one_letter_in_a_long_word`, found without comparing pairs.

    This changes no result, but saves a column of many names from taking quadratic time.
    """
    if not len(suspects):
        return suspects

    def hashes(at: int) -> list[int]:
        checkpoint()
        return list(map(hash, _with_a_letter_dropped(texts[at])))

    known = np.sort(np.fromiter((key for at in common for key in hashes(at)), np.int64))
    keys = (np.array(hashes(at), np.int64) for at in suspects)
    return suspects[[(known.take(known.searchsorted(k), mode="clip") == k).any() for k in keys]]


def _with_a_letter_dropped(text: str) -> set[str]:
    """The text and its deletion variants. Two texts that are one letter apart share one of them."""
    places = range(len(text) if len(text) <= LONGEST_TEXT else 0)
    return {text, *(text[:at] + text[at + 1 :] for at in places if not text[at].isdigit())}


def _may_be_typo(one: str, other: str) -> bool:
    """A typo keeps about the length. Another number, letter or word names another thing."""
    if abs(len(one) - len(other)) > max(1, len(other) // 10):
        return False
    digits, usual = (re.sub(r"\D", "", text) for text in (one, other))
    if digits != usual and not (len(one) == len(other) and len(digits) < len(usual)):
        return False
    if digits == usual and _amounts(one) != _amounts(other):
        return False
    words, usual_words = (set(re.findall(r"\w+", text)) for text in (one, other))
    lost, new = usual_words - words, words - usual_words
    if len(lost) != 1:
        return True
    is_initial = len(new) == 1 and len(min(lost)) == 1
    shares_a_letter = bool(set(min(lost)) & set(min(new, default="")))
    return shares_a_letter and not is_initial


def _amounts(text: str) -> list[str]:
    """What makes the same digits another amount: a bound, a sign, a decimal mark or a unit."""
    marks = r"[<>≤≥]|(?<!\w)[-−–](?=\d)|\d*[.,](?=\d)"
    found = re.findall(rf"{marks}|(?<=\d) ?(?:[kmcdnµμ]|mc)?[glmvw]\b|(?<=\d) ?[kmgt]b\b", text)
    return [mark.strip() for mark in found]


def _is_one_letter_in_a_long_word(one: str, other: str) -> bool:
    lost = set(re.findall(r"\w+", other)) - set(re.findall(r"\w+", one))
    is_long = len(lost) == 1 and len(word := lost.pop()) >= LONG_WORD and word.isalpha()
    return is_long and bool(_with_a_letter_dropped(one) & _with_a_letter_dropped(other))


def _uncontradicted(
    found: list[tuple[int, int]], codes: np.ndarray, others: list[np.ndarray], is_rife: bool
) -> list[Candidate]:
    """The pairs of typo and source, less those that other columns show to be two things.

    In the other columns, the rows of a real typo have values that its source's rows have too.
    Where typos are rife, one column that disagrees may well have one of its own.
    """
    if not found:
        return []
    typos, origins = np.array(found).T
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
    kept = np.flatnonzero(against < np.maximum(confirming, 1) + is_rife)
    return [Candidate(int(typos[at]), int(origins[at]), bool(confirming[at])) for at in kept]
