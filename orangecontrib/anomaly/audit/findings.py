"""The findings of Audit Tests, read from a table's columns for ranking, review and workbook."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..answers.records import ANOMALY
from ..columns import added
from ..columns.formatting.wording import rows_text
from ..columns.lookup import find
from ..columns.parsing.amounts import as_numbers
from ..columns.parsing.texts import distinct_texts
from ..findings.currencies import sums_text
from ..findings.flagged import Findings
from ..findings.kinds import Kind
from ..findings.outputs import ranks_of
from ..findings.ranking import Ranking
from ..findings.sheets import Sheet
from ..findings.source import CarriedFindings
from ..findings.verdicts import answer_codes, is_dismissed
from .added import (
    AUDIT_ALSO,
    AUDIT_CURRENCY,
    AUDIT_EVIDENCE,
    AUDIT_FINDING,
    AUDIT_REASON,
    AUDIT_SCORE,
    AUDIT_STAKE,
    AUDIT_TEST,
    RECORD,
    decode_memberships,
)
from .fields import AMOUNT, DATE, FIELDS
from .money import decimals_for
from .omissions import Omission, not_checked
from .sheets import by_party, by_test, findings_sheet


@dataclass(frozen=True)
class AuditFindings(CarriedFindings):
    """The findings of Audit Tests that a table carries."""

    name = "Audit Tests"
    flag_text = "Audit"
    score_role = AUDIT_SCORE
    score_meaning = "The score is that of Audit Tests: it rises with money and with evidence."

    table: Table
    # A line for each row in a finding, by rank: finding, test, evidence, reason, stake, also, and
    # currency, which is empty if the file had only one.
    lines: pd.DataFrame
    # How the findings were made. It is empty after a trip through a file that keeps no attributes.
    record: dict[str, Any]
    is_ranked_by_own_score: bool = False

    @classmethod
    def read(cls, table: Table, is_ranked_by_own_score: bool = False) -> Self | None:
        lines = _read_lines(table)
        return None if lines is None else cls(table, lines, _record(table), is_ranked_by_own_score)

    @classmethod
    def amount_variable(cls, table: Table) -> Variable | None:
        """None if the cells name currencies that only the audit can read."""
        return None if _record(table).get("has_signs") else _field_variable(table, AMOUNT)

    @cached_property
    def rows(self) -> np.ndarray:
        return self.lines.index.to_numpy(int)

    @cached_property
    def numbers(self) -> np.ndarray:
        return self.lines["finding"].reindex(range(len(self.table))).to_numpy(float)

    @cached_property
    def covers(self) -> np.ndarray:
        return ~np.isnan(self.numbers)

    @cached_property
    def answers(self) -> np.ndarray:
        return answer_codes(self.table)

    @cached_property
    def _open_rows(self) -> np.ndarray:
        return self.rows[~is_dismissed(self.answers[self.rows])]

    def listed(self, flagged: np.ndarray) -> np.ndarray:
        """All that no review has dismissed. Only a threshold on its own score cuts them short."""
        rows = self._open_rows
        return rows[np.isin(rows, flagged)] if self.is_ranked_by_own_score else rows

    def ranks(self, scores: np.ndarray) -> np.ndarray:
        """The rows of a finding share a rank."""
        ranks = np.full(len(self.table), np.nan)
        ranks[self._open_rows] = ranks_of(-self.numbers[self._open_rows])
        return ranks

    @property
    def has_reasons(self) -> bool:
        return True

    def sentence(self, row: int) -> str:
        finding, test, reason = (self.lines.at[row, key] for key in ("finding", "test", "reason"))
        return f"{test}, finding {finding:,}: {reason[:1].lower()}{reason[1:]}."

    def kinds(self, rows: np.ndarray) -> list[Kind]:
        tests = self.lines["test"][rows].to_numpy()
        return [Kind(test, rows[tests == test]) for test in dict.fromkeys(tests)]

    def rows_grouped_with(self, row: int, threshold: float) -> np.ndarray:
        return self.rows

    def money_at_stake(self, rows: np.ndarray) -> np.ndarray:
        return self.lines["stake"][rows].to_numpy(float)

    def is_overpaid(self, rows: np.ndarray) -> np.ndarray:
        # The first payment of a duplicate has nothing at stake, but belongs beside the second.
        return np.ones(len(rows), bool)

    def money_line(self, findings: Findings, rows: np.ndarray) -> str:
        return f"From {self.name}: {rows_text(len(rows))}, with {self.stake_text(rows)} at stake."

    def stake_text(self, rows: np.ndarray) -> str:
        """The money at stake in these rows, for each currency."""
        lines = self.lines[self.lines.index.isin(rows)]
        return sums_text(lines.groupby("currency")["stake"].sum().to_dict(), self.decimals)

    @cached_property
    def decimals(self) -> int:
        return decimals_for(self.lines["stake"].to_numpy())

    @cached_property
    def members(self) -> pd.DataFrame:
        """By row, the finding and the test for every time that the row is listed."""
        also = self.lines["also"]
        others = pd.DataFrame(
            [
                (row, membership.finding, membership.kind.capitalize())
                for row, cell in also[also != ""].items()
                for membership in decode_memberships(cell)
            ],
            columns=["row", "finding", "test"],
        )
        primary = self.lines[["finding", "test"]]
        return pd.concat([primary, others.set_index("row")]) if len(others) else primary

    def related(self, row: int) -> np.ndarray:
        """All rows of the row's finding, with those whose primary finding is a stronger one."""
        in_finding = self.members["finding"].to_numpy() == self.numbers[row]
        return np.sort(self.members.index.to_numpy(int)[in_finding])

    def answered_with(self, row: int) -> np.ndarray:
        return self.rows[self.numbers[self.rows] == self.numbers[row]]

    def variable(self, field: str) -> Variable | None:
        return _field_variable(self.table, field)

    def key_columns(self) -> list[str]:
        return [variable.name for field in FIELDS if (variable := self.variable(field))]

    def cautions(self) -> list[str]:
        if not self.record:
            return [
                "The findings of Audit Tests came without their settings and population. Connect "
                "the widget itself rather than a saved file."
            ]
        cautions = list(self.record["cautions"])
        if self.record["rows"] != len(self.table):
            cautions.append(
                f"Audit Tests saw {rows_text(self.record['rows'])}, and this table has "
                f"{len(self.table):,}. The lists and their totals cover only this table."
            )
        return cautions

    def not_checked(self) -> str:
        return not_checked([Omission(**parts) for parts in self.record.get("omissions", ())])

    def account(self) -> dict[str, str]:
        return dict(self.record.get("account", {}))

    def date_columns(self) -> dict[str, str | None]:
        variable = self.variable(DATE)
        return {variable.name: self.record.get("date_order")} if variable else {}

    def review_line(self) -> str:
        stake = self.stake_text(np.flatnonzero(self.answers == ANOMALY))
        return f"Of the money at stake in the tests' findings, {stake} is confirmed."

    def sheets(self) -> list[Sheet]:
        return [sheet for make in (by_test, by_party, findings_sheet) if (sheet := make(self))]


def audit_findings(marked: Table) -> Findings:
    """The findings in the table that Audit Tests sends, for a workbook of them alone."""
    variable = added.with_role(marked.domain, AUDIT_SCORE)
    scores = marked.get_column(variable).astype(float)
    ranking = Ranking(marked, scores, None, variable, scored_by=AuditFindings)
    return Findings(ranking, 0.0, "", is_ranked=False)


def _read_lines(table: Table) -> pd.DataFrame | None:
    variables = {role: table.domain[name] for name, role in added.added_columns(table).items()}
    if AUDIT_FINDING not in variables:
        return None

    def numbers(role: str) -> np.ndarray:
        var = variables.get(role)
        return as_numbers(var, table.get_column(var)) if var else np.full(len(table), np.nan)

    def texts(role: str, blank: str = "") -> np.ndarray | str:
        if (variable := variables.get(role)) is None:
            return blank
        places, distinct = distinct_texts(variable, table.get_column(variable)[rows])
        return np.append(distinct.to_numpy(), blank)[places]

    findings = numbers(AUDIT_FINDING)
    rows = np.argsort(findings, kind="stable")[: np.count_nonzero(np.isfinite(findings))]
    return pd.DataFrame(index=rows).assign(
        finding=findings[rows].astype(int),
        test=texts(AUDIT_TEST, "Audit test"),
        evidence=texts(AUDIT_EVIDENCE),
        reason=texts(AUDIT_REASON),
        stake=np.nan_to_num(numbers(AUDIT_STAKE)[rows]),
        also=texts(AUDIT_ALSO),
        currency=texts(AUDIT_CURRENCY),
    )


def _record(table: Table) -> dict[str, Any]:
    variable = added.with_role(table.domain, AUDIT_FINDING)
    record = variable and variable.attributes.get(RECORD)
    return record if isinstance(record, dict) else {}


def _field_variable(table: Table, field: str) -> Variable | None:
    name = _record(table).get("fields", {}).get(field)
    return find(table.domain, name) if name else None
