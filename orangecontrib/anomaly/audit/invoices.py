"""When equal numbers do not mean one charge: rounded numbers, lines, and numbers that restart."""

import re

import numpy as np
import pandas as pd
from Orange.data import Variable

from ..columns.roles import names
from ..columns.roles.reading import TableReading
from .fields import AMOUNT, DATE, LINE, NUMBER, PARTY

# Rows that differ in this column are separate charges, though equal in party, number and amount.
CHARGE = "charge"
# In days: after this long, a number may belong to the next year's series.
NEXT_YEAR = 300
# A party that uses this many numbers again after a year restarts its numbering.
FEWEST_REUSED = 3
# Excel shows six digits of a number that has twelve or more, and keeps fifteen.
_SHOWN = re.compile(r"\d([.,]\d+)?e\+\d+|[1-9]\d{5}0{6,}")
KEPT_DIGITS = 15


def are_rounded(numbers: np.ndarray, variable: Variable) -> np.ndarray:
    """Marks the numbers that have lost their last digits, such as 2.15489E+13."""
    texts = numbers.tolist()
    is_rounded = np.array(
        [(t[-1:] == "0" or "+" in t) and bool(_SHOWN.fullmatch(t)) for t in texts], bool
    )
    long = [at for at, text in enumerate(texts) if len(text) > KEPT_DIGITS and text.isdigit()]
    if variable.is_continuous:
        long = [at for at in long if int(texts[at]) >= 2**53 or texts[at].endswith("0")]
    if variable.is_continuous or not any(texts[at][KEPT_DIGITS:].strip("0") for at in long):
        is_rounded[long] = True
    return is_rounded


def line_column(reading: TableReading) -> Variable | None:
    """The column that numbers each invoice's lines. One that counts the file's rows is none."""
    for variable in reading.variables:
        if names.has(variable, names.LINE):
            cells = reading.samples[variable].dropna()
            if 1 < cells.nunique() < len(cells):
                return variable
    return None


def with_charges(paid: pd.DataFrame) -> pd.DataFrame:
    """`paid`, which has the earliest first, with the column CHARGE."""
    rows = paid[(paid[NUMBER] >= 0) & paid.duplicated([PARTY, NUMBER], keep=False)]
    invoice = [rows[PARTY], rows[NUMBER]]
    is_reused = rows[DATE].groupby(invoice).diff() >= NEXT_YEAR
    restarts = is_reused.groupby(rows[PARTY]).transform("sum") >= FEWEST_REUSED
    series = (is_reused & restarts).astype(int).groupby(invoice).cumsum()
    # The lines of a day are counted, so that an invoice paid again matches line for line.
    day = rows[DATE].fillna(np.inf)
    line = rows[LINE].groupby([*invoice, rows[AMOUNT], day]).rank(method="dense") - 1
    charge = (series * len(paid) + line).reindex(paid.index, fill_value=0)
    return paid.assign(**{CHARGE: charge.astype(np.int64)})
