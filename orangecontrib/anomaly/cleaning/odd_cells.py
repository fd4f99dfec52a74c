"""The odd cells of the flagged rows."""

from collections.abc import Mapping

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from ..columns.formatting.cell_text import cell_text, exact_number
from ..columns.formatting.wording import never_a_formula
from ..estimators.progress import progress_range
from ..estimators.unexpected.cells import ODD
from ..model.anomaly_model import AnomalyModel
from ..model.reasons import CELL_ERRORS, Reason

ROWS_A_BATCH = 1_000


def odd_cells(model: AnomalyModel, table: Table, rows: np.ndarray) -> dict[int, list[Reason]]:
    """By row: its weightiest cell, and any other that is odd by itself."""
    cells = {}
    for start in range(0, len(rows), ROWS_A_BATCH):
        batch = rows[start : start + ROWS_A_BATCH]
        with progress_range(start / len(rows), (start + len(batch)) / len(rows)):
            for row, reasons in zip(
                batch.tolist(), model.explainer(table, None)(batch), strict=True
            ):
                cells[row] = reasons[:1] + [other for other in reasons[1:] if _is_odd(other)]
    return cells


def _is_odd(reason: Reason) -> bool:
    return reason.surprise > ODD or reason.basis in CELL_ERRORS


def cells_table(cells: Mapping[int, list[Reason]]) -> Table:
    listed = [(row, reason) for row, reasons in cells.items() for reason in reasons]
    numbers = [ContinuousVariable("Row", number_of_decimals=0), ContinuousVariable("Surprise", 2)]
    texts = ["Column", "Value", "Expected value", "Expected range", "Reason"]
    metas = [
        (
            never_a_formula(reason.column),
            _text(reason, reason.value),
            _text(reason, _without_noise(reason.expected)),
            " to ".join(_text(reason, _without_noise(end)) for end in reason.range or ()),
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


def _without_noise(value: float | str | None) -> float | str | None:
    """Of a computed number, the digits past the fifteenth are the arithmetic's."""
    return float(f"{value:.15g}") if isinstance(value, float) else value


def _text(reason: Reason, value: float | str | None) -> str:
    if not isinstance(value, float):
        return never_a_formula(value or "")
    is_time = reason.variable is not None and reason.variable.is_time
    return cell_text(reason.variable, value) if is_time else exact_number(value)
