"""The audit's sheets in the workbook: totals by test and by party, and the findings' rows."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..answers.records import ANOMALY, NORMAL
from ..findings.currencies import titled
from ..findings.sheet_cells import Cell, number_format
from ..findings.sheets import RowsSheet, TotalsSheet
from .cells import named_codes
from .fields import PARTY
from .groups import KINDS, LIMIT, NEEDS

if TYPE_CHECKING:
    from .findings import AuditFindings

COUNT, MONEY = "#,##0", "#,##0.00"
# After a review, the money with each of these answers has a column. The rest is open.
VERDICT_TITLES = {ANOMALY: "Confirmed", NORMAL: "Dismissed"}


def by_test(found: "AuditFindings") -> TotalsSheet:
    lines, members, codes = found.lines, found.members, found.answers[found.rows]
    parts = {"At stake": np.ones(len(lines), bool)}
    if not np.isnan(found.answers).all():
        parts |= {title: codes == code for code, title in VERDICT_TITLES.items()}
        parts["Open"] = ~np.isin(codes, list(VERDICT_TITLES))
    columns = [(title, currency) for currency in _currencies(found) for title in parts]
    limit_currency, lacking = found.record.get("limit_currency"), found.record.get("lacking", {})
    # By title, each test's key. A file may name tests that are unknown here.
    kinds = {kind.capitalize(): kind for kind in KINDS}

    def line(title: str, tests: list[str]) -> list[Cell]:
        kind = kinds.get(title, "")
        if kind in lacking:
            return [(title, ""), (f"Not run. {lacking[kind]}", "")]
        of_tests, is_primary = members[members["test"].isin(tests)], lines["test"].isin(tests)
        counts = of_tests["finding"].nunique(), of_tests.index.nunique()
        cells: list[Cell] = [(title, ""), *((count, COUNT) for count in counts)]
        needs_limit = limit_currency and LIMIT in NEEDS.get(kind, ())
        for part, currency in columns:
            stakes = lines["stake"][is_primary & parts[part] & (lines["currency"] == currency)]
            is_run = not needs_limit or currency in (limit_currency, "")
            cells.append(_money(found, stakes.sum()) if is_run else ("Not run", ""))
        return cells

    tests = list(dict.fromkeys([*kinds, *lines["test"].unique()]))
    titles = ["Test", "Findings", "Rows", *(titled(*column) for column in columns)]
    return TotalsSheet("By test", titles, [*(line(t, [t]) for t in tests), line("Total", tests)])


def by_party(found: "AuditFindings") -> TotalsSheet | None:
    lines, variable = found.lines, found.variable(PARTY)
    if variable is None or lines.empty:
        return None
    codes, names = named_codes(variable, found.table.get_column(variable)[found.rows])
    columns: dict[str, pd.Series] = {}
    for currency in _currencies(found):
        stake = lines["stake"].where(lines["currency"] == currency)
        tests = stake.groupby([codes, lines["test"].to_numpy()]).sum(min_count=1).unstack()
        sums = {"At stake": tests.sum(axis=1, min_count=1), **tests.dropna(axis=1, how="all")}
        columns |= {titled(title, currency): column for title, column in sums.items()}
    order = [titled("At stake", currency) for currency in _currencies(found)]
    table = pd.DataFrame(columns).sort_values(order, ascending=False, kind="stable")
    counts, names = pd.Series(codes).value_counts(), np.append(names, "")
    cells: list[list[Cell]] = [
        [(names[code], ""), (counts[code], COUNT), *(_money(found, a) for a in amounts)]
        for code, *amounts in table.itertuples()
    ]
    cells.append([("Total", ""), (len(lines), COUNT), *(_money(found, a) for a in table.sum())])
    return TotalsSheet("By party", [variable.name, "Rows", *table.columns], cells)


def findings_sheet(found: "AuditFindings") -> RowsSheet:
    leading = [("Finding", 9), ("Test", 22), ("Evidence", 10), ("Row", 8), ("At stake", 16)]
    leading += [("Reason", 60), ("Also in finding", 24)]
    lines = (
        [
            (line.finding, "0"),
            (line.test, ""),
            (line.evidence, ""),
            (line.Index + 1, "0"),
            (line.stake, MONEY),
            (line.reason, ""),
            (line.also, ""),
        ]
        for line in found.lines.itertuples()
    )
    return RowsSheet("Audit findings", leading, found.rows, lines)


def _currencies(found: "AuditFindings") -> list[str]:
    """Each currency has columns of its own. The only one of a file has no name."""
    return sorted(set(found.lines["currency"])) or [""]


def _money(found: "AuditFindings", amount: float) -> Cell:
    return round(float(amount), 6), number_format(found.decimals)
