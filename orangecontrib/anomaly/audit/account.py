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
from .scope import LEFT_OUT, SMALLEST, SWITCHED_OFF

NOT_PROOF = "A finding is a reason to look, not proof."


def population(audit: Audit) -> str:
    rows, name = audit.payments.population, audit.payments.table.name
    first, last = rows[DATE].min(), rows[DATE].max()
    period = "" if np.isnan(first) else f", from {date_text(first)} to {date_text(last)}"
    total = audit.payments.sum_text(rows[AMOUNT])
    return f"{_named_rows(len(rows), name)}, totalling {total}{period}."


def found(audit: Audit) -> str:
    """What the tests found, always with what was not checked, which may hide more."""
    tested = int((audit.payments.tested[PARTY] >= 0).sum())
    left_by_scope = sum(exclusion.findings or 0 for exclusion in audit.scope)
    if len(audit.findings):
        rows = rows_text(audit.members["is_primary"].sum())
        lead = f"Findings: {len(audit.findings):,}, in {rows}. {audit.strength_text()} {NOT_PROOF}"
    elif left_by_scope:
        lead = "No finding is within the scope."
    elif not tested:
        lead = "No payment could be tested."
    elif audit.omissions:
        lead = f"The tests that ran found nothing in the {rows_text(tested)} that they saw."
    else:
        lead = "The tests found nothing."
    rivals = [f"The findings differ with '{r.other}' as the {r.field}." for r in audit.rivals]
    beyond = f"Findings that the scope leaves out: {left_by_scope:,}." * bool(left_by_scope)
    return " ".join(filter(None, [lead, beyond, not_checked(audit.omissions), *rivals]))


def scope(audit: Audit) -> str:
    """A line for each of the auditor's choices, and for each that was not made."""
    unused = {
        SMALLEST: "There is no smallest amount at stake.",
        SWITCHED_OFF: "No test is switched off.",
        LEFT_OUT: "No party is left out.",
    }
    lines = []
    for what, otherwise in unused.items():
        made = [exclusion for exclusion in audit.scope if exclusion.what == what]
        lines += [exclusion.sentence(audit.payments.decimals) for exclusion in made] or [otherwise]
    return "\n".join(lines)


def _earlier(audit: Audit) -> str:
    if audit.earlier is None:
        return "None."
    return f"{_named_rows(audit.earlier['rows'], audit.earlier['name'])}, not in the population."


def _named_rows(count: int, name: str) -> str:
    return rows_text(count) + (f" of '{name}'" if name and name != "untitled" else "")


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
    if payments.is_left_out.any():
        part = amounts[payments.is_left_out]
        lines.append(
            f"Parties left out: {rows_text(len(part))}, totalling {payments.sum_text(part)}."
        )
    if lines:
        rest = payments.tested[AMOUNT]
        lines.append(
            f"That leaves {rows_text(len(rest))} to test, totalling {payments.sum_text(rest)}."
        )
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
    if settings.limit:
        rule = "is allowed" if settings.allows_limit else "needs approval"
        lines.append(f"A payment of exactly the limit {rule}.")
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
    notes = (f"{kind.capitalize()}. {note.rstrip('.')}." for kind, note in audit.notes.items())
    tests = f"Run: {run + ', ' * bool(run)}first digits.{''.join(not_run)}"
    return {
        "Population": population(audit),
        "Earlier Data": _earlier(audit),
        "Scope": scope(audit),
        "Left out": left_out(audit),
        "Tests": "\n".join([tests, *notes]),
        "Settings": _settings(audit),
        "What the tests found": found(audit),
        "First digits": first_digits(audit),
    }
