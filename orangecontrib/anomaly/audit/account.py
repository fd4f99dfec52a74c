"""An audit in words: the population, what was left out, the tests and their settings."""

import numpy as np

from ..columns.totals import totals_note
from ..columns.wording import rows_text
from .fields import AMOUNT, DATE, FIELDS
from .groups import KINDS, NEW_PARTY, date_text, money_text
from .run import Audit

NOT_PROOF = "A finding is a reason to look, not proof."


def population(audit: Audit) -> str:
    rows, name = audit.payments.population, audit.payments.table.name
    named = f" of '{name}'" if name and name != "untitled" else ""
    first, last = rows[DATE].min(), rows[DATE].max()
    period = "" if np.isnan(first) else f", from {date_text(first)} to {date_text(last)}"
    return f"{rows_text(len(rows))}{named}, totalling {money_text(rows[AMOUNT].sum())}{period}."


def found(audit: Audit) -> str:
    if not len(audit.findings):
        return "The tests found nothing."
    return (
        f"Findings: {len(audit.findings):,}, in {rows_text(audit.members['is_home'].sum())}, with "
        f"{money_text(audit.members['counted'].sum())} at stake. {NOT_PROOF}"
    )


def left_out(audit: Audit) -> str:
    payments = audit.payments
    lines = [
        f"{why}: {rows_text(count)}, totalling {money_text(total)}, counted but not tested."
        for why, count, total in payments.left_out()
    ]
    if count := int((payments.frame[AMOUNT].isna() & ~payments.is_total).sum()):
        lines.append(f"Without an amount: {rows_text(count)}.")
    return " ".join(filter(None, [*lines, totals_note(payments.is_total)])) or "Nothing."


def _settings(audit: Audit) -> str:
    fields, settings = audit.payments.fields, audit.settings
    lines = [
        f"{field.capitalize()}: " + (f"'{var.name}'." if (var := fields[field]) else "none.")
        for field in FIELDS
    ]
    lines.append(f"Approval limit: {money_text(settings.limit) if settings.limit else 'none'}.")
    lines += [f"Most days between the pieces of a split: {settings.days}."] * bool(settings.limit)
    lines += [f"Dates are read with the {settings.date_order}."] * bool(settings.date_order)
    if NEW_PARTY not in audit.lacking:
        lines.append(
            "A party is new if it is not in the earlier data."
            if audit.has_earlier
            else "There is no earlier data, so one-off parties are listed, and new ones are not."
        )
    return " ".join(lines)


def account(audit: Audit) -> dict[str, str]:
    """Paragraphs under their headings."""
    run = ", ".join(kind for kind in KINDS if kind not in audit.lacking)
    not_run = (f" Not run: {kind} ({why.lower()})." for kind, why in audit.lacking.items())
    return {
        "Population": population(audit),
        "Left out": left_out(audit),
        "Tests": f"Run: {run + ', ' * bool(run)}first digits.{''.join(not_run)}",
        "Settings": _settings(audit),
        "What the tests found": found(audit),
        "First digits": audit.digits.sentence(),
    }
