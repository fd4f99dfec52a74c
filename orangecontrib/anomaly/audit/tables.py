"""The findings and the tests as tables."""

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ..columns.formatting.wording import never_a_formula
from .fields import CURRENCY, PARTY
from .groups import KINDS, WEIGHTS
from .money import money_variable
from .result import Audit


def findings_table(audit: Audit) -> Table:
    findings, payments = audit.findings, audit.payments
    names = np.array([*map(never_a_formula, payments.texts[PARTY]), ""], object)
    members = audit.members
    codes = payments.frame[PARTY].iloc[members["row"]].groupby(members["finding"].to_numpy())
    parties = np.where(codes.nunique() > 1, "Several", names[codes.first().to_numpy(int)])
    numbers = {
        ContinuousVariable("Finding", 0): np.arange(len(findings)) + 1,
        DiscreteVariable("Test", [kind.capitalize() for kind in KINDS]): pd.Index(
            KINDS
        ).get_indexer(findings["kind"]),
        DiscreteVariable("Evidence", [level.capitalize() for level in WEIGHTS]): pd.Index(
            list(WEIGHTS)
        ).get_indexer(findings["evidence"]),
        ContinuousVariable("Rows", 0): findings["size"],
        money_variable("At stake", payments.decimals): findings["money"],
        money_variable("Counted here", payments.decimals): findings["counted"],
    }
    texts = {"Party": parties, "Reason": findings["reason"]}
    if payments.has_currencies:
        texts["Currency"] = _currency_names(audit)[findings[CURRENCY].to_numpy(int)]
    return _table("Findings", numbers, texts)


def summary_table(audit: Audit) -> Table:
    """A line for each test in each currency. A test that was not run has blanks, not zeros."""
    parts = []
    for code, name in enumerate(_currency_names(audit)):
        part, lacking = audit.by_test_in(code).astype(float), audit.lacking_in(code)
        part.loc[list(lacking)] = np.nan
        parts.append(part.assign(currency=name, why=[lacking.get(kind, "") for kind in KINDS]))
    totals = pd.concat(parts)
    numbers = {
        ContinuousVariable("Findings", 0): totals["findings"],
        ContinuousVariable("Rows", 0): totals["rows"],
        money_variable("At stake", audit.payments.decimals): totals["counted"],
    }
    texts = {"Test": totals.index.str.capitalize(), "Not run": totals["why"]}
    texts["Note"] = [audit.notes.get(kind, "") for kind in totals.index]
    if audit.payments.has_currencies:
        texts["Currency"] = totals["currency"]
    return _table("Summary", numbers, texts)


def _currency_names(audit: Audit) -> np.ndarray:
    return np.array(list(map(never_a_formula, audit.payments.currencies)), object)


def _table(name: str, numbers: dict, texts: dict) -> Table:
    table = Table.from_numpy(
        Domain(list(numbers), metas=list(map(StringVariable, texts))),
        np.column_stack([np.asarray(values, float) for values in numbers.values()]),
        metas=np.column_stack([np.asarray(values, object) for values in texts.values()]),
    )
    table.name = name
    return table
