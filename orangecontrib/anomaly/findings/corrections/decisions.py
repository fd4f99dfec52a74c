"""Decisions as workflows store them: dicts of literals, with no value of any other column.

===========  =====================================================================================
`action`     ACCEPT, EDIT or KEEP.
`column`     The name that the column had.
`title`      What was decided, as the list shows it.
`date`       When.
`address`    Finds the rows; see `addresses`. It is made with `salt`, as is `olds`.
`olds`       The fingerprint of the old value of each distinct change.
`news`       The new value of each. A decision to keep has none, nor has one with a `pattern`.
`picks`      For each cell, which of the changes is its own.
`pattern`    Makes the new value of the old one; see `patterns`.
`reach`      As a rule, it takes ANY_CELL with such a value or only an ODD_CELL. One cell has none.
`is_rule`    Whether it is kept as a rule.
===========  =====================================================================================
"""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from .addresses import CellFinder
from .fingerprints import packed, unpacked
from .suggestions import Group, pair_title
from .values import Value, as_text, values_at, visible

ACCEPT, EDIT, KEEP = "accept", "edit", "keep"
DONE = {ACCEPT: "Accepted", EDIT: "Edited", KEEP: "Kept"}
ANY_CELL, ODD_CELL = "any cell", "odd cell"
PICK_BYTES = 4
Decision = dict[str, Any]


def decide(
    finder: CellFinder, group: Group, action: str, salt: str, typed: Value | None = None
) -> Decision:
    """For all the group's cells, and the same cells of their rows' true copies."""
    if action == ACCEPT and not group.has_suggestions:
        raise ValueError("Nothing is suggested for these cells.")
    variable = finder.table.domain[group.column]
    rows, originals = finder.with_copies(group.rows)
    olds = finder.prints(salt).column(variable, exact=True)[rows]
    decision: Decision = {
        "action": action,
        "column": group.column,
        "title": _title(finder, group, action, typed),
        "date": f"{datetime.now():%Y-%m-%d %H:%M:%S}",
        "salt": salt,
        "address": finder.address(group.column, rows, salt),
    }
    has_pattern = group.pattern is not None and action != EDIT
    news = group.suggested[originals] if action == ACCEPT else np.full(len(rows), typed, object)
    changes = pd.factorize(olds)[0]
    if action == ACCEPT and not has_pattern:
        changes = changes * len(rows) + pd.factorize(news)[0]
    _, firsts, picks = np.unique(changes, return_index=True, return_inverse=True)
    decision |= {"olds": packed(olds[firsts], 8), "picks": packed(picks, PICK_BYTES)}
    if has_pattern:
        decision["pattern"] = [list(side) for side in group.pattern or ()]
    elif action != KEEP:
        decision["news"] = [new if isinstance(new, str) else float(new) for new in news[firsts]]
    return decision


def for_group(decision: Decision, group: Group, is_rule: bool) -> Decision:
    """A value that is wrong only for its row may be right in another, so a rule leaves that be."""
    reaches_all = group.is_written and decision["action"] != KEEP
    return decision | {"reach": ANY_CELL if reaches_all else ODD_CELL, "is_rule": is_rule}


def olds_of(decision: Decision) -> np.ndarray:
    return unpacked(decision["olds"], 8)


def picks_of(decision: Decision) -> np.ndarray:
    return unpacked(decision["picks"], PICK_BYTES).astype(int)


def _title(finder: CellFinder, group: Group, action: str, typed: Value | None) -> str:
    if action == ACCEPT:
        return group.title
    variable = finder.table.domain[group.column]
    olds = pd.unique(values_at(finder.table, group.column, group.rows))
    if len(olds) == 1:
        return pair_title(variable, olds[0], typed)
    return group.title if typed is None else f"Several values → {visible(as_text(variable, typed))}"
