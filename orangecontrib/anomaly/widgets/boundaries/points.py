"""Points that a user has added or moved, kept as literals and applied to a copy of the table."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any, TypedDict

import numpy as np
from Orange.data import Table
from scipy import sparse


class Edit(TypedDict):
    """The new coordinates of one added or moved point."""

    # The row after the table's last is a new one.
    row: int
    values: dict[str, float]


def table_checksum(table: Table) -> str:
    """Identifies the table whose row numbers the edits use. Workflows store it.

    It is taken in single precision, which forgives the rounding of widgets upstream.
    """
    checksum = sha256(repr([variable.name for variable in table.domain.attributes]).encode())
    parts = sparse.find(table.X) if sparse.issparse(table.X) else [table.X]
    for part in parts:
        with np.errstate(over="ignore"):
            values = np.asarray(part, np.float32)
        # A blank has more than one bit pattern.
        checksum.update(np.isnan(values).tobytes() + np.nan_to_num(values).tobytes())
    return f"{len(table)}-{checksum.hexdigest()[:16]}"


def edited_length(table: Table, edits: Sequence[Edit]) -> int:
    return max([len(table), *(edit["row"] + 1 for edit in edits)])


def edited(table: Table, edits: Sequence[Edit]) -> Table:
    """The edited table. A new row is blank but for the values that it was given."""
    if not edits:
        return table
    size, added = len(table), edited_length(table, edits) - len(table)
    domain = table.domain
    X = _lengthened(table.X, [np.nan] * len(domain.attributes), added)
    for edit in edits:
        for name, value in edit["values"].items():
            X[edit["row"], domain.index(name)] = value
    Y = _lengthened(table.Y.reshape(size, -1), [np.nan] * len(domain.class_vars), added)
    metas = _lengthened(table.metas, [variable.Unknown for variable in domain.metas], added)
    weights = np.r_[table.W, np.ones(added)] if table.has_weights() else None
    ids = np.array([*table.ids, *(Table.new_id() for _ in range(added))])
    parts = (part.tocsr() if sparse.issparse(part) else part for part in (X, Y, metas))
    result = Table.from_numpy(domain, *parts, weights, dict(table.attributes), ids)
    result.name = table.name
    return result


def _lengthened(part: Any, blank: list[Any], added: int) -> Any:
    if sparse.issparse(part):
        return sparse.vstack([part, sparse.csr_matrix((added, part.shape[1]))]).tolil(copy=True)
    return np.vstack([part, np.tile(np.array(blank, part.dtype), (added, 1))])


def edits_line(table: Table, edits: Sequence[Edit]) -> str:
    moved = len({edit["row"] for edit in edits if edit["row"] < len(table)})
    added = edited_length(table, edits) - len(table)
    return f"Points added: {added:,}. Moved: {moved:,}. The Data output has them."
