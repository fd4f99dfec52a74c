"""A line for each finding: its rows, its money, and what the review has said of it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..columns import added
from ..findings.verdicts import answer_texts
from .cells import named_codes
from .fields import PARTY, PAYER

if TYPE_CHECKING:
    from .findings import AuditFindings

SEVERAL = "Several"
MIXED = "Its rows have different answers."


def register_of(found: "AuditFindings") -> pd.DataFrame:
    """By the findings' numbers. `stake` and `rows` are those that no stronger finding counts."""
    members, own = found.members, found.lines.groupby("finding")
    numbers, rows = members["finding"].to_numpy(int), members.index.to_numpy(int)
    listed = members.assign(currency=found.lines["currency"].loc[rows].to_numpy())
    register = listed.groupby("finding").agg(
        test=("test", "first"), currency=("currency", "first"), size=("test", "size")
    )
    register["rows"] = own.size().reindex(register.index, fill_value=0)
    register["stake"] = own["stake"].sum().reindex(register.index, fill_value=0.0)
    # The table's columns tell only of each row's strongest finding. The record has the others.
    shared = found.record.get("shared", {})
    for key in ("evidence", "reason"):
        texts = own[key].first().to_dict() | {at: one[key] for at, one in shared.items()}
        register[key] = [texts.get(number, "") for number in register.index]
    whole = register["stake"].where(register["rows"] == register["size"]).to_dict()
    whole |= {number: one["money"] for number, one in shared.items()}
    register["money"] = [whole[number] for number in register.index]
    for field in (PARTY, PAYER):
        if variable := found.variable(field):
            codes, names = named_codes(variable, found.table.get_column(variable)[rows])
            groups = pd.Series(codes).groupby(numbers)
            first = np.append(names, "")[groups.first().to_numpy(int)]
            register[field] = np.where(groups.nunique() > 1, SEVERAL, first)
    return register.join(_review(found))


def _review(found: "AuditFindings") -> pd.DataFrame:
    deciding = found.deciding_rows
    rows, numbers = deciding.index.to_numpy(int), deciding.to_numpy(int)
    said = pd.DataFrame(
        {
            "answer": found.answers[rows],
            "note": answer_texts(found.table, added.NOTE, rows),
            "date": answer_texts(found.table, added.DATE, rows),
            "with": np.where(found.numbers[rows] == numbers, "", found.numbers[rows].astype(int)),
        }
    ).groupby(numbers)
    review = found.verdicts(found.answers).assign(
        note=said["note"].agg(lambda notes: _joined(notes, "; ")),
        date=said["date"].agg(lambda dates: max(dates)),
        judged_with=said["with"].agg(lambda others: _joined(others, ", ")),
    )
    remarks = np.where(said["answer"].nunique() > 1, MIXED, "")
    remarks = np.where(review["is_skipped"], "Skipped.", remarks)
    review["note"] = [_joined(pair, " ") for pair in zip(remarks, review["note"], strict=True)]
    return review


def _joined(texts: Iterable[str], separator: str) -> str:
    return separator.join(dict.fromkeys(filter(None, texts)))
