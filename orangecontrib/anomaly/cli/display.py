"""The progress bar and the closing count."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..model.unchecked import Omissions
from .job import RowCounts

BAR_WIDTH = 30


@contextmanager
def progress_bar() -> Iterator[Callable[[float, int], None]]:
    """Gives a function of the share and the rows done. Off a terminal, it prints each tenth."""
    terminal, tenths = sys.stderr.isatty(), 0

    def show(share: float, rows: int) -> None:
        nonlocal tenths
        bar = f"[{'#' * round(share * BAR_WIDTH):{BAR_WIDTH}}] {share:4.0%}  {rows:,} rows"
        if terminal:
            print(f"\r{bar}", end="", file=sys.stderr, flush=True)
        elif int(10 * share) > tenths:
            tenths = int(10 * share)
            print(bar, file=sys.stderr, flush=True)

    show(0, 0)
    try:
        yield show
    finally:
        if terminal:
            print(file=sys.stderr)


def summary(counts: RowCounts, omissions: Omissions, only_outliers: bool, output: Path) -> str:
    lines = {
        "Rows read": counts.rows,
        "Outliers": counts.outliers,
        "Rows with blanks, filled in from the rest of the row": counts.incomplete or None,
        "Rows with no values, and so no score": counts.unscored or None,
        "Totals of other rows, which get no score": counts.totals or None,
        f"Rows written to {output}": counts.outliers if only_outliers else counts.rows,
    }
    texts = [f"{label}: {count:,}" for label, count in lines.items() if count is not None]
    # Rows with no score have lines of their own.
    unchecked = replace(omissions, rows=0).sentence(any_flagged=bool(counts.outliers))
    return "\n".join(filter(None, [*texts[:2], unchecked, *texts[2:]]))
