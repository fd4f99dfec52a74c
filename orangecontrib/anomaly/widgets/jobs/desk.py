"""What the review panel needs of a fit, and what answers add to a widget's outcome."""

from dataclasses import dataclass

import numpy as np

from ...answers.ledger import Ledger
from ...answers.records import Answer
from ...answers.sheet import to_sheet
from ...findings import outputs as results
from ...findings.ranking import Ranking
from ..base.background import Outcome


@dataclass(frozen=True)
class Desk:
    # Gives the reasons, and the kinds of the rows above its model's threshold.
    ranking: Ranking
    questions: np.ndarray
    ledger: Ledger
    # The answers from the Answers input, and from upstream.
    imported: list[Answer]
    # By which a new answer will find its row.
    columns: list[str]


def add_answers(outcome: Outcome, ledger: Ledger, codes: np.ndarray) -> None:
    """Marks the rows with `codes`, and sends the ledger as a table."""
    fit, outputs = outcome.result, outcome.outputs
    outputs["Data"] = results.with_answers(outputs["Data"], codes, ledger)
    outputs["Outliers"] = results.outliers(outputs["Data"], fit)
    outputs["Answers"] = to_sheet(ledger)
    if conflicts := len(ledger.conflicts):
        outcome.cautions.append(
            f"Rows with conflicting answers: {conflicts:,}. The latest counts. They head the "
            "Answers tab; answer one again to settle it."
        )


def absent_notes(ledger: Ledger, teaching: int) -> list[str]:
    notes, idle = [], len(ledger.absent) - teaching
    if teaching:
        notes.append(
            f"Answered rows that are not in this data: {teaching:,}. They still teach the model."
        )
    if idle > 0:
        notes.append(f"Answers about rows with other columns, which are kept but unused: {idle:,}.")
    return notes
