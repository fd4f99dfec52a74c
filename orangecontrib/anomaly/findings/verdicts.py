"""A review's answers, as the table's columns hold them, and the verdicts that findings get."""

import numpy as np
import pandas as pd
from Orange.data import Table

from ..answers.records import ANOMALY, ANSWERS, FOLLOW_UP, NORMAL, SKIP
from ..columns import added
from ..columns.formatting.cell_text import cell_text
from ..columns.parsing.texts import as_labels

CONFIRMED, DISMISSED, TO_FOLLOW_UP, OPEN = VERDICTS = "Confirmed", "Dismissed", "Follow up", "Open"
# A finding whose rows differ gets the first of these that any of them has.
PRECEDENCE = OPEN, CONFIRMED, TO_FOLLOW_UP, DISMISSED


def answer_codes(table: Table) -> np.ndarray:
    """Each row's place in `ANSWERS`, or NaN if it has no answer."""
    if (variable := added.added_column(table, added.ANSWER)) is None:
        return np.full(len(table), np.nan)
    codes = as_labels(variable, table.get_column(variable)).set_categories(ANSWERS).codes
    return np.where(codes < 0, np.nan, codes)


def answer_texts(table: Table, role: str, rows: np.ndarray) -> list[str]:
    """The notes or the dates of these rows' answers; empty where there is none."""
    if (variable := added.added_column(table, role)) is None:
        return [""] * len(rows)
    texts = (cell_text(variable, value).strip() for value in table.get_column(variable)[rows])
    return ["" if text == "?" else text for text in texts]


def is_dismissed(codes: np.ndarray) -> np.ndarray:
    """A mask of the answers that take a row off the list."""
    return codes == NORMAL


def is_open(codes: np.ndarray) -> np.ndarray:
    """A mask of the rows without a verdict. Skipping a row gives it none."""
    return np.isnan(codes) | (codes == SKIP)


def finding_verdicts(numbers: pd.Series, codes: np.ndarray) -> pd.DataFrame:
    """By finding, its `verdict` and whether it `is_skipped`.

    `numbers` names a finding for each row that decides it, and `codes` has the table's answers.
    """
    own = codes[numbers.index.to_numpy(int)]
    places = np.select([is_open(own), own == ANOMALY, own == FOLLOW_UP], [0, 1, 2], 3)
    rows = pd.DataFrame({"place": places, "is_answered": ~np.isnan(own)})
    least = rows.groupby(numbers.to_numpy(int)).min()
    verdicts = np.array(PRECEDENCE, object)[least["place"].to_numpy(int)]
    is_skipped = least["is_answered"].to_numpy(bool) & (verdicts == OPEN)
    return pd.DataFrame({"verdict": verdicts, "is_skipped": is_skipped}, least.index)


def open_line(what: str, verdicts: pd.DataFrame) -> str:
    """How far a review has come. `verdicts` is as `finding_verdicts` returns it."""
    counts, skipped = verdicts["verdict"].value_counts(), verdicts["is_skipped"].sum()
    count = f"{counts[OPEN]:,}" if OPEN in counts else "none"
    line = f"{what} still open: {count} of {len(verdicts):,}"
    line += f" ({skipped:,} skipped)." if skipped else "."
    return line + (f" To follow up: {counts[TO_FOLLOW_UP]:,}." if TO_FOLLOW_UP in counts else "")


def row_verdicts(rows: np.ndarray, codes: np.ndarray) -> pd.DataFrame:
    """The verdicts of rows that are each a finding by themselves."""
    return finding_verdicts(pd.Series(rows, rows), codes)
