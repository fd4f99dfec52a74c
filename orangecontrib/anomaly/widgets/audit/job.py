"""The work of Audit Tests."""

from dataclasses import dataclass

import pandas as pd
from Orange.data import Table

from ...audit import Audit, AuditTests, account
from ...audit.fields import PARTY, PAYER
from ...audit.findings import audit_findings
from ...audit.marks import with_marks
from ...audit.parties import flagged_upstream, ranked_parties
from ...audit.tables import findings_table, summary_table
from ...estimators.progress import checkpoint, progress_range
from ...findings.workbook import FindingsWorkbook
from ..base.background import Outcome


@dataclass(frozen=True)
class AuditResult:
    """All that the window of Audit Tests shows of one run."""

    audit: Audit
    # The data with the findings as columns, and the list of findings.
    marked: Table
    findings: Table
    # For the party and for the payer, where there is a column.
    parties: dict[str, pd.DataFrame]
    has_flags: bool
    workbook: FindingsWorkbook


def run_tests(tests: AuditTests, table: Table, earlier: Table | None) -> Outcome:
    with progress_range(0, 0.8):
        audit = tests.run(table, earlier)
    is_flagged, fields = flagged_upstream(audit), audit.payments.fields
    parties = {who: ranked_parties(audit, who, is_flagged) for who in (PARTY, PAYER) if fields[who]}
    checkpoint(0.9)
    marked, findings = with_marks(audit), findings_table(audit)
    outputs = {"Data": marked, "Findings": findings, "Summary": summary_table(audit)}
    summary = [account.population(audit), account.found(audit)]
    workbook = FindingsWorkbook(audit_findings(marked))
    result = AuditResult(audit, marked, findings, parties, is_flagged is not None, workbook)
    scope = [exclusion.sentence(audit.payments.decimals) for exclusion in audit.scope]
    return Outcome(outputs, summary, list(audit.cautions), [], result, details=scope)
