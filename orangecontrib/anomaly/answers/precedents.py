"""What was said of earlier findings that are like a new one, such as last month's.

A finding has traits: texts such as its test and its party, by which another counts as like it. An
answer stores their digests as its `like`. A precedent is only shown, and never answers a finding.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..columns.digests import digest
from .ledger import Case, Ledger
from .records import SKIP, salt_of

# By what they have in common, in the user's words; the closest likeness first.
Traits = Mapping[str, str]


class Precedent(NamedTuple):
    """The answer to another finding, and what the two findings have in common."""

    case: Case
    in_common: str


def trait_digests(traits: Traits, salt: str) -> list[str]:
    return [digest(salt, text) for text in traits.values()]


def precedents(ledger: Ledger, traits: Traits, rows: np.ndarray) -> list[Precedent]:
    """For the finding of these rows. Those of earlier tables lead; then the closest and latest."""
    own, wanted = set(rows.tolist()), dict[str, list[str]]()
    found = []
    for case in ledger.cases[::-1]:
        like = case.answer.get("like")
        if not like or case.code == SKIP or own.intersection(case.rows.tolist()):
            continue
        if (salt := salt_of([case.answer])) not in wanted:
            wanted[salt] = trait_digests(traits, salt)
        if shared := [at for at, key in enumerate(wanted[salt]) if key in like]:
            found.append((bool(len(case.rows)), shared[0], case))
    # Each row of a finding has an answer of its own, and one of them speaks for all.
    distinct: dict[tuple[object, ...], Precedent] = {}
    for _, closeness, case in sorted(found, key=lambda entry: entry[:2]):
        occasion = case.code, case.answer.get("date"), case.answer.get("note") or ""
        distinct.setdefault(occasion, Precedent(case, list(traits)[closeness]))
    return list(distinct.values())
