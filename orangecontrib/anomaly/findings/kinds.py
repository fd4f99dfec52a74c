"""Flagged rows in groups, by what is odd about them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, permutations, product

import numpy as np

from ..columns.encoding.comparison import HIGH, LOW, NEW, RARE, UNEXPECTED
from ..model.reasons import NO_COLUMN, Basis, Reason, counting

# A value or a group gets a kind of its own from this many rows, and this share of the wider kind.
FEWEST, LEAST_SHARE = 3, 0.1
# A kind's name takes in a second oddity that this share of its rows have.
SHARED = 0.7
COMBINATION = "Unusual combination of"


@dataclass(frozen=True)
class Kind:
    """A named group of rows that are odd in the same way."""

    name: str
    # The highest score first.
    rows: np.ndarray
    # For rows beyond the limits of a kind that is set aside: the name of that kind.
    came_back_from: str = ""


def kinds_of(reasons: Mapping[int, list[Reason]]) -> list[Kind]:
    """`reasons` is by row, the highest score first. The kinds come in the order of their best rows.

    The oddity that explains most rows takes them all, and so on with the rest. Going by each row's
    first reason would split rows that are odd in two columns at once.
    """
    oddities = _oddities(reasons)
    bearers: dict[str, list[int]] = defaultdict(list)
    weights: Counter[str] = Counter()
    for row, own_oddities in oddities.items():
        weights.update(own_oddities)
        for oddity in own_oddities:
            bearers[oddity].append(row)
    kinds, place = [], {row: at for at, row in enumerate(reasons)}
    while oddities:
        ((name, _),) = weights.most_common(1)
        rows = [row for row in bearers[name] if row in oddities]
        others = Counter(oddity for row in rows for oddity in oddities[row] if oddity != name)
        for row in rows:
            weights.subtract(oddities.pop(row))
        del weights[name]
        shared = [oddity for oddity, count in others.most_common(1) if count >= SHARED * len(rows)]
        kinds.append(Kind(" and ".join([name, *shared]), np.array(rows)))
    return sorted(kinds, key=lambda kind: place[kind.rows[0]])


def _oddities(reasons: Mapping[int, list[Reason]]) -> dict[int, dict[str, float]]:
    """Each row's oddities, with their weights as shares of the strongest's."""
    strong = {row: counting(found) for row, found in reasons.items() if found and found[0].word}
    counted = [reason for found in strong.values() for reason in found]
    wide = Counter((reason.word, reason.column) for reason in counted)
    narrow = Counter((reason.word, reason.column, _detail(reason)) for reason in counted)

    def name(reason: Reason) -> str:
        count = narrow[reason.word, reason.column, _detail(reason)]
        among = wide[reason.word, reason.column]
        is_apart = count >= max(FEWEST, LEAST_SHARE * among) or (
            count == among and isinstance(reason.value, str)
        )
        return f"{reason.word} {reason.column}{_detail(reason) * is_apart}"

    return {
        row: {name(reason): reason.weight / (found[0].weight or 1) for reason in strong[row]}
        if row in strong
        else {_combination(found): 1.0}
        for row, found in reasons.items()
    }


def _detail(reason: Reason) -> str:
    """What rows of one kind may also share: a category, or the group in which a number is odd."""
    if isinstance(reason.value, str):
        is_category = reason.basis not in (Basis.COPIED_COLUMN, Basis.SPARSE_BLOCK, Basis.FORMAT)
        return f" = {reason.value}" * is_category
    peers = reason.peers
    return f" for {peers.group}" if peers and peers.group and peers.is_one_value else ""


def _combination(reasons: list[Reason]) -> str:
    names = sorted(reason.column for reason in counting(reasons))
    if len(names) < 2:
        return f"Unusual {names[0]}" if names else NO_COLUMN
    return f"{COMBINATION} {names[0]} and {names[1]}"


def possible_names(reasons: list[Reason]) -> set[str]:
    """The kinds that a row could be in, were its reasons weighed or its neighbours grouped anew."""
    counted, oddities = counting(reasons), []
    for reason in reasons[:2]:
        detail, is_category = _detail(reason), isinstance(reason.value, str)
        words = [reason.word] if reason.word else []
        if is_category or not words:
            words += [RARE, NEW, UNEXPECTED] if is_category else [HIGH, LOW]
        # A category says enough by itself, even as a minor reason.
        details = {"", detail} if reason in counted else {detail} if is_category else set()
        oddities.append([f"{word} {reason.column}{detail}" for word in words for detail in details])
    names = {oddity for own in oddities for oddity in own}
    names |= {" and ".join(pair) for both in permutations(oddities, 2) for pair in product(*both)}
    columns = {reason.column for reason in reasons[:2]}
    columns |= {reason.peers.column for reason in counted if reason.peers and reason.peers.column}
    names |= {f"{COMBINATION} {one} and {two}" for one, two in combinations(sorted(columns), 2)}
    return names | {f"Unusual {reason.column}" for reason in counted[:1]}


def varied(kinds: list[Kind], scores: np.ndarray) -> np.ndarray:
    """The best row of each kind, then the second best of each, and so on."""
    rows = np.concatenate([np.empty(0, int), *(kind.rows for kind in kinds)])
    turns = np.concatenate([np.empty(0, int), *(np.arange(len(kind.rows)) for kind in kinds)])
    return rows[np.lexsort((-scores[rows], turns))]
