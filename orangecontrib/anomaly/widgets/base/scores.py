"""The control for picking a column of scores."""

from typing import Any

from ...columns.lookup import all_variables
from ...findings.score_sources import guess_score_column
from .options import SCORES, Choice


def score_columns(widget: Any) -> dict[str, str]:
    variables = all_variables(widget.data.domain) if widget.data is not None else ()
    names = {var.name: var.name for var in variables if var.is_continuous and not var.is_time}
    return {"": f"Automatic: {widget.guessed(guess_score_column) or 'none found'}", **names}


def score_column_option(tip: str, **options: Any) -> Choice:
    return Choice("", "Column of scores", tip, score_columns, **{"group": SCORES} | options)
