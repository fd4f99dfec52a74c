"""Finding the rows of answers from release 0.3 and earlier, after Excel has rewritten their cells.

Such an answer has a digest of each cell as it was written, but none of what it meant. A digest
cannot be converted without its row, so `storage` cannot upgrade it. Instead, a cell is tried in the
spellings that it may have had, and `upkeep` renews the answer once its row is found.
"""

import pandas as pd

from ..columns.digests import spelling
from ..columns.parsing.date_spellings import DAY

# Other spellings are tried for no more cells than this.
MOST_RESPELT = 1_000
# How spreadsheets commonly write a date, and what they put after it.
DATE_FORMS = ["{y}-{m:02}-{d:02}", "{d:02}.{m:02}.{y}", "{d:02}-{m:02}-{y}", "{d}.{m}.{y}"]
DATE_FORMS += ["{d:02}/{m:02}/{y}", "{m:02}/{d:02}/{y}", "{d}/{m}/{y}", "{m}/{d}/{y}"]
CLOCK_FORMS = ["", " {h:02}:{n:02}", " {h}:{n:02}", " {h:02}:{n:02}:{s:02}"]


def usual_spellings(number: float, is_time: bool) -> list[str]:
    """The texts that spreadsheets commonly write for a number, or for a time in seconds."""
    if not abs(number) < (9e9 if is_time else 1e15):
        return []
    if is_time:
        time = pd.Timestamp(number, unit="s").timetuple()
        parts = dict(zip("ymdhns", time, strict=False))
        clocks = CLOCK_FORMS[bool(number % DAY) :]
        return [(date + clock).format(**parts) for date in DATE_FORMS for clock in clocks]
    texts = [spelling(number), *[f"{number:.2f}", f"{number:,.2f}"] * (round(number, 2) == number)]
    return [*texts, *(text.translate(str.maketrans(".,", ",.")) for text in texts)]
