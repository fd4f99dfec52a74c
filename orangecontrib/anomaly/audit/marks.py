"""Findings as columns of the data, which carry them through sorting, filters and other widgets."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable, Table

from ..columns import added
from ..columns.formatting.all_digits import with_all_digits
from .account import account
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
    Membership,
    encode_memberships,
)
from .cells import are_plain_amounts
from .fields import AMOUNT, CURRENCY, DATE
from .groups import KINDS, WEIGHTS
from .money import money_variable
from .run import Audit


def with_marks(audit: Audit) -> Table:
    """The data, in which each row names its primary finding and lists any others."""
    payments, findings, members = audit.payments, audit.findings, audit.members
    table = with_all_digits(payments.table)
    primary, secondary = members[members["is_primary"]], members[~members["is_primary"]]
    of_row = findings.iloc[primary["finding"]]

    def column(values: Any, blank: object = np.nan) -> np.ndarray:
        filled = np.full(len(table), blank, object if blank == "" else float)
        filled[primary["row"].to_numpy(int)] = values
        return filled

    others, kinds = defaultdict(list), findings["kind"].tolist()
    for row, at in zip(secondary["row"].tolist(), secondary["finding"].tolist(), strict=True):
        others[row].append(Membership(at + 1, kinds[at]))
    also = column("", "")
    also[list(others)] = list(map(encode_memberships, others.values()))
    amount, date, settings = payments.fields[AMOUNT], payments.fields[DATE], audit.settings
    assert amount is not None
    is_plain = are_plain_amounts(table, amount, ~payments.is_total)
    rank = ContinuousVariable(AUDIT_FINDING, 0)
    rank.attributes[RECORD] = {
        "rows": len(table),
        "fields": {field: var.name for field, var in audit.payments.fields.items() if var},
        "account": account(audit),
        "date_order": audit.settings.date_order,
        "lacking": audit.lacking,
        "limit_currency": payments.currencies[0],
        "omissions": [asdict(omission) for omission in audit.omissions],
        "cautions": audit.cautions,
        "has_signs": not is_plain,
    }
    columns = {
        rank: column(primary["finding"] + 1),
        DiscreteVariable(AUDIT_TEST, [kind.capitalize() for kind in KINDS]): column(
            pd.Index(KINDS).get_indexer(of_row["kind"])
        ),
        DiscreteVariable(AUDIT_EVIDENCE, [level.capitalize() for level in WEIGHTS]): column(
            pd.Index(list(WEIGHTS)).get_indexer(of_row["evidence"])
        ),
        StringVariable(AUDIT_REASON): column(of_row["reason"], ""),
        money_variable(AUDIT_STAKE, payments.decimals): column(primary["counted"], 0.0),
        StringVariable(AUDIT_ALSO): also,
        ContinuousVariable(AUDIT_SCORE, 3): column(np.log10(1 + of_row["priority"]), 0.0),
    }
    if payments.has_currencies:
        currency = DiscreteVariable(AUDIT_CURRENCY, payments.currencies)
        columns[currency] = payments.frame[CURRENCY].where(payments.frame[AMOUNT].notna())
    marks = [(added.marked(variable), cells) for variable, cells in columns.items()]
    return payments.reading.passed_on(
        added.with_columns(table, marks, drop=[AUDIT_CURRENCY]),
        # A model cannot read amounts that name several currencies.
        amount.name if settings.amount and is_plain else None,
        date.name if date and settings.date else None,
        {date.name: settings.date_order} if date and settings.date_order else None,
    )
