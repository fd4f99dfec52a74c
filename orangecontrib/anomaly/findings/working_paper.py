"""What makes a workbook a working paper: the review's outcome, and an audit's totals."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.data import Table

from ..answers.records import ANOMALY, NORMAL, SKIP
from ..audit.cells import named_codes
from ..audit.fields import PARTY
from ..audit.groups import JUST_UNDER, KINDS, SPLIT
from ..audit.marks import Marks
from ..audit.omissions import not_checked
from ..columns import added
from ..columns.formatting.wording import rows_text
from .flagged import Findings
from .ranking import Ranking
from .sheet_cells import Cell, number_format

COUNT, MONEY = "#,##0", "#,##0.00"
SIGNATURES = {"Prepared by, date": "", "Reviewed by, date": ""}


class Totals(NamedTuple):
    name: str
    titles: list[str]
    # The last is the total.
    lines: list[list[Cell]]


@dataclass(frozen=True)
class AuditTotals:
    marks: Marks
    # Each row's code; unknown without an answer.
    answers: np.ndarray

    def by_test(self) -> Totals:
        listed, members = self.marks.listed, self.marks.members
        codes = self.answers[self.marks.rows]
        parts = {"At stake": np.ones(len(listed), bool)}
        if not np.isnan(self.answers).all():
            parts |= {"Confirmed": codes == ANOMALY, "Dismissed": codes == NORMAL}
            parts["Open"] = ~np.isin(codes, (ANOMALY, NORMAL))
        columns = [(title, currency) for currency in self._currencies for title in parts]
        limit_currency = self.marks.record.get("limit_currency")
        lacking = {k.capitalize(): why for k, why in self.marks.record.get("lacking", {}).items()}

        def line(name: str, tests: list[str]) -> list[Cell]:
            if name in lacking:
                return [(name, ""), (f"Not run. {lacking[name]}", "")]
            of_tests, is_home = members[members["test"].isin(tests)], listed["test"].isin(tests)
            counts = of_tests["finding"].nunique(), of_tests.index.nunique()
            cells: list[Cell] = [(name, ""), *((count, COUNT) for count in counts)]
            needs_limit = limit_currency and name.lower() in (SPLIT, JUST_UNDER)
            for title, currency in columns:
                stakes = listed["stake"][is_home & parts[title] & (listed["currency"] == currency)]
                is_run = not needs_limit or currency in (limit_currency, "")
                cells.append(self._money(stakes.sum()) if is_run else ("Not run", ""))
            return cells

        tests = list(dict.fromkeys([*map(str.capitalize, KINDS), *listed["test"].unique()]))
        lines = [*(line(test, [test]) for test in tests), line("Total", tests)]
        titles = (_titled(*column) for column in columns)
        return Totals("By test", ["Test", "Findings", "Rows", *titles], lines)

    def by_party(self) -> Totals | None:
        listed, variable = self.marks.listed, self.marks.variable(PARTY)
        if variable is None or listed.empty:
            return None
        codes, names = named_codes(variable, self.marks.table.get_column(variable)[self.marks.rows])
        columns: dict[str, pd.Series] = {}
        for currency in self._currencies:
            stake = listed["stake"].where(listed["currency"] == currency)
            tests = stake.groupby([codes, listed["test"].to_numpy()]).sum(min_count=1).unstack()
            sums = {"At stake": tests.sum(axis=1, min_count=1), **tests.dropna(axis=1, how="all")}
            columns |= {_titled(title, currency): column for title, column in sums.items()}
        order = [_titled("At stake", currency) for currency in self._currencies]
        table = pd.DataFrame(columns).sort_values(order, ascending=False, kind="stable")
        rows, names = pd.Series(codes).value_counts(), np.append(names, "")
        lines: list[list[Cell]] = [
            [(names[code], ""), (rows[code], COUNT), *map(self._money, sums)]
            for code, *sums in table.itertuples()
        ]
        lines.append([("Total", ""), (len(listed), COUNT), *map(self._money, table.sum())])
        return Totals("By party", [variable.name, "Rows", *table.columns], lines)

    @property
    def _currencies(self) -> list[str]:
        """Each has columns of its own. The only one of a file has no name."""
        return sorted(set(self.marks.listed["currency"])) or [""]

    def _money(self, amount: float) -> Cell:
        return round(float(amount), 6), number_format(self.marks.decimals)


def _titled(title: str, currency: str) -> str:
    return f"{title} ({currency})" if currency else title


def audit_findings(marked: Table) -> Findings:
    """Of the table that Audit Tests sends, for a workbook of its findings alone."""
    variable = added.with_role(marked.domain, added.AUDIT_SCORE)
    scores = marked.get_column(variable).astype(float)
    return Findings(Ranking(marked, scores, None, variable, is_by_audit=True), 0.0, "")


def summary_of(findings: Findings) -> dict[str, str]:
    """Paragraphs under their headings."""
    ranking, marks = findings.ranking, findings.ranking.marks
    summary = dict(marks.record.get("account", {})) if marks else {}
    if "Population" not in summary and findings.amount:
        rows = np.flatnonzero(~np.isnan(ranking.scores))
        summary["Population"] = (
            f"{rows_text(len(rows))} with a score, whose total {findings.amount[0]} is "
            f"{findings.total_text(rows)}."
        )
    if not is_audit_alone(findings):
        summary |= findings.account()
        summary.pop("Warnings", None)
    warnings = dict.fromkeys([*(marks.cautions() if marks else ()), *findings.cautions])
    summary["Review"] = _review(findings)
    told = " ".join([*warnings, *ranking.notes])
    if marks and (unchecked := not_checked(marks.omissions)):
        told = f"{told or 'None about what was checked.'} {unchecked}"
    summary["Warnings"] = told or "None."
    return summary | SIGNATURES


def is_audit_alone(findings: Findings) -> bool:
    """No ranking and no threshold has a say."""
    return findings.ranking.is_by_audit and not findings.method


def _review(findings: Findings) -> str:
    codes, marks = findings.ranking.answers, findings.ranking.marks
    if np.isnan(codes).all():
        return "No row has an answer. To include a review, put Review before Outlier Score."
    anomalous, normal, skipped = (np.flatnonzero(codes == code) for code in (ANOMALY, NORMAL, SKIP))
    sentences = [
        f"Rows answered: {len(anomalous):,} anomalous, {len(normal):,} normal and "
        f"{len(skipped):,} skipped.",
        f"Flagged rows without an answer: {np.isnan(codes[findings.rows]).sum():,}.",
    ]
    if marks:
        stake = marks.stake_text(anomalous)
        sentences.append(f"Of the money at stake in the tests' findings, {stake} is confirmed.")
    elif findings.amount:
        total = findings.total_text(anomalous)
        sentences.append(f"The anomalous rows' total {findings.amount[0]} is {total}.")
    return " ".join(sentences)
