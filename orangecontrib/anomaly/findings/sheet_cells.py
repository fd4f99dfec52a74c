"""A column's values as spreadsheet cells, with formats that hide no digit and no sign."""

import numpy as np
from Orange.data import TimeVariable, Variable

from ..columns.formatting.cell_text import cell_text, time_text
from ..columns.parsing import amounts
from ..columns.parsing.amounts import as_numbers
from ..columns.parsing.date_spellings import DAY
from ..columns.parsing.dates import USUAL_SERIALS, Dates
from ..columns.parsing.zones import utc_offset
from ..columns.roles.date_columns import holds_dates
from ..columns.roles.identifiers import identifier_text
from ..model.time_columns import time_readers
from .flagged import Findings, decimals_of

# Excel counts days from the end of 1899, and shows dates from March 1900 to 9999 correctly.
EPOCH, FIRST_DAY, LAST_DAY = 25_569, 61, 2_958_465
DATE, CLOCK, GENERAL = "yyyy-mm-dd", "hh:mm:ss", "General"
# A value, and its number format.
Cell = tuple[str | float, str]


def cells_of(findings: Findings, variable: Variable, rows: np.ndarray) -> list[Cell]:
    values = findings.ranking.table.get_column(variable)[rows]
    model = findings.ranking.model
    if variable.is_time and (variable.have_date or variable.have_time):
        seconds = values.astype(float)
        moments = zip(seconds.tolist(), utc_offset(variable, seconds).tolist(), strict=True)
        return [moment_cell(variable, *moment) for moment in moments]
    if (dates := _date_cells(findings, variable, rows)) is not None:
        return dates
    if findings.is_identifier(variable):
        return [(identifier_text(value), "") for value in values.tolist()]
    if variable.is_continuous:
        # Excel's own format turns to exponents from twelve digits on.
        form = number_format(decimals_of(values.astype(float)))
        return [(float(value), form if 1e9 <= abs(value) < 1e15 else GENERAL) for value in values]
    texts = ["" if text == "?" else text for text in map(variable.str_val, values)]
    mark = model.decimal_marks.get(variable.name) if model else None
    if mark or variable.name == findings.ranking.money_column:
        ranking = findings.ranking
        numbers = as_numbers(variable, values, mark) if mark else ranking.money[rows]
        decimals = decimals_of(numbers)
        return [_signed(*cell, decimals) for cell in zip(numbers.tolist(), texts, strict=True)]
    return [(text, "") for text in texts]


def _date_cells(findings: Findings, variable: Variable, rows: np.ndarray) -> list[Cell] | None:
    """Dates that came as texts or numbers. None if they are none, or their order is unknown."""
    ranking, name = findings.ranking, variable.name
    readers = time_readers(ranking.model) if ranking.model else {}
    used = {var.name: reader.order for var, reader in readers.items()}
    used |= {key: order for one in ranking.sources for key, order in one.date_columns().items()}
    column = ranking.table.get_column(variable)
    if name not in used and (variable.is_continuous or not holds_dates(variable, column)):
        return None
    dates = Dates.of(variable, column)
    if name not in used and len(dates.possible_orders()) > 1:
        return None
    seconds = dates.clock(used.get(name) or dates.likeliest_order())
    known, offsets = seconds[~np.isnan(seconds)], dates.by_row(np.nan_to_num(dates.parsed.offsets))
    shown = TimeVariable(
        name, have_date=bool((known // DAY).any()), have_time=bool((known % DAY).any())
    )

    def cell(row: int) -> Cell:
        if not np.isnan(seconds[row]):
            return moment_cell(shown, float(seconds[row] - offsets[row]), float(offsets[row]))
        text = cell_text(variable, column[row])
        number, (low, high) = amounts.plain_numbers([text])[0], USUAL_SERIALS
        if low <= number <= high:
            return number, f"{DATE} {CLOCK}" if number % 1 else DATE
        return (number, GENERAL if number % 1 else "0") if variable.is_continuous else (text, "")

    return list(map(cell, rows.tolist()))


def number_format(decimals: int) -> str:
    return f"#,##0.{'0' * decimals}".rstrip(".")


def _signed(number: float, text: str, decimals: int) -> Cell:
    """With the currency or per cent sign where the text has it."""
    sign = amounts.SIGN.search(text)
    if abs(number) >= 1e15:
        return text, ""  # Excel keeps fifteen digits.
    if sign is None:
        return number, number_format(decimals)
    if sign.group() == "%":
        return float(f"{number / 100:.15g}"), number_format(decimals) + "%"
    form = number_format(decimals and max(decimals, 2))
    follows = any(map(str.isdigit, text[: sign.start()]))
    return number, f'{form} "{sign.group()}"' if follows else f'"{sign.group()}"{form}'


def moment_cell(variable: Variable, seconds: float, offset: float) -> Cell:
    """Excel knows no zones, so the cell holds the clock and its format shows the offset."""
    days = (seconds + offset) / DAY
    clock = CLOCK + ".000" * (seconds % 1 > 0)
    if offset:
        hours, minutes = divmod(round(abs(offset) / 60), 60)
        clock += f' "{"+" if offset > 0 else "-"}{hours:02}:{minutes:02}"'
    if not variable.have_date:
        return days % 1, clock
    if np.isnan(days) or FIRST_DAY <= days + EPOCH <= LAST_DAY:
        return days + EPOCH, f"{DATE} {clock}" if variable.have_time else DATE
    return time_text(variable, seconds), ""
