"""An audit in words: the population, what was left out, the tests and their settings."""

import numpy as np

from ..columns.formatting.wording import rows_text
from ..columns.roles.totals import totals_note
from ..findings.currencies import sums_text
from .fields import AMOUNT, DATE, FIELDS, PARTY
from .groups import KINDS, NEW_PARTY, date_text
from .money import decimals_for
from .omissions import not_checked
from .run import Audit

NOT_PROOF = "A finding is a reason to look, not proof."


def population(audit: Audit) -> str:
    rows, name = audit.payments.population, audit.payments.table.name
    named = f" of '{name}'" if name and name != "untitled" else ""
    first, last = rows[DATE].min(), rows[DATE].max()
    period = "" if np.isnan(first) else f", from {date_text(first)} to {date_text(last)}"
    total = audit.payments.sum_text(rows[AMOUNT])
    return f"{rows_text(len(rows))}{named}, totalling {total}{period}."


def found(audit: Audit) -> str:
    """What the tests found, always with what was not checked, which may hide more."""
    tested = int((audit.payments.tested[PARTY] >= 0).sum())
    if len(audit.findings):
        rows = rows_text(audit.members["is_primary"].sum())
        count, stake = len(audit.findings), audit.stake_text()
        lead = f"Findings: {count:,}, in {rows}, with {stake} at stake. {NOT_PROOF}"
    elif not tested:
        lead = "No payment could be tested."
    elif audit.omissions:
        lead = f"The tests that ran found nothing in the {rows_text(tested)} that they saw."
    else:
        lead = "The tests found nothing."
    rivals = [f"The findings differ with '{r.other}' as the {r.field}." for r in audit.rivals]
    return " ".join(filter(None, [lead, not_checked(audit.omissions), *rivals]))


def left_out(audit: Audit) -> str:
    payments = audit.payments
    amounts = payments.frame[AMOUNT]
    untested = {
        "Credits and zero amounts": amounts[amounts <= 0],
        "Payments that a credit reversed": amounts[payments.is_reversed],
    }
    lines = [
        f"{why}: {rows_text(len(part))}, totalling {payments.sum_text(part)}, counted but not "
        "tested."
        for why, part in untested.items()
        if len(part)
    ]
    lines += [totals_note(payments.is_total) or "", *(o.caution for o in audit.omissions)]
    lines += [f"Tests not run: {', '.join(audit.lacking)}."] * bool(audit.lacking)
    return " ".join(dict.fromkeys(filter(None, lines))) or "Nothing."


def first_digits(audit: Audit) -> str:
    payments = audit.payments
    only = f" Only the amounts in {payments.currencies[0]} count." * payments.has_currencies
    return audit.digits.sentence() + only


def _settings(audit: Audit) -> str:
    fields, settings = audit.payments.fields, audit.settings
    lines = [
        f"{field.capitalize()}: " + (f"'{var.name}'." if (var := fields[field]) else "none.")
        for field in FIELDS
    ]
    limit, currencies = "none", audit.payments.currencies
    if settings.limit:
        limit = sums_text({currencies[0]: settings.limit}, decimals_for(np.array([settings.limit])))
    lines.append(f"Approval limit: {limit}.")
    lines += ["Each currency is tested by itself, and none is converted."] * (len(currencies) > 1)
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
        "First digits": first_digits(audit),
    }
