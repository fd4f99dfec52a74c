"""The audit's sheets in the workbook: the findings, their totals, and their rows."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..findings.currencies import titled
from ..findings.sheet_cells import Cell, day_cell, number_format
from ..findings.sheets import RowsSheet, TotalsSheet
from ..findings.verdicts import VERDICTS
from .cells import named_codes
from .fields import PARTY, PAYER
from .groups import KINDS, LIMIT, NEEDS, WEIGHTS

if TYPE_CHECKING:
    from .findings import AuditFindings

COUNT, MONEY = "#,##0", "#,##0.00"
BLANK: Cell = "", ""
# Each row counts in one finding and one test, so that these columns add up.
OWN_ROWS, STAKE = "Rows counted here", "At stake"


def by_finding(found: "AuditFindings") -> TotalsSheet:
    register, currencies = found.register, _currencies(found)
    named = {field: var.name for field in (PARTY, PAYER) if (var := found.variable(field))}
    stakes = [register["stake"].where(register["currency"] == name) for name in currencies]

    def texts(values: Iterable[str]) -> list[Cell]:
        return [*((text, "") for text in values), BLANK]

    def counts(values: pd.Series) -> list[Cell]:
        return [(count, COUNT) for count in (*values.tolist(), int(values.sum()))]

    def amounts(values: pd.Series) -> list[Cell]:
        return [_money(found, amount) for amount in (*values.tolist(), values.sum())]

    columns: list[tuple[str, int, list[Cell]]] = [
        ("Finding", 9, [*((number, "0") for number in register.index), ("Total", "")]),
        ("Test", 24, texts(register["test"])),
        ("Evidence", 10, texts(register["evidence"])),
        *((name, 26, texts(register[field])) for field, name in named.items()),
        *((titled(STAKE, c), 16, amounts(own)) for c, own in zip(currencies, stakes, strict=True)),
        ("Verdict", 12, texts(register["verdict"])),
        ("Note", 40, texts(register["note"])),
        ("Answered on", 12, [*map(day_cell, register["date"]), BLANK]),
        ("Reason", 60, texts(register["reason"])),
        (OWN_ROWS, 10, counts(register["rows"])),
        ("Rows counted in another finding", 10, counts(register["size"] - register["rows"])),
        # These overlap, and so have no total.
        ("At stake with those rows", 16, [*amounts(register["money"])[:-1], BLANK]),
        ("Judged with finding", 10, texts(register["judged_with"])),
    ]
    titles, widths, cells = zip(*columns, strict=True)
    return TotalsSheet("Findings", list(titles), list(map(list, zip(*cells, strict=True))), widths)


def by_test(found: "AuditFindings") -> TotalsSheet:
    register, members = found.register, found.members
    parts = {STAKE: np.ones(len(register), bool)}
    parts |= {level: register["evidence"] == level for level in map(str.capitalize, WEIGHTS)}
    if not np.isnan(found.answers).all():
        parts |= {verdict: register["verdict"] == verdict for verdict in VERDICTS}
    columns = [(title, currency) for currency in _currencies(found) for title in parts]
    limit_currency, lacking = found.record.get("limit_currency"), found.record.get("lacking", {})
    notes = found.record.get("notes", {})
    # By title, each test's key. A file may name tests that are unknown here.
    kinds = {kind.capitalize(): kind for kind in KINDS}
    tests = list(dict.fromkeys([*kinds, *register["test"].unique()]))
    listed = {test: part.index.nunique() for test, part in members.groupby("test")}

    def line(title: str, tests: list[str]) -> list[Cell]:
        kind = kinds.get(title, "")
        if kind in lacking:
            return [(title, ""), (f"Not run. {lacking[kind]}", "")]
        is_own = register["test"].isin(tests)
        rows = int(register["rows"][is_own].sum())
        cells: list[Cell] = [(title, ""), (int(is_own.sum()), COUNT), (rows, COUNT)]
        needs_limit = limit_currency and LIMIT in NEEDS.get(kind, ())
        for part, currency in columns:
            stakes = register["stake"][is_own & parts[part] & (register["currency"] == currency)]
            is_run = not needs_limit or currency in (limit_currency, "")
            cells.append(_money(found, stakes.sum()) if is_run else ("Not run", ""))
        elsewhere = sum(listed.get(test, 0) for test in tests) - rows
        return [*cells, (elsewhere, COUNT), (notes.get(kind, ""), "")]

    titles = ["Test", "Findings", OWN_ROWS, *(titled(*column) for column in columns)]
    titles += ["Rows counted in another test", "What was compared"]
    lines = [*(line(test, [test]) for test in tests), line("Total", tests)]
    return TotalsSheet("By test", titles, lines, [30, 18, *[14] * (len(titles) - 3), 70])


def by_field(found: "AuditFindings", field: str) -> TotalsSheet | None:
    """The money at stake for each party, or each payer."""
    lines, variable = found.lines, found.variable(field)
    if variable is None or lines.empty:
        return None
    codes, names = named_codes(variable, found.table.get_column(variable)[found.rows])
    verdicts = lines["finding"].map(found.register["verdict"])
    columns: dict[str, pd.Series] = {}
    for currency in _currencies(found):
        stake = lines["stake"].where(lines["currency"] == currency)
        tests = stake.groupby([codes, lines["test"].to_numpy()]).sum(min_count=1).unstack()
        sums = {STAKE: tests.sum(axis=1, min_count=1), **tests.dropna(axis=1, how="all")}
        for verdict in () if np.isnan(found.answers).all() else VERDICTS:
            of_verdict = stake.where(verdicts == verdict).groupby(codes).sum(min_count=1)
            sums[f"Of all tests: {verdict.lower()}"] = of_verdict
        columns |= {titled(title, currency): column for title, column in sums.items()}
    order = [titled(STAKE, currency) for currency in _currencies(found)]
    table = pd.DataFrame(columns).sort_values(order, ascending=False, kind="stable")
    counts, names = pd.Series(codes).value_counts(), np.append(names, "(blank)")
    cells: list[list[Cell]] = [
        [(names[code], ""), (counts[code], COUNT), *(_money(found, a) for a in amounts)]
        for code, *amounts in table.itertuples()
    ]
    cells.append([("Total", ""), (len(lines), COUNT), *(_money(found, a) for a in table.sum())])
    return TotalsSheet(f"By {field}", [variable.name, "Rows", *table.columns], cells)


def listed_rows(found: "AuditFindings") -> RowsSheet:
    leading = [("Finding", 9), ("Test", 22), ("Evidence", 10), ("Row", 8), (STAKE, 16)]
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
