"""Findings as columns of the data, which carry them through sorting, filters and other widgets."""

import re
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable, Table, Variable

from ..columns import added
from ..columns.formatting.all_digits import with_all_digits
from ..columns.formatting.wording import rows_text
from ..columns.reading import as_numbers, distinct_texts, find
from .account import account
from .cells import are_plain_amounts
from .fields import AMOUNT, CURRENCY, FIELDS
from .groups import KINDS, WEIGHTS
from .money import decimals_for, money_variable, sums_text
from .omissions import Omission
from .run import Audit

# The attribute of the column of findings that tells how they were made. With the underscore,
# Data Table does not show it in its header.
RECORD = "_audit-record"
_ALSO = re.compile(r"(\d+) \(([^)]+)\)")


def with_marks(audit: Audit) -> Table:
    """A row names the finding in which it is at home, and apart from that any others."""
    payments, findings, members = audit.payments, audit.findings, audit.members
    table = with_all_digits(payments.table)
    home, away = members[members["is_home"]], members[~members["is_home"]]
    of_row = findings.iloc[home["finding"]]

    def column(values: Any, blank: object = np.nan) -> np.ndarray:
        filled = np.full(len(table), blank, object if blank == "" else float)
        filled[home["row"].to_numpy(int)] = values
        return filled

    also, kinds = column("", ""), findings["kind"].tolist()
    for row, at in zip(away["row"].tolist(), away["finding"].tolist(), strict=True):
        also[row] += f"{', ' * bool(also[row])}{at + 1} ({kinds[at]})"
    rank = ContinuousVariable(added.AUDIT_FINDING, 0)
    rank.attributes[RECORD] = {
        "rows": len(table),
        "fields": {field: var.name for field, var in audit.payments.fields.items() if var},
        "account": account(audit),
        "lacking": audit.lacking,
        "limit_currency": payments.currencies[0],
        "omissions": [asdict(omission) for omission in audit.omissions],
        "cautions": audit.cautions,
        "has_signs": not are_plain_amounts(table, payments.fields[AMOUNT], ~payments.is_total),
    }
    columns = {
        rank: column(home["finding"] + 1),
        DiscreteVariable(added.AUDIT_TEST, [kind.capitalize() for kind in KINDS]): column(
            pd.Index(KINDS).get_indexer(of_row["kind"])
        ),
        DiscreteVariable(added.AUDIT_EVIDENCE, [level.capitalize() for level in WEIGHTS]): column(
            pd.Index(list(WEIGHTS)).get_indexer(of_row["evidence"])
        ),
        StringVariable(added.AUDIT_REASON): column(of_row["reason"], ""),
        money_variable(added.AUDIT_STAKE, payments.decimals): column(home["counted"], 0.0),
        StringVariable(added.AUDIT_ALSO): also,
        ContinuousVariable(added.AUDIT_SCORE, 3): column(np.log10(1 + of_row["priority"]), 0.0),
    }
    if payments.has_currencies:
        currency = DiscreteVariable(added.AUDIT_CURRENCY, payments.currencies)
        columns[currency] = payments.frame[CURRENCY].where(payments.frame[AMOUNT].notna())
    marks = [(added.marked(variable), cells) for variable, cells in columns.items()]
    return added.with_columns(table, marks, drop=[added.AUDIT_CURRENCY])


@dataclass(frozen=True)
class Marks:
    """The findings that a table brings along."""

    table: Table
    # A line for each listed row, by rank: finding, test, evidence, reason, stake, also, and
    # currency, which is empty if the file had only one.
    listed: pd.DataFrame
    # Empty after a trip through a file that keeps no attributes.
    record: dict[str, Any]

    @cached_property
    def rows(self) -> np.ndarray:
        return self.listed.index.to_numpy(int)

    @cached_property
    def is_listed(self) -> np.ndarray:
        return np.isin(np.arange(len(self.table)), self.rows)

    @cached_property
    def members(self) -> pd.DataFrame:
        """The finding and the test for every time that a row is listed."""
        also = self.listed["also"]
        away = pd.DataFrame(
            [
                (row, int(finding), test.capitalize())
                for row, text in also[also != ""].items()
                for finding, test in _ALSO.findall(text)
            ],
            columns=["row", "finding", "test"],
        )
        home = self.listed[["finding", "test"]]
        return pd.concat([home, away.set_index("row")]) if len(away) else home

    def at_home_with(self, row: int) -> np.ndarray:
        """The rows that one answer settles; none for a row in no finding."""
        if not self.is_listed[row]:
            return np.empty(0, int)
        return self.rows[self.listed["finding"].to_numpy() == self.listed.at[row, "finding"]]

    def related(self, row: int) -> np.ndarray:
        """All rows of the row's finding, with those that are at home in a stronger one."""
        in_finding = self.members["finding"].to_numpy() == self.listed.at[row, "finding"]
        return np.sort(self.members.index.to_numpy(int)[in_finding])

    def sentence(self, row: int) -> str:
        if not self.is_listed[row]:
            return ""
        finding, test, reason = (self.listed.at[row, key] for key in ("finding", "test", "reason"))
        return f"{test}, finding {finding:,}: {reason[:1].lower()}{reason[1:]}."

    def stake(self, rows: np.ndarray) -> float:
        """Unknown for rows in several currencies, which have no sum."""
        sums = list(self.stakes(rows).values())
        return float(sum(sums)) if len(sums) < 2 else np.nan

    def stakes(self, rows: np.ndarray) -> dict[str, float]:
        """By currency."""
        listed = self.listed[self.listed.index.isin(rows)]
        return listed.groupby("currency")["stake"].sum().to_dict()

    def stake_text(self, rows: np.ndarray) -> str:
        return sums_text(self.stakes(rows), self.decimals)

    @cached_property
    def decimals(self) -> int:
        return decimals_for(self.listed["stake"].to_numpy())

    @property
    def omissions(self) -> list[Omission]:
        return [Omission(**parts) for parts in self.record.get("omissions", ())]

    def variable(self, field: str) -> Variable | None:
        return _audited_column(self.table, field)

    @property
    def field_names(self) -> list[str]:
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


def marks_of(table: Table) -> Marks | None:
    variables = {role: table.domain[name] for name, role in added.added_columns(table).items()}
    if added.AUDIT_FINDING not in variables:
        return None

    def numbers(role: str) -> np.ndarray:
        var = variables.get(role)
        return as_numbers(var, table.get_column(var)) if var else np.full(len(table), np.nan)

    def texts(role: str, blank: str = "") -> np.ndarray | str:
        if (variable := variables.get(role)) is None:
            return blank
        places, distinct = distinct_texts(variable, table.get_column(variable)[rows])
        return np.append(distinct.to_numpy(), blank)[places]

    findings = numbers(added.AUDIT_FINDING)
    rows = np.argsort(findings, kind="stable")[: np.count_nonzero(np.isfinite(findings))]
    listed = pd.DataFrame(index=rows).assign(
        finding=findings[rows].astype(int),
        test=texts(added.AUDIT_TEST, "Audit test"),
        evidence=texts(added.AUDIT_EVIDENCE),
        reason=texts(added.AUDIT_REASON),
        stake=np.nan_to_num(numbers(added.AUDIT_STAKE)[rows]),
        also=texts(added.AUDIT_ALSO),
        currency=texts(added.AUDIT_CURRENCY),
    )
    return Marks(table, listed, _record(table))


def _record(table: Table) -> dict[str, Any]:
    variable = added.with_role(table.domain, added.AUDIT_FINDING)
    record = variable and variable.attributes.get(RECORD)
    return record if isinstance(record, dict) else {}


def _audited_column(table: Table, field: str) -> Variable | None:
    name = _record(table).get("fields", {}).get(field)
    return find(table.domain, name) if name else None


def audited_amount(table: Table) -> Variable | None:
    """Quick enough for the window's thread. None if only the audit can read its currencies."""
    return None if _record(table).get("has_signs") else _audited_column(table, AMOUNT)
