"""Decisions as workflows store them: dicts of literals, with no value of any cell in clear.

===========  =====================================================================================
`action`     ACCEPT, EDIT, REVERSE or KEEP.
`column`     The name that the column had.
`date`       When it was made.
`address`    Finds the rows; see `addresses`. It is made with `salt`, as is `olds`.
`olds`       The blinded key of the old value of each distinct change.
`news`       The new value of each, sealed; see `sealing`. With a `pattern` or KEEP, none.
`picks`      For each cell, which of the changes is its own.
`pattern`    Makes the new value of the old one; see `patterns`. It is sealed too.
`formats`    With `news`: how a rule rewrites other values of their forms; see `formats`. Sealed.
`readings`   For each of the table's `readings`: `to_minutes`, `address`, other `olds` and `news`.
`reach`      As a rule, it takes ANY_CELL with such a value or only an ODD_CELL. Not all have one.
`is_rule`    Whether it is kept as a rule.
===========  =====================================================================================
"""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from .addresses import CellFinder
from .formats import formats_of
from .patterns import pattern_of
from .sealing import packed, sealed_changes, sealed_pattern, unpacked
from .suggestions import Group
from .values import Value, values_at

ACCEPT, EDIT, REVERSE, KEEP = "accept", "edit", "reverse", "keep"
DONE = {ACCEPT: "Accepted", EDIT: "Edited", REVERSE: "Reversed", KEEP: "Kept"}
ANY_CELL, ODD_CELL = "any cell", "odd cell"
PICK_BYTES = 4
Decision = dict[str, Any]


def decide(
    finder: CellFinder, group: Group, action: str, salt: str, typed: Value | None = None
) -> Decision:
    """A decision on all the group's cells, and on the same cells of their rows' true copies.

    They all get the `typed` value or, without one, each its own from the group.
    """
    takes_suggested = action != KEEP and typed is None
    if takes_suggested and not group.has_suggestions:
        raise ValueError("Nothing is suggested for these cells.")
    rows, originals = finder.with_copies(group.rows)
    olds = finder.keys(group.column, salt, exact=True)[rows]
    decision: Decision = {
        "action": action,
        "column": group.column,
        "date": f"{datetime.now():%Y-%m-%d %H:%M:%S}",
        "salt": salt,
        "address": finder.address(group.column, rows, salt),
    }
    has_pattern = group.pattern is not None and action in (ACCEPT, KEEP)
    news = group.suggested[originals] if takes_suggested else np.full(len(rows), typed, object)
    changes = pd.factorize(olds)[0]
    if takes_suggested and not has_pattern:
        changes = changes * len(rows) + pd.factorize(news)[0]
    _, firsts, picks = np.unique(changes, return_index=True, return_inverse=True)
    decision["picks"], values = packed(picks, PICK_BYTES), None
    if has_pattern:
        decision["pattern"] = sealed_pattern(group.pattern or (), salt)
    elif action != KEEP:
        values = [str(new) if isinstance(new, str) else float(new) for new in news[firsts]]
        if takes_suggested and group.is_written:
            texts = values_at(finder.table, group.column, rows[firsts])
            decision |= _formats(list(zip(texts, values, strict=True)), action, salt)
    decision |= sealed_changes(olds[firsts], values, decision["date"])
    return decision | {"readings": _readings(finder, decision, rows, rows[firsts], values)}


def _formats(pairs: list[tuple[Any, Any]], action: str, salt: str) -> Decision:
    """Accepted changes that leave the numbers alone, and yet got no `pattern`, are spellings."""
    pairs = [pair for pair in pairs if all(isinstance(value, str) for value in pair)]
    if action == ACCEPT and all(pattern_of(*pair) for pair in pairs):
        return {}
    sealed = [
        {"notation": one.notation} | sealed_pattern((one.form, one.ways), salt)
        for one in formats_of(pairs)
    ]
    return {"formats": sealed} if sealed else {}


def _readings(
    finder: CellFinder, decision: Decision, rows: np.ndarray, firsts: np.ndarray, news: Any
) -> list[Decision]:
    """The decision in each other reading of the table. `firsts` has a row for each change."""
    column, salt, readings = decision["column"], decision["salt"], []
    for reading, other in finder.readings:
        olds = other.keys(column, salt, exact=True)[firsts]
        meant = news
        if news and column in reading.orders:
            meant = finder.respellings[column].meant(list(map(str, news)), reading.orders[column])
        changes = sealed_changes(olds, meant, decision["date"])
        differing = {key: value for key, value in changes.items() if value != decision[key]}
        address = other.address(column, rows, salt)
        readings.append({"address": address, "to_minutes": reading.to_minutes} | differing)
    return readings


def can_be_rule(group: Group) -> bool:
    """Cells that are only unlikely for their rows say nothing about another file."""
    return group.has_suggestions or group.is_written


def for_group(decision: Decision, group: Group, is_rule: bool) -> Decision:
    """The decision with what it needs to be a rule.

    A value that is wrong only for its row may be right in another, so a rule on such a value takes
    only the cells that are listed as odd.
    """
    if not can_be_rule(group):
        return decision
    reaches_all = group.is_written and decision["action"] != KEEP
    return decision | {"reach": ANY_CELL if reaches_all else ODD_CELL, "is_rule": is_rule}


def olds_of(decision: Decision) -> np.ndarray:
    return unpacked(decision["olds"], 8)


def picks_of(decision: Decision) -> np.ndarray:
    return unpacked(decision["picks"], PICK_BYTES).astype(int)
