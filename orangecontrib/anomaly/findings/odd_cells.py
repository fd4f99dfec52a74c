"""The odd cells of the flagged rows."""

from collections.abc import Mapping

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from ..columns.wording import never_a_formula
from ..estimators.progress import portion
from ..estimators.unexpected.cells import ODD
from ..model.anomaly_model import AnomalyModel
from ..model.reasons import SLIPS, Reason

ROWS_A_BATCH = 1_000


def odd_cells(model: AnomalyModel, table: Table, rows: np.ndarray) -> dict[int, list[Reason]]:
    """By row: its weightiest cell, and any other that is odd by itself."""
    cells = {}
    for start in range(0, len(rows), ROWS_A_BATCH):
        batch = rows[start : start + ROWS_A_BATCH]
        with portion(start / len(rows), (start + len(batch)) / len(rows)):
            for row, reasons in zip(
                batch.tolist(), model.explainer(table, None)(batch), strict=True
            ):
                cells[row] = reasons[:1] + [other for other in reasons[1:] if _is_odd(other)]
    return cells


def _is_odd(reason: Reason) -> bool:
    return reason.surprise > ODD or reason.basis in SLIPS


def cells_table(cells: Mapping[int, list[Reason]]) -> Table:
    listed = [(row, reason) for row, reasons in cells.items() for reason in reasons]
    numbers = [ContinuousVariable("Row", number_of_decimals=0), ContinuousVariable("Surprise", 2)]
    texts = ["Column", "Value", "Expected value", "Expected range", "Reason"]
    metas = [
        (
            never_a_formula(reason.column),
            _text(reason.value, 15),
            _text(reason.expected, 5 if _stays_in_range(reason, 5) else 15),
            " to ".join(_text(end, 15) for end in reason.range or ()),
            never_a_formula(str(reason)),
        )
        for _, reason in listed
    ]
    table = Table.from_numpy(
        Domain(numbers, metas=list(map(StringVariable, texts))),
        np.array([(row + 1, reason.surprise) for row, reason in listed]).reshape(-1, 2),
        metas=np.array(metas, object).reshape(-1, len(texts)),
    )
    table.name = "Cells"
    return table


def _stays_in_range(reason: Reason, digits: int) -> bool:
    return (
        not reason.range
        or reason.range[0] <= float(_text(reason.expected, digits)) <= reason.range[1]
    )


def _text(value: float | str | None, digits: int) -> str:
    if isinstance(value, float):
        return f"{float(f'{value:.{digits}g}'):.15g}"
    return never_a_formula(value or "")
